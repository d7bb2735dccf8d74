#include "vnet/use/export/c_source.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <cctype>
#include <cmath>
#include <limits>

namespace vnet {
namespace {

template <class Real>
std::string real_literal(Real value, const char* suffix) {
  if (std::isnan(value)) return "NAN";
  if (std::isinf(value)) return value > 0 ? "INFINITY" : "-INFINITY";
  const std::string digits = fmt::format("{}", value);
  return digits + (digits.find_first_of(".e") == std::string::npos ? ".0" : "") + suffix;
}

}  // namespace

CSource::CSource(std::string_view name, CPrecision precision) : precision_(precision) {
  for (const unsigned char c : name) {
    if (std::isalnum(c) != 0) {
      prefix_ += static_cast<char>(c);
    } else if (!prefix_.empty() && prefix_.back() != '_') {
      prefix_ += '_';
    }
  }
  if (prefix_.empty() || std::isdigit(prefix_.front()) != 0) prefix_.insert(0, "model_");
  if (prefix_.back() != '_') prefix_ += '_';
  for (const char c : prefix_) capitals_ += static_cast<char>(std::toupper(c));
}

void CSource::add(std::string_view code) {
  for (const char c : code) {
    if (c == '@' || c == '$') {
      text_ += c == '@' ? prefix_ : capitals_;
    } else if (c == '`') {
      text_ += precision_ == CPrecision::float64 ? "" : "f";
    } else {
      text_ += c;
    }
  }
}

void CSource::drop_unused_functions(std::span<const std::string_view> public_names) {
  // This starts from the end, since a function calls only those above it.
  constexpr std::string_view opening = "\nstatic inline ";
  for (std::size_t start = text_.rfind(opening); start != std::string::npos;
       start = text_.rfind(opening, start - 1)) {
    const std::size_t bracket = text_.find('(', start);
    const std::size_t name_start = text_.find_last_of(" *", bracket) + 1;
    const std::string name = text_.substr(name_start, bracket - name_start);
    const std::size_t end = text_.find("\n}\n", start) + 3;
    if (std::ranges::count(public_names, name.substr(prefix_.size())) == 0 &&
        text_.find(name + '(', end) == std::string::npos)
      text_.erase(start, end - start);
  }
}

void CSource::define(std::string_view type, std::string_view name,
                     std::span<const std::string> items) {
  constexpr std::size_t line_width = 100;
  std::string code = fmt::format("static {} const @{}[{}] = {{", type, name, items.size());
  std::size_t column = line_width;
  for (const std::string& item : items) {
    if (column + item.size() + 2 > line_width) {
      code += "\n ";
      column = 1;
    }
    code.append(" ").append(item).append(",");
    column += item.size() + 2;
  }
  add(code + "\n};\n");
}

void CSource::define_names(std::string_view name, std::span<const std::string> names) {
  std::vector<std::string> items = c_literals(names);
  items.emplace_back("0");
  define("const char *", name, items);
}

std::string CSource::array(std::string_view type, std::size_t item_bytes,
                           std::span<const std::string> items) {
  if (items.empty()) return "0";
  array_bytes_ += (item_bytes * items.size() + 3) / 4 * 4;
  const std::string name = fmt::format("data{}", arrays_++);
  define(type, name, items);
  return "@" + name;
}

std::string CSource::array(std::span<const float> values) {
  return array("float", sizeof(float), c_literals(values));
}

std::string CSource::array(std::span<const double> values) {
  return array("@real", real_bytes(), reals(values));
}

std::string CSource::literal(float value) { return real_literal(value, "f"); }

std::string CSource::real(double value) const {
  if (precision_ == CPrecision::float64) return real_literal(value, "");
  constexpr double largest = std::numeric_limits<float>::max();
  return literal(
      static_cast<float>(std::isfinite(value) ? std::clamp(value, -largest, largest) : value));
}

std::vector<std::string> CSource::reals(std::span<const double> values) const {
  std::vector<std::string> constants(values.size());
  std::ranges::transform(values, constants.begin(), [&](double value) { return real(value); });
  return constants;
}

std::string CSource::literal(std::string_view text) {
  std::string quoted = "\"";
  for (const unsigned char c : text) {
    // A question mark could start a trigraph. Octal, unlike hexadecimal, ends after three digits.
    if (c == '"' || c == '\\' || c == '?') quoted += '\\';
    const bool plain = c >= ' ' && c <= '~' && c != '@' && c != '$' && c != '`';
    quoted += plain ? std::string(1, static_cast<char>(c)) : fmt::format("\\{:03o}", c);
  }
  return quoted + '"';
}

}  // namespace vnet
