#pragma once

#include <string>

#include "apps/compare/compare.h"

namespace hypercircle::comparison {

// One HTML page that has no scripts and loads nothing.
[[nodiscard]] std::string html_report(const Comparison& all);

}  // namespace hypercircle::comparison
