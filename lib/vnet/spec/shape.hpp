#pragma once

#include <limits>
#include <optional>
#include <string>
#include <vector>

#include "vnet/spec/layer_spec.hpp"

namespace vnet {

struct Field;
struct Variant;

/// The values that a config key may take. Build one from the functions in `shape`, joined by `|`.
struct Shape {
  struct Range {
    double low = -std::numeric_limits<double>::infinity();
    double high = std::numeric_limits<double>::infinity();
    bool includes_low = true;
    bool includes_high = true;
    bool whole = false;
  };

  bool anything = false;
  bool flag = false;
  bool text = false;
  bool path = false;   ///< The text names a file, and counts from the config's folder.
  bool layer = false;  ///< Any registered layer.
  std::optional<Range> number;
  std::vector<std::string> words;
  std::vector<Shape> item;   ///< If present, a list of these.
  std::vector<Shape> entry;  ///< If present, an object of these under any keys.
  std::vector<Field> fields;
  std::vector<Variant> variants;  ///< An object whose `type` picks its keys, or just that name.
};

struct Field {
  std::string key;
  Shape shape;
  std::string meaning{};
  std::optional<Setting> fallback{};  ///< A layer's default.
  std::string if_absent{};            ///< For a required key, the hint that its absence gives.
};

struct Variant {
  std::string type;  ///< Empty for the keys that are allowed while no type is given.
  std::vector<Field> fields{};
  std::string alias{};
};

[[nodiscard]] Shape operator|(Shape a, const Shape& b);

namespace shape {

[[nodiscard]] Shape anything();
[[nodiscard]] Shape flag();
[[nodiscard]] Shape text();
[[nodiscard]] Shape file_path();
[[nodiscard]] Shape layer();
/// Matched without regard to case and underscores.
[[nodiscard]] Shape one_of(std::vector<std::string> words);
[[nodiscard]] Shape number(Shape::Range range = {});
[[nodiscard]] Shape at_least(double low);
[[nodiscard]] Shape above(double low);
/// From 0 up to, but not including, 1.
[[nodiscard]] Shape fraction();
[[nodiscard]] Shape whole(double low, double high = 1e15);
[[nodiscard]] Shape seed();
[[nodiscard]] Shape list_of(Shape item);
[[nodiscard]] Shape one_or_more(const Shape& item);
[[nodiscard]] Shape map_of(Shape entry);
[[nodiscard]] Shape object(std::vector<Field> fields);
[[nodiscard]] Shape typed(std::vector<Variant> variants);

}  // namespace shape
}  // namespace vnet
