#pragma once

#include "apps/table/writer.h"
#include "hypercircle/cone_program.h"
#include "hypercircle/intervals.h"

namespace hypercircle {

// Writes the program in the Conic Benchmark Format, version 1. The program of a lower end is
// turned into a maximum, so that either optimum is the end itself. Under normal noise the
// program may be for the half-width instead, which the file then says.
void write_cbf(const TableWriter::Sink& sink, const ConeProgram& program, End end,
               bool half_width = false);

}  // namespace hypercircle
