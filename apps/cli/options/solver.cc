#include "apps/cli/options/solver.h"

#include <fmt/format.h>

#include <tuple>

#include "apps/table/text.h"
#include "hypercircle/hypercircle.h"

namespace hypercircle {

Option plugin_option() {
  return {"plugin", "FILE", "a shared library of solvers; repeatable", true};
}

Option basis_option() {
  return {"basis", "spectral|sample", "the coordinates that the solver works in"};
}

OptionGroup solver_options() {
  return {"Solving",
          {{"solver", "NAME", "one of 'hypercircle solvers' (default: auto, the fastest)"},
           plugin_option(),
           {"option", "KEY=VALUE", "one of the solver's own options; repeatable", true},
           basis_option(),
           {"tolerance", "T", "the gap to reach, as a share of the width (default: 1e-6)"}}};
}

void load_plugins(const Arguments& arguments) {
  for (const std::string& file : arguments.all("plugin")) load_plugin(file);
}

Settings read_settings(const Job& job, double default_tolerance) {
  const Arguments& arguments = job.arguments;
  Settings settings{
      .tolerance = arguments.number("tolerance", Sign::positive).value_or(default_tolerance),
      .execution = job.execution};
  if (settings.tolerance >= 1) arguments.reject("tolerance", "must be below 1");
  if (const auto basis = arguments.choice("basis", {"spectral", "sample"})) {
    settings.coordinates = *basis == 0 ? Coordinates::spectral : Coordinates::sample;
  }
  for (const std::string& option : arguments.all("option")) {
    const std::size_t equals = option.find('=');
    if (equals == 0 || equals == std::string::npos) arguments.reject("option", "must be KEY=VALUE");
    const std::string key = option.substr(0, equals);
    if (!settings.solver_options.emplace(key, option.substr(equals + 1)).second) {
      arguments.reject("option", fmt::format("{} is set twice", excerpt(key)));
    }
  }
  return settings;
}

SolverInfo read_solver(const Arguments& arguments, Noise noise, const Settings& settings) {
  load_plugins(arguments);
  const auto find = [&] {
    return find_solver(arguments.text("solver").value_or("auto"), noise, settings.coordinates);
  };
  SolverInfo solver = arguments.has("solver") ? arguments.blame("solver", find) : find();
  if (arguments.has("option")) {
    std::ignore =
        arguments.blame("option", [&] { return solver.instantiate(settings.solver_options); });
  }
  return solver;
}

}  // namespace hypercircle
