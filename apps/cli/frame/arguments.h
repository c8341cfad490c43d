// A command's options, and the values given for them. A bad value is an InputError that names the
// option and the value.
#pragma once

#include <cstdint>
#include <functional>
#include <map>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "hypercircle/errors.h"

namespace hypercircle {

struct Option {
  std::string name;   // without the dashes; "output,o" adds a short form
  std::string value;  // such as "FILE"; empty for a switch
  std::string help;
  bool repeatable = false;
};

struct OptionGroup {
  std::string title;
  std::vector<Option> options;
};

enum class Sign : std::uint8_t { any, not_negative, positive };

// Asking for an option that the command does not declare finds it absent.
class Arguments {
 public:
  Arguments(const std::vector<OptionGroup>& groups, const std::vector<std::string>& words);

  // The words that belong to no option.
  [[nodiscard]] const std::vector<std::string>& operands() const { return operands_; }

  [[nodiscard]] bool has(std::string_view option) const { return values_.contains(option); }
  [[nodiscard]] std::optional<std::string> text(std::string_view option) const;
  // Each value of a repeatable option.
  [[nodiscard]] std::vector<std::string> all(std::string_view option) const;
  // The same, also split at commas.
  [[nodiscard]] std::vector<std::string> list(std::string_view option) const;
  // Always finite.
  [[nodiscard]] std::optional<double> number(std::string_view option, Sign sign = Sign::any) const;
  [[nodiscard]] std::optional<std::int64_t> integer(std::string_view option, std::int64_t least,
                                                    std::int64_t most) const;
  // The value's position among the choices.
  [[nodiscard]] std::optional<std::size_t> choice(std::string_view option,
                                                  const std::vector<std::string>& choices) const;

  // Throws "--option 'value': cause".
  [[noreturn]] void reject(std::string_view option, std::string_view cause) const;
  // Calls a function, and puts the option and its value before the message of its InputError.
  template <class Function>
  auto blame(std::string_view option, const Function& function) const {
    try {
      return function();
    } catch (const InputError& error) {
      reject(option, error.what());
    }
  }
  // Throws if both are given.
  void exclude(std::string_view option, std::string_view other) const;

 private:
  std::map<std::string, std::vector<std::string>, std::less<>> values_;
  std::vector<std::string> operands_;
};

// The options as --help shows them.
[[nodiscard]] std::string describe(const std::vector<OptionGroup>& groups);

}  // namespace hypercircle
