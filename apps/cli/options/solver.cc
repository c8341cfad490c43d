#include "apps/cli/options/solver.h"

#include <fmt/format.h>

#include <tuple>

#include "apps/table/text.h"
#include "hypercircle/hypercircle.h"

namespace hypercircle {
namespace {

SolverSpelling read_spelling(const Arguments& arguments) {
  const std::string text = arguments.text("solver").value_or("auto");
  // Plugins may not be loaded yet, and a name of theirs may have a colon.
  if (text.find('=') == std::string::npos) return {text};
  return arguments.blame("solver", [&] { return parse_solver(text); });
}

}  // namespace

Option plugin_option() {
  return {"plugin", "FILE", "a shared library of solvers; repeatable", true};
}

Option basis_option() {
  return {"basis", "spectral|sample", "the coordinates that the solver works in"};
}

Option assist_option() {
  return {"assist", "full|none",
          "none gives the solver V itself, once, from c = 0: no rescaling, smoothing, restarts or "
          "certified stop (default: full)"};
}

OptionGroup solver_options() {
  return {
      "Solving",
      {{"solver", "NAME[:KEY=VALUE]", "one of 'hypercircle solvers' (default: auto, the fastest)"},
       plugin_option(),
       {"option", "KEY=VALUE", "one of the solver's own options; repeatable", true},
       basis_option(),
       assist_option(),
       {"tolerance", "T", "the gap to reach, as a share of the width (default: 1e-6)"}}};
}

void load_plugins(const Arguments& arguments) {
  for (const std::string& file : arguments.all("plugin")) load_plugin(file);
}

Settings read_shared_settings(const Job& job, double default_tolerance) {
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

Settings read_settings(const Job& job, double default_tolerance) {
  const Arguments& arguments = job.arguments;
  Settings settings = read_shared_settings(job, default_tolerance);
  const SolverSpelling spelling = read_spelling(arguments);
  const auto assist = arguments.choice("assist", {"full", "none"});
  settings.assist = spelling.assist.value_or(static_cast<Assist>(assist.value_or(0)));
  if (assist && settings.assist != static_cast<Assist>(*assist)) {
    arguments.reject("assist", "--solver says otherwise");
  }
  for (const auto& option : spelling.options) {
    if (settings.solver_options.insert(option).second) continue;
    arguments.reject("option", fmt::format("{} is set in --solver too", excerpt(option.first)));
  }
  return settings;
}

SolverInfo read_solver(const Arguments& arguments, Noise noise, const Settings& settings) {
  load_plugins(arguments);
  const std::string name = read_spelling(arguments).name;
  const auto find = [&] { return choose_solver(name, noise, settings); };
  SolverInfo solver = arguments.has("solver") ? arguments.blame("solver", find) : find();
  if (!settings.solver_options.empty()) {
    std::ignore = arguments.blame(arguments.has("option") ? "option" : "solver",
                                  [&] { return solver.instantiate(settings.solver_options); });
  }
  return solver;
}

}  // namespace hypercircle
