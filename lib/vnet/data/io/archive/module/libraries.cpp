// The archive module: all that knows libzip and Expat.

#include "vnet/data/io/archive/libraries.hpp"

#include <expat.h>
#include <zip.h>

#include <exception>
#include <stdexcept>

namespace vnet {
namespace {

class LibzipFile final : public ZipFile {
 public:
  explicit LibzipFile(const char* path) {
    int code = 0;
    zip_t* const opened = zip_open(path, ZIP_RDONLY, &code);
    if (opened == nullptr) throw std::runtime_error("its list of contents is missing or damaged");
    zip_.reset(opened, zip_discard);
  }

  [[nodiscard]] std::vector<Entry> entries() const override {
    std::vector<Entry> all;
    for (zip_int64_t i = 0; i < zip_get_num_entries(zip_.get(), 0); ++i) {
      zip_stat_t status{};
      if (zip_stat_index(zip_.get(), i, 0, &status) != 0 || status.name == nullptr) throw failure();
      all.push_back({status.name, status.size});
    }
    return all;
  }

  [[nodiscard]] std::function<std::size_t(std::span<char>)> open(std::size_t entry) const override {
    zip_file_t* const opened = zip_fopen_index(zip_.get(), entry, 0);
    if (opened == nullptr) throw failure();
    const std::shared_ptr<zip_file_t> file(opened,
                                           [zip = zip_](zip_file_t* own) { zip_fclose(own); });
    return [file](std::span<char> into) {
      const zip_int64_t count = zip_fread(file.get(), into.data(), into.size());
      if (count < 0) throw std::runtime_error(zip_file_strerror(file.get()));
      return static_cast<std::size_t>(count);
    };
  }

 private:
  [[nodiscard]] std::runtime_error failure() const {
    return std::runtime_error(zip_strerror(zip_.get()));
  }

  std::shared_ptr<zip_t> zip_;
};

class ExpatParser {
 public:
  explicit ExpatParser(XmlHandler& handler) : handler_(&handler) {
    if (!parser_) throw std::bad_alloc();
    XML_SetUserData(parser_.get(), this);
    XML_SetElementHandler(
        parser_.get(),
        [](void* self, const char* name, const char** attributes) {
          relay(self,
                [&](XmlHandler& to) { to.start(XmlHandler::without_prefix(name), attributes); });
        },
        [](void* self, const char* name) {
          relay(self, [&](XmlHandler& to) { to.end(XmlHandler::without_prefix(name)); });
        });
    XML_SetCharacterDataHandler(parser_.get(), [](void* self, const char* text, int length) {
      relay(self, [&](XmlHandler& to) { to.text({text, static_cast<std::size_t>(length)}); });
    });
    // No workbook has one, and its entities could swell without limit.
    XML_SetStartDoctypeDeclHandler(
        parser_.get(), [](void* self, const char*, const char*, const char*, int) {
          relay(self,
                [](XmlHandler&) { throw std::runtime_error("its XML declares a document type"); });
        });
  }

  void parse(std::string_view bytes) {
    const XML_Status status = XML_Parse(parser_.get(), bytes.data(), static_cast<int>(bytes.size()),
                                        bytes.empty() ? 1 : 0);
    if (thrown_) std::rethrow_exception(thrown_);
    if (status != XML_STATUS_OK)
      throw std::runtime_error(std::string("its XML is damaged: ") +
                               XML_ErrorString(XML_GetErrorCode(parser_.get())));
  }

 private:
  // An exception must not pass through Expat's C.
  template <class Call>
  static void relay(void* erased, const Call& call) {
    auto& self = *static_cast<ExpatParser*>(erased);
    try {
      if (!self.thrown_) call(*self.handler_);
    } catch (...) {
      self.thrown_ = std::current_exception();
      XML_StopParser(self.parser_.get(), XML_FALSE);
    }
  }

  XmlHandler* handler_;
  std::unique_ptr<XML_ParserStruct, void (*)(XML_Parser)> parser_{XML_ParserCreate(nullptr),
                                                                  XML_ParserFree};
  std::exception_ptr thrown_;
};

}  // namespace

void vnet_open_zip(const char* path, std::unique_ptr<ZipFile>& file) {
  file = std::make_unique<LibzipFile>(path);
}

void vnet_make_xml_parser(XmlHandler& handler, XmlParser& parser) {
  parser = std::bind_front(&ExpatParser::parse, std::make_shared<ExpatParser>(handler));
}

}  // namespace vnet
