// A comparison as a terminal table, CSV or JSON.
#pragma once

#include <string>

#include "apps/compare/scores.h"
#include "apps/table/writer.h"

namespace hypercircle::comparison {

// A row for each score.
[[nodiscard]] std::string score_table(const Comparison& all, Format format,
                                      Grouping grouping = Grouping::solver);

// A row for each interval of each run.
void write_raw_rows(const Comparison& all, Format format, const TableWriter::Sink& sink);

}  // namespace hypercircle::comparison
