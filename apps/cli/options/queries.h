// What to bound: --at, --grid, --derivative, --weights and --reading.
#pragma once

#include <cstdint>
#include <deque>
#include <functional>
#include <optional>
#include <string>
#include <vector>

#include "apps/cli/options/data.h"
#include "apps/cli/options/grid.h"
#include "apps/table/writer.h"
#include "hypercircle/queries.h"

namespace hypercircle {

[[nodiscard]] OptionGroup query_options();
// Those, --reading and --reading-scale.
[[nodiscard]] OptionGroup query_and_reading_options();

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

  // The inputs as columns, with a form for each date that suits every query. Call it before next().
  [[nodiscard]] const std::vector<Field>& input_fields();
  // The columns that identify a query in the output: those, or none for a weighted sum.
  [[nodiscard]] std::vector<Field> fields() {
    return weighted_ ? std::vector<Field>() : input_fields();
  }
  // The inputs in which a query is not positive, or may not be: a pipe cannot be read twice.
  [[nodiscard]] std::vector<Index> not_positive() const;
  // The number of intervals in all, estimated from the part of a file read so far.
  [[nodiscard]] std::optional<double> expected() const;
  // That number exactly. Call it before next(). A file is read once more for it, and a pipe's
  // queries are held in memory.
  [[nodiscard]] Index count();

 private:
  void read_reading(const Data& data);
  void match_columns(const Data& data);
  [[nodiscard]] Index piece_size() const;
  [[nodiscard]] std::optional<Queries> take(Index most);
  // Reads the file again from its start, unless it is a pipe.
  bool read_again(const std::function<void(const Rows&)>& visit) const;
  void choose_date_forms();

  Job& job_;
  Index inputs_;
  std::optional<Grid> grid_;
  std::optional<TableReader> file_;
  std::deque<Rows> ahead_;      // the pieces of the file that have been read early
  Points samples_;              // the points, if there is neither a grid nor a file
  std::vector<Index> columns_;  // of the file: the inputs, then any weights or scales
  std::optional<Index> derivative_;
  bool weighted_ = false;
  std::optional<Vector> reading_;      // with --reading: one scale for all, or none
  std::optional<Index> scale_column_;  // of the file, if each reading has its own
  std::optional<Index> counted_;
  std::vector<Field> fields_;
  bool has_date_forms_ = false;
  Index taken_ = 0;
};

}  // namespace hypercircle
