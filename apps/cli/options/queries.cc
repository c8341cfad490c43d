#include "apps/cli/options/queries.h"

#include <fmt/format.h>

#include <algorithm>
#include <filesystem>
#include <limits>
#include <utility>

#include "apps/cli/options/model.h"
#include "apps/table/text.h"

namespace hypercircle {
namespace {

constexpr Index kQueriesInPiece = 32'768;
// With very many inputs a piece is shorter, so that it stays within 32 MiB.
constexpr Index kValuesInPiece = Index{1} << 22;
constexpr double kLargestScale = 1e30;  // the library's own limit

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

OptionGroup query_and_reading_options() {
  OptionGroup group = query_options();
  group.options.push_back(
      {"reading", "", "ask for a new reading, noise included, under normal or linf noise"});
  group.options.push_back({"reading-scale", "S|COLUMN",
                           "its scale, as --sigma gives the samples' (default: the column of --at "
                           "with the name of --sigma's)"});
  return group;
}

QuerySource::QuerySource(Job& job, const Data& data, Fallback fallback)
    : job_(job), inputs_(std::ssize(data.inputs)), weighted_(job.arguments.has("weights")) {
  const Arguments& arguments = job.arguments;
  arguments.exclude("at", "grid");
  arguments.exclude("derivative", "weights");
  if (const auto name = arguments.text("derivative")) {
    derivative_ = data.input(arguments, "derivative", *name);
  }
  if (const auto path = arguments.text("at")) file_.emplace(open_table(job, *path));
  read_reading(data);
  if (file_) {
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

void QuerySource::read_reading(const Data& data) {
  const Arguments& arguments = job_.arguments;
  const auto scale = arguments.text("reading-scale");
  if (!arguments.has("reading")) {
    if (scale) arguments.reject("reading-scale", "needs --reading");
    return;
  }
  for (const char* other : {"derivative", "weights", "witness"})
    arguments.exclude("reading", other);
  if (read_noise(arguments) == Noise::l2) {
    throw InputError(
        "--reading needs --noise normal or --noise linf: an l2 bound on the samples' noise says "
        "nothing about a new reading");
  }
  reading_.emplace();
  if (scale && parse_number(*scale)) {
    const double value = arguments.number("reading-scale", Sign::not_negative).value_or(1);
    if (value > kLargestScale) arguments.reject("reading-scale", "must be at most 1e30");
    reading_ = Vector::Constant(1, value);
  } else if (scale) {
    if (!file_) arguments.reject("reading-scale", "is not a number, and a column needs --at");
    scale_column_ = arguments.blame("reading-scale", [&] { return file_->require(*scale); });
  } else if (data.sigma || arguments.has("covariance")) {
    if (data.sigma && file_ && file_->header() == Header::row) {
      scale_column_ = file_->find(data.sigma->name);
    }
    if (scale_column_) return;
    throw InputError(
        "the samples have scales or a covariance, so a new reading needs its scale too. Give "
        "--reading-scale a number, or a column of --at");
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
  if (ahead_.empty()) ahead_.push_back(file_->read(columns_, piece_size(), inputs_));
  std::ranges::for_each(ahead_, widen);
  if (ahead_.back().values.rows() < piece_size() || read_again(widen)) return;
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
  std::optional<Index> extra = scale_column_;
  if (const auto name = arguments.text("weights")) {
    extra = arguments.blame("weights", [&] { return file.require(*name); });
  }
  if (extra) std::erase(free, *extra);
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
  if (!extra) return;
  if (std::count(columns_.begin(), columns_.end(), *extra) > 0) {
    arguments.reject(weighted_ ? "weights" : "reading-scale", "that column is an input");
  }
  columns_.push_back(*extra);
}

std::optional<Queries> QuerySource::take(Index most) {
  Points points;
  if (grid_) {
    points = grid_->points(taken_, std::min(most, grid_->size() - taken_));
    job_.queries = Origin("--grid " + excerpt(job_.arguments.text("grid").value_or("")));
  } else if (!file_) {
    points = samples_.middle_rows(taken_, std::min(most, samples_.high.rows() - taken_));
  } else {
    Rows rows = ahead_.empty() ? file_->read(columns_, most, inputs_) : std::move(ahead_.front());
    if (!ahead_.empty()) ahead_.pop_front();
    if (rows.values.rows() == 0) report_skipped_rows(job_, *file_);
    points = {std::move(rows.values), std::move(rows.low)};
    job_.queries = std::move(rows.origin);
  }
  if (points.high.rows() == 0) return std::nullopt;
  taken_ += points.high.rows();
  if (counted_ && !weighted_ && taken_ > *counted_) {
    throw InputError(fmt::format("{} grew after its queries were counted", job_.queries.file()));
  }
  Vector extra;
  if (weighted_ || scale_column_) {
    extra = points.high.rightCols<1>();
    points.high.conservativeResize(Eigen::NoChange, inputs_);
  }
  Queries queries = to_queries(std::move(points));
  if (derivative_) queries = queries.derivative(*derivative_);
  if (reading_) return queries.readings(scale_column_ ? extra : *reading_);
  return weighted_ ? queries.weighted(std::move(extra)) : queries;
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
  if (counted_) return *counted_;
  if (grid_) return grid_->size();
  if (!file_) return samples_.high.rows();
  const auto share = file_->share_read();
  return share && taken_ > 0 ? std::optional(static_cast<double>(taken_) / *share) : std::nullopt;
}

Index QuerySource::count() {
  if (weighted_) return 1;
  if (!file_) return grid_ ? grid_->size() : samples_.high.rows();
  Index total = 0;
  const auto add = [&](const Rows& rows) { total += rows.values.rows(); };
  if (!read_again(add)) {
    for (Rows rows; (rows = file_->read(columns_, piece_size(), inputs_)).values.rows() > 0;) {
      ahead_.push_back(std::move(rows));
    }
    std::ranges::for_each(ahead_, add);
  }
  return counted_.emplace(total);
}

}  // namespace hypercircle
