#include "plugins/host/shared_library.h"

#include <dlfcn.h>
#include <fmt/format.h>

#include <algorithm>
#include <cstddef>
#include <cstring>
#include <span>

#include "hypercircle/errors.h"
#include "hypercircle/plugin_class.h"
#include "plugins/host/float_mode.h"
#include "plugins/host/plugin_solver.h"

namespace hypercircle {
namespace {

// The shortest hc_solver of this HC_ABI_VERSION.
constexpr std::size_t kLeastSolverSize = offsetof(hc_solver, solve_batch);

const hc_plugin& open_descriptor(const std::filesystem::path& file) {
  const FloatModeGuard guard;
  void* const library = dlopen(file.c_str(), RTLD_NOW | RTLD_LOCAL);
  if (library == nullptr) refuse_plugin(file, fmt::format("it cannot be loaded: {}", dlerror()));
  void* const symbol = dlsym(library, "hypercircle_plugin");
  if (symbol == nullptr) {
    refuse_plugin(file,
                  "it does not export the symbol hypercircle_plugin; add HC_EXPORT_SOLVERS (C) or "
                  "HYPERCIRCLE_PLUGIN (C++) to its source");
  }
  const hc_plugin* plugin = nullptr;
  try {
    plugin = reinterpret_cast<decltype(&hypercircle_plugin)>(symbol)();
  } catch (...) {
    refuse_plugin(file, "hypercircle_plugin threw an exception");
  }
  if (plugin == nullptr) refuse_plugin(file, "hypercircle_plugin returned null");
  return *plugin;
}

void check_solver(const hc_solver& solver, const std::filesystem::path& file) {
  if (solver.name == nullptr || *solver.name == '\0') refuse_plugin(file, "a solver has no name");
  if (solver.library != nullptr) {
    if (std::strcmp(solver.library, plugin::kLibrary) != 0) {
      refuse_plugin(
          file,
          fmt::format("its solver '{}' is a C++ class built for {}, but this is {}; rebuild it",
                      solver.name, solver.library, plugin::kLibrary));
    }
    if (solver.create == nullptr) {
      refuse_plugin(file, fmt::format("its solver '{}' has no create function", solver.name));
    }
  } else if (solver.minimize == nullptr && solver.solve_batch == nullptr) {
    refuse_plugin(
        file, fmt::format("its solver '{}' has no minimize or solve_batch function", solver.name));
  }
  if ((solver.options == nullptr && solver.option_count > 0) ||
      std::ranges::any_of(std::span(solver.options, solver.option_count),
                          [](const hc_option_info& option) { return option.key == nullptr; })) {
    refuse_plugin(file, fmt::format("an option of its solver '{}' has no key", solver.name));
  }
}

}  // namespace

void refuse_plugin(const std::filesystem::path& file, std::string_view cause) {
  throw InputError(fmt::format("plugin '{}': {}", file.string(), cause));
}

std::vector<SolverInfo> read_plugin(const std::filesystem::path& file) {
  const hc_plugin& plugin = open_descriptor(file);
  if (plugin.abi_version != HC_ABI_VERSION) {
    refuse_plugin(file, fmt::format("it was built for version {} of the plugin interface, but this "
                                    "is version {}; rebuild it",
                                    plugin.abi_version, HC_ABI_VERSION));
  }
  if (plugin.struct_size < sizeof(hc_plugin) || plugin.solver_size < kLeastSolverSize ||
      plugin.solver_size % alignof(hc_solver) != 0) {
    refuse_plugin(file, "its descriptor states the wrong struct_size or solver_size");
  }
  if (plugin.solvers == nullptr || plugin.solver_count == 0) {
    refuse_plugin(file, "it has no solvers");
  }
  // Solvers in one library may share its global variables.
  const auto turn = std::make_shared<std::mutex>();
  std::vector<SolverInfo> solvers;
  for (std::size_t i = 0; i < plugin.solver_count; ++i) {
    // A plugin's structs may be longer than ours, or shorter. The fields that it lacks are null.
    hc_solver solver{};
    std::memcpy(&solver,
                reinterpret_cast<const std::byte*>(plugin.solvers) + i * plugin.solver_size,
                std::min(plugin.solver_size, sizeof solver));
    check_solver(solver, file);
    solvers.push_back(plugin_solver(solver, file.string(), turn));
  }
  return solvers;
}

}  // namespace hypercircle
