#pragma once

#include <cstdint>

namespace hypercircle {

// How rows are written: aligned for reading, as CSV, or as a JSON list of objects.
enum class Format : std::uint8_t { table, csv, json };

}  // namespace hypercircle
