// The functions that attain the ends, a term in each row. docs/witnesses.md describes the file.
#pragma once

#include <vector>

#include "apps/table/output.h"
#include "apps/table/writer.h"
#include "hypercircle/intervals.h"

namespace hypercircle {

class WitnessFile {
 public:
  WitnessFile(Output& output, Format format, std::vector<Field> inputs, const Samples& samples);

  void add(const Model& model, const Queries& queries, const Settings& settings);
  void finish() { writer_.finish(); }

 private:
  void write(const Samples& samples, const Queries& queries, const std::vector<Witnesses>& found);

  TableWriter writer_;
  Index written_ = 0;  // queries
};

}  // namespace hypercircle
