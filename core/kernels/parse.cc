// sum = product {"+" product};  product = factor {"*" factor};
// factor = number | name ["(" [number {"," number}] ")"] | "(" sum ")"
#include <fmt/format.h>

#include <cctype>
#include <charconv>
#include <optional>

#include "hypercircle/errors.h"
#include "hypercircle/kernel.h"

namespace hypercircle {
namespace {

constexpr int kDeepestBrackets = 32;
constexpr std::size_t kLongestExpression = 65536;

class Parser {
 public:
  explicit Parser(std::string_view text) : text_(text) {}

  Kernel whole() {
    Kernel kernel = sum(0);
    if (peek() != '\0' || at_ != text_.size()) fail("'+', '*' or the end");
    return kernel;
  }

 private:
  Kernel sum(int depth) {
    if (depth > kDeepestBrackets) {
      throw InputError(fmt::format("a kernel's brackets may nest {} deep", kDeepestBrackets));
    }
    Kernel kernel = product(depth);
    while (take('+')) kernel = kernel + product(depth);
    return kernel;
  }

  // A number multiplies the next kernel; at the end it multiplies all, or stands for a constant.
  Kernel product(int depth) {
    std::optional<Kernel> kernel;
    std::vector<double> numbers;
    const auto scaled = [&numbers](Kernel part) {
      for (; !numbers.empty(); numbers.pop_back()) part = numbers.back() * part;
      return part;
    };
    do {
      if (peek() == '(' || std::isalpha(peek()) != 0) {
        const Kernel part = scaled(factor(depth));
        kernel = kernel ? *kernel * part : part;
      } else {
        numbers.push_back(number("a kernel's name, a number or '('"));
      }
    } while (take('*'));
    return scaled(kernel.value_or(constant()));
  }

  Kernel factor(int depth) {
    if (take('(')) {
      Kernel inner = sum(depth + 1);
      if (!take(')')) fail("')'");
      return inner;
    }
    std::string name;
    for (; std::isalnum(current()) != 0 || current() == '_'; ++at_) {
      name += static_cast<char>(std::tolower(current()));
    }
    std::vector<double> parameters;
    if (take('(') && !take(')')) {
      do {
        parameters.push_back(number("a number"));
      } while (take(','));
      if (!take(')')) fail("',' or ')'");
    }
    return Kernel::family(name, std::move(parameters));
  }

  double number(std::string_view expected) {
    peek();
    double value = 0;
    const auto [end, error] =
        std::from_chars(text_.data() + at_, text_.data() + text_.size(), value);
    if (error != std::errc{}) fail(expected);
    at_ = end - text_.data();
    return value;
  }

  [[nodiscard]] unsigned char current() const { return at_ < text_.size() ? text_[at_] : '\0'; }

  unsigned char peek() {
    while (std::isspace(current()) != 0) ++at_;
    return current();
  }

  bool take(unsigned char symbol) {
    const bool found = peek() == symbol;
    at_ += found ? 1 : 0;
    return found;
  }

  [[noreturn]] void fail(std::string_view expected) const {
    if (at_ == text_.size()) {
      throw InputError(fmt::format("expected {} at the end of the kernel", expected));
    }
    throw InputError(fmt::format("expected {} at character {} of the kernel", expected, at_ + 1));
  }

  std::string_view text_;
  std::size_t at_ = 0;
};

}  // namespace

Kernel Kernel::parse(std::string_view expression) {
  if (expression.size() > kLongestExpression) {
    throw InputError(fmt::format("a kernel may be {} characters long", kLongestExpression));
  }
  return Parser(expression).whole();
}

}  // namespace hypercircle
