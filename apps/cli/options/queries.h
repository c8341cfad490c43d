// What to bound: --at, --grid, --derivative and --weights.
#pragma once

#include <optional>
#include <string>
#include <vector>

#include "apps/cli/options/data.h"
#include "apps/cli/options/grid.h"
#include "apps/table/writer.h"
#include "hypercircle/queries.h"

namespace hypercircle {

[[nodiscard]] OptionGroup query_options();

// The queries in pieces of a fixed size, so that memory does not grow with their number and results
// do not depend on the threads. A weighted sum is one piece.
class QuerySource {
 public:
  // Call it before the samples are moved out of `data`.
  QuerySource(Job& job, const Data& data);

  [[nodiscard]] std::optional<Queries> next();
  // All of them at once, instead.
  [[nodiscard]] Queries all();

  // The columns that identify a query in the output: the inputs, or none for a weighted sum.
  [[nodiscard]] const std::vector<Field>& fields() const { return fields_; }
  // The number of intervals in all, estimated from the part of a file read so far.
  [[nodiscard]] std::optional<double> expected() const;

 private:
  void open_file(const std::string& path, const Data& data);
  [[nodiscard]] std::optional<Queries> take(Index most);

  Job& job_;
  std::optional<Grid> grid_;
  std::optional<TableReader> file_;
  std::vector<Index> columns_;  // of the file: the inputs, then any weights
  std::optional<Index> derivative_;
  bool weighted_ = false;
  std::vector<Field> fields_;
  Index taken_ = 0;
};

}  // namespace hypercircle
