#include "apps/cli/options/queries.h"

#include <fmt/format.h>

#include <algorithm>
#include <filesystem>
#include <limits>

#include "apps/table/text.h"

namespace hypercircle {
namespace {

constexpr Index kQueriesInPiece = 32'768;
// With very many inputs a piece is shorter, so that it stays within 32 MiB.
constexpr Index kValuesInPiece = Index{1} << 22;

}  // namespace

OptionGroup query_options() {
  return {
      "Queries",
      {{"at", "FILE", "a table of points, matched to the inputs by column name"},
       {"grid", "LO:HI:N",
        "instead, N evenly spaced points, with a range for each input. N alone spans the samples",
        true},
       {"derivative", "NAME", "ask for the partial derivative in this input"},
       {"weights", "COLUMN", "ask for one sum over the points of --at, with these weights"}}};
}

std::vector<Field> exact_fields(const std::vector<Column>& inputs) {
  std::vector<Field> fields;
  fields.reserve(inputs.size());
  for (const Column& input : inputs) {
    fields.push_back({.name = input.name, .digits = 17, .date = input.kind == Column::Kind::date});
  }
  return fields;
}

QuerySource::QuerySource(Job& job, const Data& data, Fallback fallback)
    : job_(job), inputs_(std::ssize(data.inputs)), weighted_(job.arguments.has("weights")) {
  const Arguments& arguments = job.arguments;
  arguments.exclude("at", "grid");
  arguments.exclude("derivative", "weights");
  if (const auto name = arguments.text("derivative")) {
    derivative_ = data.input(arguments, "derivative", *name);
  }
  if (const auto path = arguments.text("at")) {
    file_.emplace(open_table(job, *path));
    match_columns(data);
  } else if (weighted_) {
    arguments.reject("weights", "names a column of the --at file, which was not given");
  } else if (arguments.has("grid")) {
    arguments.blame("grid",
                    [&] { grid_.emplace(arguments.list("grid"), data.inputs, data.samples.x); });
  } else if (fallback == Fallback::samples) {
    samples_ = data.samples.x;
  } else {
    throw InputError(
        "say where to ask: --at FILE, --grid LO:HI:N, or --grid N for N points across the samples");
  }
  if (!weighted_) fields_ = exact_fields(data.inputs);
}

void QuerySource::match_columns(const Data& data) {
  const Arguments& arguments = job_.arguments;
  const TableReader& file = *file_;
  std::vector<Index> free = file.numeric_columns();
  std::optional<Index> weights;
  if (const auto name = arguments.text("weights")) {
    weights = arguments.blame("weights", [&] { return file.require(*name); });
    std::erase(free, *weights);
  }
  // Two files without headers share their names only if they are equally wide.
  const bool named = file.header() != Header::none ||
                     (data.header == Header::none && file.columns().size() == data.file_width);
  const auto is_there = [&](const Column& input) { return file.find(input.name).has_value(); };
  if ((file.header() == Header::row && data.header == Header::row) ||
      (named && std::any_of(data.inputs.begin(), data.inputs.end(), is_there))) {
    for (const Column& input : data.inputs) {
      const auto column = file.find(input.name);
      if (!column) {
        throw InputError(fmt::format("{} has no column {}, which is an input. Its columns are {}",
                                     file.name(), excerpt(input.name), list_names(file.columns())));
      }
      columns_.push_back(*column);
    }
  } else {
    columns_ = free;
  }
  if (columns_.size() != data.inputs.size()) {
    throw InputError(fmt::format(
        "{} has {} columns of values, but the inputs are {}. Give both files a header, so that "
        "columns can be matched by name",
        file.name(), free.size(), list_names(data.inputs)));
  }
  for (std::size_t i = 0; i < columns_.size(); ++i) {
    const Column& column = file.columns()[columns_[i]];
    const bool wants_dates = data.inputs[i].kind == Column::Kind::date;
    if (wants_dates == (column.kind == Column::Kind::date)) continue;
    throw InputError(fmt::format("{}: column {} must hold {}, as it does in the samples",
                                 file.name(), excerpt(column.name),
                                 wants_dates ? "ISO dates, such as 2024-01-31" : "numbers"));
  }
  if (!weights) return;
  if (std::count(columns_.begin(), columns_.end(), *weights) > 0) {
    arguments.reject("weights", "that column is an input");
  }
  columns_.push_back(*weights);
}

std::optional<Queries> QuerySource::take(Index most) {
  Matrix points;
  if (grid_) {
    points = grid_->points(taken_, std::min(most, grid_->size() - taken_));
    job_.queries = Origin("--grid " + excerpt(job_.arguments.text("grid").value_or("")));
  } else if (!file_) {
    points = samples_.middleRows(taken_, std::min(most, samples_.rows() - taken_));
  } else {
    Rows rows = file_->read(columns_, most);
    points = std::move(rows.values);
    job_.queries = std::move(rows.origin);
  }
  if (points.rows() == 0) return std::nullopt;
  taken_ += points.rows();
  Vector weights;
  if (weighted_) {
    weights = points.rightCols<1>();
    points.conservativeResize(Eigen::NoChange, points.cols() - 1);
  }
  Queries queries(std::move(points));
  if (derivative_) queries = queries.derivative(*derivative_);
  return weighted_ ? queries.weighted(std::move(weights)) : queries;
}

std::optional<Queries> QuerySource::next() {
  if (weighted_) return take(std::numeric_limits<Index>::max());
  return take(std::min(kQueriesInPiece, kValuesInPiece / inputs_));
}

Queries QuerySource::all() { return take(std::numeric_limits<Index>::max()).value(); }

std::vector<Index> QuerySource::not_positive() const {
  Vector least = Vector::Zero(inputs_);
  if (grid_) {
    for (Index i = 0; i < inputs_; ++i) least[i] = grid_->least(i);
  } else if (const std::string path = job_.arguments.text("at").value_or("-");
             path != "-" && std::filesystem::is_regular_file(path)) {
    least.setOnes();
    TableReader again = open_table(job_, path);
    while (true) {
      const Matrix points = again.read(columns_, kQueriesInPiece).values;
      if (points.rows() == 0) break;
      for (Index i = 0; i < inputs_; ++i) least[i] = std::min(least[i], points.col(i).minCoeff());
    }
  }
  std::vector<Index> found;
  for (Index i = 0; i < inputs_; ++i) {
    if (least[i] <= 0) found.push_back(i);
  }
  return found;
}

std::optional<double> QuerySource::expected() const {
  if (weighted_) return 1;
  if (grid_) return grid_->size();
  if (!file_) return samples_.rows();
  const auto share = file_->share_read();
  return share && taken_ > 0 ? std::optional(static_cast<double>(taken_) / *share) : std::nullopt;
}

}  // namespace hypercircle
