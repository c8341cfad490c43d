// Results as rows: each query's inputs, then the answers.
#pragma once

#include <optional>
#include <span>
#include <vector>

#include "apps/table/output.h"
#include "apps/table/writer.h"
#include "hypercircle/intervals.h"

namespace hypercircle {

// The inputs, then the others. An input with the name of one of those gets "_input" added.
[[nodiscard]] std::vector<Field> join_fields(std::vector<Field> inputs,
                                             const std::vector<Field>& others);

// Call one of the two add() throughout, then finish().
class Listing {
 public:
  Listing(Output& output, Format format, std::vector<Field> inputs);

  // A table for people rounds the ends outward, and adds that to the gap.
  void add(const Queries& queries, const Intervals& intervals);
  void add(const Queries& queries, const Vector& fit);
  void finish();

 private:
  void start(const std::vector<Field>& answers);
  std::span<Cell> fill_inputs(const Queries& queries, Index row, std::span<Cell> cells) const;

  Output& output_;
  Format format_;
  std::vector<Field> inputs_;
  int digits_ = 0;
  std::optional<TableWriter> writer_;
};

}  // namespace hypercircle
