// Any words give values or an InputError. No file is opened and no plugin loaded.
#include <cstdint>
#include <cstdlib>
#include <functional>
#include <sstream>
#include <tuple>

#include "apps/cli/options/model.h"
#include "apps/cli/options/solver.h"

namespace hypercircle {
namespace {

void check_grid(const Arguments& arguments, const std::vector<Column>& inputs) {
  const Grid grid(arguments.list("grid"), inputs, Matrix::Identity(2, std::ssize(inputs)));
  if (grid.size() < 1 || grid.size() > kLargestGrid) std::abort();
  if (!grid.points(grid.size() / 2, 1).high.allFinite()) std::abort();
}

void attempt(const std::function<void()>& step) {
  try {
    step();
  } catch (const InputError&) {
    // A refusal is a right answer.
  }
}

void check(const std::string& text) {
  static const std::vector groups{data_options(), kernel_options(), model_options(),
                                  query_options(), solver_options()};
  std::vector<std::string> words;
  std::istringstream stream(text);
  for (std::string word; stream >> word;) words.push_back(word);
  const Job job{Arguments(groups, words)};
  const Arguments& arguments = job.arguments;
  attempt([&] { std::ignore = read_settings(job); });
  attempt([&] { std::ignore = read_limits(arguments); });
  attempt([&] { std::ignore = read_noise(arguments); });
  attempt([&] { std::ignore = arguments.number("delta", Sign::not_negative); });
  attempt([&] { check_grid(arguments, {{"a"}, {"b"}}); });
  attempt([&] { check_grid(arguments, {{"t", Column::Kind::date}}); });
}

}  // namespace
}  // namespace hypercircle

extern "C" int LLVMFuzzerTestOneInput(const std::uint8_t* data, std::size_t size) {
  hypercircle::attempt([&] { hypercircle::check({data, data + size}); });
  return 0;
}
