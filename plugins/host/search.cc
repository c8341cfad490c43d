#include "plugins/host/search.h"

#include <dlfcn.h>

#include <algorithm>
#include <cstdlib>
#include <sstream>

namespace hypercircle {
namespace {

namespace fs = std::filesystem;

fs::path find_own_folder() {
  Dl_info library{};
  if (dladdr(reinterpret_cast<void*>(&find_own_folder), &library) == 0) return {};
  std::error_code error;
  const fs::path file = fs::canonical(library.dli_fname, error);
  return error ? fs::path() : file.parent_path() / "hypercircle";
}

// Found as the library loads, since its path may be relative to the working directory of that time.
const fs::path own_folder = find_own_folder();

// As in any search path, a folder that is missing holds nothing.
std::vector<fs::path> libraries_in(const fs::path& folder) {
  std::vector<fs::path> files;
  std::error_code ignored;
  for (const fs::directory_entry& entry : fs::directory_iterator(folder, ignored)) {
    if (entry.path().extension() == ".so") files.push_back(entry.path());
  }
  std::ranges::sort(files);
  return files;
}

}  // namespace

std::vector<fs::path> installed_plugins() { return libraries_in(own_folder); }

std::vector<fs::path> discoverable_plugins() {
  std::vector<fs::path> files = installed_plugins();
  const char* const variable = secure_getenv("HYPERCIRCLE_PLUGIN_PATH");
  std::istringstream entries(variable == nullptr ? "" : variable);
  for (std::string entry; std::getline(entries, entry, ':');) {
    // To a shell, an empty entry means the working directory. Here it means nothing.
    if (entry.empty()) continue;
    std::error_code ignored;
    if (fs::is_regular_file(entry, ignored)) files.emplace_back(entry);
    std::ranges::copy(libraries_in(entry), std::back_inserter(files));
  }
  return files;
}

}  // namespace hypercircle
