// Adds plugins' solvers to the process's registry.
#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>
#include <map>
#include <mutex>

#include "hypercircle/catalog.h"
#include "plugins/host/search.h"
#include "plugins/host/shared_library.h"

namespace hypercircle {
namespace {

namespace fs = std::filesystem;

// Who has this name, if anyone but `file`. An installed plugin has its name before it is loaded.
std::optional<std::string> holder(const std::string& name, const fs::path& file) {
  if (name == "auto") return "the default choice of solver";
  if (registry().contains(name)) return registry().find(name).origin;
  for (const fs::path& installed : installed_plugins()) {
    std::error_code ignored;
    if (installed.stem() == name && !fs::equivalent(installed, file, ignored)) {
      return installed.string();
    }
  }
  return std::nullopt;
}

// All of the file's solvers, or none.
std::vector<std::string> register_solvers(const fs::path& file) {
  std::vector<SolverInfo> solvers = read_plugin(file);
  std::vector<std::string> names;
  for (const SolverInfo& solver : solvers) {
    const auto other =
        std::ranges::count(names, solver.name) > 0 ? file.string() : holder(solver.name, file);
    if (other) {
      refuse_plugin(file, fmt::format("the name '{}' is already taken ({})", solver.name, *other));
    }
    names.push_back(solver.name);
  }
  for (SolverInfo& solver : solvers) registry().add(std::move(solver));
  return names;
}

// Returns a message for each file that is refused.
std::vector<std::string> load_until(const std::vector<fs::path>& files,
                                    const std::function<bool()>& done) {
  std::vector<std::string> refusals;
  for (const fs::path& file : files) {
    if (done()) break;
    try {
      load_plugin(file);
    } catch (const InputError& error) {
      refusals.emplace_back(error.what());
    }
  }
  return refusals;
}

}  // namespace

std::vector<std::string> load_plugin(const fs::path& file) {
  static std::mutex mutex;
  static std::map<fs::path, std::vector<std::string>> loaded;

  std::error_code error;
  const fs::path path = fs::canonical(file, error);
  if (error) refuse_plugin(file, error.message());
  if (!fs::is_regular_file(path, error)) refuse_plugin(file, "it is not a file");
  const std::lock_guard lock(mutex);
  if (!loaded.contains(path)) loaded.emplace(path, register_solvers(path));
  return loaded.at(path);
}

std::vector<SolverInfo> available_solvers(std::vector<std::string>* refusals) {
  std::vector<std::string> messages = load_until(discoverable_plugins(), [] { return false; });
  if (refusals != nullptr) {
    *refusals = std::move(messages);
  } else if (!messages.empty()) {
    throw InputError(messages.front());
  }
  return registry().list();
}

SolverInfo find_solver(std::string_view name, Noise noise, Coordinates coordinates) {
  const auto found = [&] { return name == "auto" || registry().contains(name); };
  std::vector<std::string> refusals;
  if (!found()) {
    // A file with the solver's name goes first, which usually spares loading the others.
    std::vector<fs::path> files = discoverable_plugins();
    std::stable_partition(files.begin(), files.end(),
                          [&](const fs::path& file) { return file.stem() == name; });
    refusals = load_until(files, found);
  }
  try {
    return registry().choose(name, noise, coordinates);
  } catch (const InputError& error) {
    if (found() || refusals.empty()) throw;
    throw InputError(fmt::format("{}; not loaded: {}", error.what(), fmt::join(refusals, "; ")));
  }
}

}  // namespace hypercircle
