#pragma once

#include <cstdint>
#include <memory>
#include <span>
#include <stdexcept>
#include <string>
#include <utility>
#include <vector>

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

  /// One error for several, of which there must be some. Its message lists each with its hint.
  [[nodiscard]] static Error of_all(std::vector<Error> errors) {
    if (errors.size() == 1) return errors.front();
    std::string message = "there are " + std::to_string(errors.size()) + " errors:";
    for (const Error& one : errors)
      message += "\n  " + std::string(one.what()) + "\n    hint: " + one.hint();
    Error all(errors.front().failure(), message, "correct each of them");
    all.parts_ = std::make_shared<const std::vector<Error>>(std::move(errors));
    return all;
  }

  [[nodiscard]] Failure failure() const { return failure_; }
  [[nodiscard]] const std::string& hint() const { return hint_; }

  /// The errors that it stands for, which are only itself unless `of_all` made it.
  [[nodiscard]] std::span<const Error> parts() const {
    return parts_ ? std::span<const Error>(*parts_) : std::span<const Error>(this, 1);
  }

  /// The same error, for a caller that knows which file it was about.
  [[nodiscard]] Error within(const std::string& place) const {
    std::vector<Error> placed;
    for (const Error& one : parts())
      placed.emplace_back(failure_, place.empty() ? one.what() : place + ": " + one.what(),
                          one.hint_);
    return of_all(std::move(placed));
  }

 private:
  Failure failure_;
  std::string hint_;
  std::shared_ptr<const std::vector<Error>> parts_;
};

}  // namespace vnet
