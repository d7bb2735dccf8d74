#pragma once

#include <cstdint>
#include <stdexcept>
#include <string>
#include <utility>

namespace vnet {

/// What went wrong. The values are the program's exit codes.
enum class Failure : std::uint8_t {
  usage = 2,      ///< A wrong flag, config or call.
  file = 3,       ///< A data or model file is missing, unreadable, unwritable or invalid.
  diverged = 4,   ///< The loss or a weight stopped being finite.
  resources = 5,  ///< Not enough memory, or the back end is not available.
};

/// Every failure that a user can cause. `what()` names the place and `hint()` the remedy.
class Error : public std::runtime_error {
 public:
  Error(Failure failure, const std::string& message, std::string hint)
      : std::runtime_error(message), failure_(failure), hint_(std::move(hint)) {}

  [[nodiscard]] Failure failure() const { return failure_; }
  [[nodiscard]] const std::string& hint() const { return hint_; }

  /// The same error, for a caller that knows which file it was about.
  [[nodiscard]] Error within(const std::string& place) const {
    return {failure_, place.empty() ? what() : place + ": " + what(), hint_};
  }

 private:
  Failure failure_;
  std::string hint_;
};

}  // namespace vnet
