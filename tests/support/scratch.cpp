#include "support/scratch.hpp"

#include <zlib.h>

#include <algorithm>
#include <ostream>
#include <random>
#include <sstream>

namespace vnet::test {

namespace fs = std::filesystem;

std::string source_path(const std::string& relative) { return VNET_SOURCE_DIR "/" + relative; }

std::string contents(const Path& file) { return read_file(file, std::string::npos); }

std::string gzipped(std::string_view bytes) {
  gzFile file = gzopen("gzipped.tmp", "wb");
  gzfwrite(bytes.data(), 1, bytes.size(), file);
  gzclose(file);
  return contents("gzipped.tmp");
}

std::string replaced(std::string text, std::string_view from, std::string_view to) {
  REQUIRE_MESSAGE(text.find(from) != std::string::npos, "nothing to replace: ", from);
  for (std::size_t at = 0; (at = text.find(from, at)) != std::string::npos; at += to.size())
    text.replace(at, from.size(), to);
  return text;
}

Words lines_of(const std::string& text) {
  Words lines;
  std::istringstream stream(text);
  for (std::string line; getline(stream, line);) lines.push_back(line);
  return lines;
}

Scratch::Scratch() : previous_(fs::current_path()) {
  do {
    folder_ = fs::temp_directory_path() / ("vnet-test-" + std::to_string(std::random_device{}()));
  } while (!fs::create_directory(folder_));
  fs::current_path(folder_);
}

Scratch::~Scratch() {
  std::error_code ignored;
  fs::current_path(previous_, ignored);
  fs::remove_all(folder_, ignored);
}

Words Scratch::files() const {
  Words names;
  for (const auto& entry : fs::directory_iterator(folder_))
    names.push_back(entry.path().filename().string());
  std::ranges::sort(names);
  return names;
}

void check_mentions(std::string_view text, const Words& parts) {
  for (const std::string& part : parts) {
    CHECK_MESSAGE(text.find(part) != std::string_view::npos, "no <", part,
                  "> in: ", text.substr(0, 2000));
  }
}

void check_refused(Failure failure, const Words& parts, const std::function<void()>& action) {
  try {
    action();
  } catch (const Error& error) {
    CHECK_MESSAGE(error.failure() == failure, std::string(error.what()));
    CHECK_FALSE(error.hint().empty());
    check_mentions(error.what() + ('\n' + error.hint()), parts);
    return;
  }
  FAIL_CHECK("nothing was refused; expected: ", parts.front());
}

}  // namespace vnet::test
