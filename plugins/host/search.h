// Where plugins are found without being named.
#pragma once

#include <filesystem>
#include <vector>

namespace hypercircle {

// The files in the folder `hypercircle` beside this library, each named after its solver. That
// holds in the build tree, in a moved install and in a Python wheel.
[[nodiscard]] std::vector<std::filesystem::path> installed_plugins();

// Those, then the ones in HYPERCIRCLE_PLUGIN_PATH: a list of folders and files, split at colons.
[[nodiscard]] std::vector<std::filesystem::path> discoverable_plugins();

}  // namespace hypercircle
