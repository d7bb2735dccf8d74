#include "vnet/spec/shape.hpp"

#include <utility>

namespace vnet {

Shape operator|(Shape a, const Shape& b) {
  const auto append = [](auto& to, const auto& from) {
    to.insert(to.end(), from.begin(), from.end());
  };
  a.anything = a.anything || b.anything;
  a.flag = a.flag || b.flag;
  a.text = a.text || b.text;
  a.path = a.path || b.path;
  a.layer = a.layer || b.layer;
  if (b.number) a.number = b.number;
  append(a.words, b.words);
  append(a.item, b.item);
  append(a.entry, b.entry);
  append(a.fields, b.fields);
  append(a.variants, b.variants);
  return a;
}

namespace shape {
namespace {

template <class Member>
Shape only(Member Shape::* member, std::type_identity_t<Member> value) {
  Shape shape;
  shape.*member = std::move(value);
  return shape;
}

}  // namespace

Shape anything() { return only(&Shape::anything, true); }
Shape flag() { return only(&Shape::flag, true); }
Shape text() { return only(&Shape::text, true); }
Shape file_path() { return text() | only(&Shape::path, true); }
Shape layer() { return only(&Shape::layer, true); }
Shape one_of(std::vector<std::string> words) { return only(&Shape::words, std::move(words)); }
Shape number(Shape::Range range) { return only(&Shape::number, range); }
Shape at_least(double low) { return number({.low = low}); }
Shape above(double low) { return number({.low = low, .includes_low = false}); }
Shape fraction() { return number({.low = 0, .high = 1, .includes_high = false}); }
Shape whole(double low, double high) { return number({.low = low, .high = high, .whole = true}); }
Shape seed() { return whole(0, 0x1p64); }
Shape list_of(Shape item) {
  Shape list;
  list.item.push_back(std::move(item));  // braces would copy it
  return list;
}
Shape one_or_more(const Shape& item) { return item | list_of(item); }
Shape map_of(Shape entry) { return only(&Shape::entry, {std::move(entry)}); }
Shape object(std::vector<Field> fields) { return only(&Shape::fields, std::move(fields)); }
Shape typed(std::vector<Variant> variants) { return only(&Shape::variants, std::move(variants)); }

}  // namespace shape
}  // namespace vnet
