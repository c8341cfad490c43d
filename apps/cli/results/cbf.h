#pragma once

#include <string_view>

#include "apps/table/output.h"
#include "hypercircle/cone_program.h"

namespace hypercircle {

// Writes the program in the Conic Benchmark Format, version 1. With `negated`, it maximises minus
// the objective, so that the optimum changes sign.
void write_cbf(Output& output, const ConeProgram& program, bool negated, std::string_view comment);

}  // namespace hypercircle
