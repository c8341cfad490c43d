// The process's solvers, in-house and from plugins, chosen by name.
#pragma once

#include <filesystem>
#include <functional>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "hypercircle/intervals.h"
#include "hypercircle/model.h"
#include "hypercircle/queries.h"
#include "hypercircle/registry.h"

namespace hypercircle {

[[nodiscard]] std::string_view version();

// The process's registry, which starts with the in-house solvers.
[[nodiscard]] Registry& registry();

// Adds a shared library's solvers to registry() and returns their names. Loading a file again
// changes nothing.
std::vector<std::string> load_plugin(const std::filesystem::path& file);

// Every solver, after loading the plugins in HYPERCIRCLE_PLUGIN_PATH and the install's own folder.
// One that cannot be loaded adds its message to `refusals`, or without that is an InputError.
[[nodiscard]] std::vector<SolverInfo> available_solvers(
    std::vector<std::string>* refusals = nullptr);

// Registry::choose, which looks among those plugins only for a name that is not yet registered.
[[nodiscard]] SolverInfo find_solver(std::string_view name, Noise noise = Noise::l2,
                                     Coordinates coordinates = Coordinates::automatic);

// The same for a call with these settings. Unassisted, "auto" is newton, which takes V as it is.
[[nodiscard]] SolverInfo choose_solver(std::string_view name, Noise noise,
                                       const Settings& settings);

// An InputError if a specialised solver is to run unassisted.
void check_assist(const SolverInfo& solver, Assist assist);

// NAME, or NAME:KEY=VALUE:KEY=VALUE. The key `assist` is not one of the solver's options.
struct SolverSpelling {
  std::string name;
  SolverOptions options{};
  std::optional<Assist> assist{};
};
// The text may also be a registered name that has a colon.
[[nodiscard]] SolverSpelling parse_solver(const std::string& text);

struct Options {
  std::string solver = "auto";
  Settings settings{};
};

[[nodiscard]] Intervals bound(const Model& model, const Queries& queries,
                              const Options& options = {});

}  // namespace hypercircle
