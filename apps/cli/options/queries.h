// What to bound: --at, --grid, --derivative and --weights.
#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <vector>

#include "apps/cli/options/data.h"
#include "apps/cli/options/grid.h"
#include "apps/table/writer.h"
#include "hypercircle/queries.h"

namespace hypercircle {

[[nodiscard]] OptionGroup query_options();

// Inputs are never rounded, since a result holds only at its own point.
[[nodiscard]] std::vector<Field> exact_fields(const std::vector<Column>& inputs);

// The queries in pieces of a fixed size, so that memory does not grow with their number and results
// do not depend on the threads. A weighted sum is one piece.
class QuerySource {
 public:
  // What to ask for if neither --at nor --grid is given.
  enum class Fallback : std::uint8_t { refuse, samples };

  // Call it before the samples are moved out of `data`.
  QuerySource(Job& job, const Data& data, Fallback fallback = Fallback::refuse);

  [[nodiscard]] std::optional<Queries> next();
  // All of them at once, instead.
  [[nodiscard]] Queries all();

  // The columns that identify a query in the output: the inputs, or none for a weighted sum.
  [[nodiscard]] const std::vector<Field>& fields() const { return fields_; }
  // The inputs in which a query is not positive, or may not be: a pipe cannot be read twice.
  [[nodiscard]] std::vector<Index> not_positive() const;
  // The number of intervals in all, estimated from the part of a file read so far.
  [[nodiscard]] std::optional<double> expected() const;

 private:
  void match_columns(const Data& data);
  [[nodiscard]] std::optional<Queries> take(Index most);

  Job& job_;
  Index inputs_;
  std::optional<Grid> grid_;
  std::optional<TableReader> file_;
  Matrix samples_;              // the points, if there is neither a grid nor a file
  std::vector<Index> columns_;  // of the file: the inputs, then any weights
  std::optional<Index> derivative_;
  bool weighted_ = false;
  std::vector<Field> fields_;
  Index taken_ = 0;
};

}  // namespace hypercircle
