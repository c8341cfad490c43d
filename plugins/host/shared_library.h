// Opens a plugin's file and reads its descriptor.
#pragma once

#include <filesystem>
#include <string_view>
#include <vector>

#include "hypercircle/solver.h"

namespace hypercircle {

// The library is never unloaded. `file` is absolute, so the system's search path plays no part.
[[nodiscard]] std::vector<SolverInfo> read_plugin(const std::filesystem::path& file);

// Throws an InputError that names the file.
[[noreturn]] void refuse_plugin(const std::filesystem::path& file, std::string_view cause);

}  // namespace hypercircle
