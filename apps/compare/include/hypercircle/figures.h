// The figures of a comparison's report, each by itself.
#pragma once

#include <filesystem>
#include <string>
#include <vector>

#include "hypercircle/compare.h"

namespace hypercircle::comparison {

struct NamedFigure {
  std::string name;  // such as "l2-profiles"; never a user's text
  std::string svg;   // with its own legend
};

[[nodiscard]] std::vector<NamedFigure> figures(const Comparison& all);

// Each as NAME.svg. Makes the folder if it is missing. A failure to write throws std::system_error.
void write_figures(const Comparison& all, const std::filesystem::path& folder);

}  // namespace hypercircle::comparison
