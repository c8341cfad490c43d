#include "apps/cli/options/queries.h"

#include <fmt/format.h>

#include <algorithm>
#include <filesystem>
#include <limits>
#include <utility>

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
    arguments.blame("grid", [&] {
      grid_.emplace(arguments.list("grid"), data.inputs, data.samples.x, data.samples.x_low);
    });
  } else if (fallback == Fallback::samples) {
    samples_ = {data.samples.x, data.samples.x_low};
  } else {
    throw InputError(
        "say where to ask: --at FILE, --grid LO:HI:N, or --grid N for N points across the samples");
  }
  // Inputs are never rounded, since a result holds only at its own point.
  for (const Column& input : data.inputs) {
    fields_.push_back(
        {.name = input.name, .digits = kDigitsOfDouble, .date = input.kind == Column::Kind::date});
  }
}

const std::vector<Field>& QuerySource::input_fields() {
  if (!std::exchange(has_date_forms_, true) && std::ranges::any_of(fields_, &Field::date)) {
    choose_date_forms();
  }
  return fields_;
}

void QuerySource::choose_date_forms() {
  if (grid_) {
    for (Index i = 0; i < inputs_; ++i) {
      if (fields_[i].date) fields_[i].decimals = grid_->decimals(i);
    }
    return;
  }
  if (!file_) return widen_date_forms(fields_, samples_.high, samples_.low);
  const auto widen = [&](const Rows& rows) { widen_date_forms(fields_, rows.values, rows.low); };
  widen(ahead_.emplace(file_->read(columns_, piece_size(), inputs_)));
  if (ahead_->values.rows() < piece_size() || read_again(widen)) return;
  // The rest of a long pipe is not known yet.
  constexpr int kNanoseconds = 9;
  for (Field& field : fields_) field.decimals = std::max(field.decimals, kNanoseconds);
}

bool QuerySource::read_again(const std::function<void(const Rows&)>& visit) const {
  const std::string path = job_.arguments.text("at").value_or("-");
  if (path == "-" || !std::filesystem::is_regular_file(path)) return false;
  TableReader again = open_table(job_, path);
  while (true) {
    const Rows rows = again.read(columns_, kQueriesInPiece, inputs_);
    if (rows.values.rows() == 0) return true;
    visit(rows);
  }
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
  const bool named = file.header() != Header::none;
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
  Points points;
  if (grid_) {
    points = grid_->points(taken_, std::min(most, grid_->size() - taken_));
    job_.queries = Origin("--grid " + excerpt(job_.arguments.text("grid").value_or("")));
  } else if (!file_) {
    points = samples_.middle_rows(taken_, std::min(most, samples_.high.rows() - taken_));
  } else {
    Rows rows = ahead_ ? std::move(*ahead_) : file_->read(columns_, most, inputs_);
    ahead_.reset();
    if (rows.values.rows() == 0) report_skipped_rows(job_, *file_);
    points = {std::move(rows.values), std::move(rows.low)};
    job_.queries = std::move(rows.origin);
  }
  if (points.high.rows() == 0) return std::nullopt;
  taken_ += points.high.rows();
  Vector weights;
  if (weighted_) {
    weights = points.high.rightCols<1>();
    points.high.conservativeResize(Eigen::NoChange, inputs_);
  }
  Queries queries = to_queries(std::move(points));
  if (derivative_) queries = queries.derivative(*derivative_);
  return weighted_ ? queries.weighted(std::move(weights)) : queries;
}

Index QuerySource::piece_size() const {
  if (weighted_) return std::numeric_limits<Index>::max();
  return std::min(kQueriesInPiece, kValuesInPiece / inputs_);
}

std::optional<Queries> QuerySource::next() { return take(piece_size()); }

Queries QuerySource::all() { return take(std::numeric_limits<Index>::max()).value(); }

std::vector<Index> QuerySource::not_positive() const {
  Vector least = Vector::Zero(inputs_);
  if (grid_) {
    for (Index i = 0; i < inputs_; ++i) least[i] = grid_->least(i);
  } else {
    least.setOnes();
    const auto lower = [&](const Rows& rows) {
      least = least.cwiseMin(rows.values.leftCols(inputs_).colwise().minCoeff().transpose());
    };
    if (!read_again(lower)) least.setZero();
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
  if (!file_) return samples_.high.rows();
  const auto share = file_->share_read();
  return share && taken_ > 0 ? std::optional(static_cast<double>(taken_) / *share) : std::nullopt;
}

}  // namespace hypercircle
