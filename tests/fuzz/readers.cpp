#include "readers.hpp"

#include <nlohmann/json.hpp>
#include <zlib.h>

#include <random>
#include <tuple>

#include "vnet/engine/nn/factory.hpp"
#include "vnet/engine/nn/review.hpp"
#include "vnet/fit/prepare/prepare.hpp"
#include "vnet/model/file/checkpoint.hpp"
#include "vnet/model/file/model_file.hpp"
#include "vnet/model/file/sealed.hpp"
#include "vnet/model/networks.hpp"
#include "vnet/spec/read_spec.hpp"
#include "vnet/spec/write_spec.hpp"
#include "vnet/use/predict/prediction.hpp"

namespace vnet::fuzz {
namespace {

class InputFile {
 public:
  explicit InputFile(std::string_view bytes) { std::ignore = open_to_write(path_).write(bytes); }
  InputFile(const InputFile&) = delete;
  InputFile& operator=(const InputFile&) = delete;
  ~InputFile() {
    std::error_code ignored;
    std::filesystem::remove(path_, ignored);
  }

  [[nodiscard]] std::string path() const { return path_.string(); }

 private:
  Path path_ = std::filesystem::temp_directory_path() /
               ("vnet-fuzz-" + std::to_string(std::random_device{}()));
};

template <class Action>
bool accepted(const Action& action) {
  try {
    action();
    return true;
  } catch (const Error&) {
    return false;
  }
}

void predict_all(const ModelData& model, const Path& file) {
  Notes notes;
  predict(
      model, {{file}, model.spec.data, {"1"}, BadCells::missing, {}}, {.threads = 1},
      [](std::string_view) {}, notes);
}

// Reads the source as `train` does, and then as `predict` does.
bool read_twice(const Json& data) {
  return accepted([&] {
    Notes notes;
    Prepared plan = prepare(Config(Json{{"data", data}}), {.seed = 1, .threads = 1}, notes);
    plan.spec.ensemble = 1;
    plan.spec.members.resize(std::min<std::size_t>(plan.spec.members.size(), 1));
    Members networks = plan.networks_for(plan.spec);
    predict_all({plan.spec, plan.preprocessing, 0.5, weights_of(networks)},
                plan.spec.data.train.value_or(Source{}).file);
  });
}

// A zip archive of parts that are stored as they are.
std::string zip_of(const std::vector<std::pair<std::string, std::string_view>>& parts) {
  const auto word = [](std::size_t value, int bytes) {
    std::string text;
    for (int i = 0; i < bytes; ++i) text += static_cast<char>(value >> 8 * i);
    return text;
  };
  std::string files;
  std::string directory;
  for (const auto& [name, bytes] : parts) {
    const std::string facts =
        word(10, 2) + word(0, 8) +
        word(crc32_z(0, reinterpret_cast<const Bytef*>(bytes.data()), bytes.size()), 4) +
        word(bytes.size(), 4) + word(bytes.size(), 4) + word(name.size(), 4);
    directory.append("PK\1\2")
        .append(word(10, 2) + facts + word(0, 2) + word(0, 8) + word(files.size(), 4))
        .append(name);
    files.append("PK\3\4").append(facts).append(name).append(bytes);
  }
  return files + directory + "PK\5\6" + word(0, 4) + word(parts.size(), 2) + word(parts.size(), 2) +
         word(directory.size(), 4) + word(files.size(), 4) + word(0, 2);
}

}  // namespace

bool read_npy(std::string_view bytes) {
  const InputFile file(bytes);
  const InputFile archive(zip_of({{"x.npy", bytes}, {"y.npy", bytes}}));
  std::ignore = read_twice({{"train", archive.path()}});
  return read_twice({{"train", file.path()}, {"target", -1}});
}

bool read_zip(std::string_view bytes) {
  const InputFile file(bytes);
  return read_twice({{"train", file.path()}, {"target", "y"}});
}

// A workbook's parts, with a line "--" between them, since no mutation of its archive would get
// past the checksums.
bool read_xlsx(std::string_view bytes) {
  std::vector<std::pair<std::string, std::string_view>> parts;
  for (const char* name : {"xl/worksheets/sheet1.xml", "xl/sharedStrings.xml", "xl/styles.xml",
                           "xl/workbook.xml", "xl/_rels/workbook.xml.rels"}) {
    const std::size_t cut = std::min(bytes.find("\n--\n"), bytes.size());
    parts.emplace_back(name, bytes.substr(0, cut));
    bytes.remove_prefix(std::min(cut + 4, bytes.size()));
  }
  return read_zip(zip_of(parts));
}

// The length picks the options, so that the seeds stay plain files.
bool read_csv(std::string_view bytes) {
  const InputFile file(bytes);
  const Json options = Json::parse(R"([{"target": "y"}, {"target": -1, "validation": 0.3},
      {"target": "y", "skip_rows": 1, "skip_footer": 1, "encoding": "windows-1252"},
      {"target": [-1, -2], "test": 0.3, "split": {"time": 1}, "date_format": "%d.%m.%Y", "scale": "robust"},
      {"target": -1, "test": 0.3, "split": {"group": 1}, "weight": 2, "missing": [-1], "decimal": ","}])");
  Json data = options[bytes.size() % options.size()];
  data["train"] = file.path();
  return read_twice(data);
}

bool read_jsonl(std::string_view bytes) {
  const InputFile file(bytes);
  return read_twice({{"train", file.path()}, {"target", "y"}, {"format", "jsonl"}});
}

// Images and labels, with a line "--" between them.
bool read_idx(std::string_view bytes) {
  const std::size_t cut = std::min(bytes.find("\n--\n"), bytes.size());
  const InputFile images(bytes.substr(0, cut));
  const InputFile labels(bytes.substr(std::min(cut + 4, bytes.size())));
  return read_twice({{"train", {{"images", images.path()}, {"labels", labels.path()}}}});
}

bool read_config(std::string_view bytes) {
  const InputFile file(bytes);
  std::ignore = accepted([&] { std::ignore = Config().with_assignment(bytes); });
  return accepted([&] {
    const Spec spec = read_spec(Config::load(file.path()), layer_types());
    Notes notes;
    warn_about_slips(spec.layers, notes);
    std::ignore = readable_json(write_spec(spec, SpecScope::config));
  });
}

// Sealed anew, since no mutation would get past the checksum to the code behind it.
bool read_model(std::string_view bytes) {
  return accepted([&] {
    const TensorFile file = decode_safetensors(std::string(bytes));
    const SealedKind kind =
        is_sealed(file, SealedKind::checkpoint) ? SealedKind::checkpoint : SealedKind::model;
    std::ignore = accepted([&] { std::ignore = unseal(kind, file); });
    Json description = parse_json(file.metadata().empty() ? "" : file.metadata().begin()->second);
    if (!description.is_object()) return;
    description.erase("checksum");
    const TensorFile sealed = decode_safetensors(seal(kind, description, file));
    if (kind == SealedKind::checkpoint) {
      std::ignore = decode_checkpoint(sealed);
    } else {
      predict_all(decode_model(sealed), InputFile("x,c,y\n1,a,yes\n,b,no\n").path());
    }
  });
}

}  // namespace vnet::fuzz
