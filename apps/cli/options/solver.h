// Who solves, and how well.
#pragma once

#include "apps/cli/frame/command.h"
#include "hypercircle/intervals.h"

namespace hypercircle {

// Single options, for a command that takes only some of solver_options().
[[nodiscard]] Option plugin_option();
[[nodiscard]] Option basis_option();
[[nodiscard]] Option assist_option();
// --solver, --plugin, --option, --basis, --assist and --tolerance.
[[nodiscard]] OptionGroup solver_options();

// Loads each --plugin.
void load_plugins(const Arguments& arguments);
// From --option, --basis, --tolerance and --threads.
[[nodiscard]] Settings read_shared_settings(const Job& job, double default_tolerance = 1e-6);
// For a command with one solver: also from --assist, and from what follows the name in --solver.
[[nodiscard]] Settings read_settings(const Job& job, double default_tolerance = 1e-6);
// Loads the plugins, finds --solver and checks the settings' options against it.
[[nodiscard]] SolverInfo read_solver(const Arguments& arguments, Noise noise,
                                     const Settings& settings);

}  // namespace hypercircle
