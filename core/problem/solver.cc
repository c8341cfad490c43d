#include "hypercircle/solver.h"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>
#include <charconv>

#include "hypercircle/errors.h"

namespace hypercircle {

bool SolverInfo::accepts(Noise noise, Coordinates coordinates) const {
  if (noise == Noise::linf) return linf && coordinates != Coordinates::spectral;
  return l2 && !(specialised && coordinates == Coordinates::sample);
}

std::unique_ptr<Solver> SolverInfo::instantiate(const SolverOptions& given) const {
  SolverOptions all;
  std::vector<std::string_view> keys;
  for (const OptionInfo& option : options) {
    all[option.name] = option.fallback;
    keys.push_back(option.name);
  }
  for (const auto& [key, value] : given) {
    if (!all.contains(key)) {
      throw InputError(fmt::format("the solver '{}' has no option '{}'; {}{}", name, key,
                                   keys.empty() ? "it has none" : "its options are ",
                                   fmt::join(keys, ", ")));
    }
    all[key] = value;
  }
  std::unique_ptr<Solver> solver = create ? create(all) : nullptr;
  if (!solver) throw SolverError(fmt::format("the solver '{}' could not be created", name));
  return solver;
}

double numeric_option(const SolverOptions& options, const std::string& key, double low,
                      double high) {
  const std::string& text = options.at(key);
  double value = 0;
  const auto [end, error] = std::from_chars(text.data(), text.data() + text.size(), value);
  if (error != std::errc{} || end != text.data() + text.size() ||
      !(value >= low && value <= high)) {
    throw InputError(fmt::format("the option {} must be a number from {} to {}, not '{}'", key, low,
                                 high, text));
  }
  return value;
}

}  // namespace hypercircle
