#include "core/samples/dataset.h"

#include <fmt/format.h>

#include <bit>

namespace hypercircle {
namespace {

constexpr Index kMostRows = 1'000'000'000;
constexpr double kLargestSigma = 1e30;
constexpr auto kSamples = RowError::Table::samples;

// A Gram matrix is a kernel whose points are the row numbers.
Kernel tabulated(Matrix gram) {
  return custom_row_kernel([gram = std::make_shared<const Matrix>(std::move(gram))](
                               Point x, const MatrixView& points, std::span<double> out) {
    for (Index i = 0; i < points.rows(); ++i)
      out[i] = (*gram)(static_cast<Index>(points(i, 0)), static_cast<Index>(x[0]));
  });
}

}  // namespace

Dataset::Dataset(Samples samples, const Kernel& kernel)
    : rows_(std::move(samples)), kernel_(kernel.root()) {
  check_rows();
  if (rows_.x.rows() != rows_.y.size()) {
    throw InputError(
        fmt::format("there are {} points but {} values", rows_.x.rows(), rows_.y.size()));
  }
  check_inputs(*kernel_, rows_.x.cols());
  std::ranges::sort(rows_.log);
  rows_.log.erase(std::unique(rows_.log.begin(), rows_.log.end()), rows_.log.end());
  for (const Index input : rows_.log) {
    if (input < 0 || input >= rows_.x.cols()) {
      throw InputError(fmt::format("log names input {}, of {}", input, rows_.x.cols()));
    }
  }
  merge(rows_.x);
  summarise();
}

Dataset::Dataset(Samples samples, Gram gram) : rows_(std::move(samples)), has_points_(false) {
  check_rows();
  if (!rows_.log.empty()) throw InputError("a Gram matrix has no inputs to take logarithms of");
  const Index n = rows_.y.size();
  symmetrise(gram.matrix, n, "Gram matrix");
  kernel_ = tabulated(std::move(gram.matrix)).root();
  merge(Vector::NullaryExpr(n, [](Index i) { return static_cast<double>(i); }));
  summarise();
}

void Dataset::check_rows() const {
  const Index n = rows_.y.size();
  if (n == 0) throw InputError("there are no samples");
  if (n > kMostRows) throw InputError(fmt::format("there may be at most {} samples", kMostRows));
  if (!(std::abs(rows_.offset) <= kLargest)) {
    throw InputError(fmt::format("the offset {} is not a number from -1e60 to 1e60", rows_.offset));
  }
  if (rows_.sigma.size() != 0 && rows_.covariance.size() != 0) {
    throw InputError("give scales or a covariance, not both");
  }
  if (rows_.sigma.size() != 0 && rows_.sigma.size() != n) {
    throw InputError(fmt::format("there are {} values but {} scales", n, rows_.sigma.size()));
  }
  for (Index i = 0; i < n; ++i) {
    if (!(std::abs(rows_.y[i]) <= kLargest)) {
      throw RowError(kSamples, i,
                     fmt::format("the value {} is not a number from -1e60 to 1e60", rows_.y[i]));
    }
    if (!(sigma(i) >= 1 / kLargestSigma && sigma(i) <= kLargestSigma)) {
      throw RowError(
          kSamples, i,
          fmt::format("the scale {} is not a positive number from 1e-30 to 1e30", sigma(i)));
    }
  }
}

void Dataset::take_logarithms(Vector& point) const {
  for (const Index input : rows_.log) point[input] = std::log(point[input]);
}

void Dataset::admit(Vector& point, RowError::Table table, Index row) const {
  for (const Index input : rows_.log) {
    if (!(point[input] >= 1 / kLargest)) {
      throw RowError(table, row,
                     fmt::format("the input {} must be positive, and at least 1e-60, to take its "
                                 "logarithm",
                                 point[input]));
    }
  }
  take_logarithms(point);
  const std::string fault = domain_fault(*kernel_, as_point(point));
  if (!fault.empty()) throw RowError(table, row, fault);
}

std::size_t Dataset::slot_of(const Vector& point, const auto& sample_at) const {
  std::uint64_t hash = 0;
  for (const double x : point) {
    hash = (hash ^ std::bit_cast<std::uint64_t>(x + 0.0)) * 0x9e3779b97f4a7c15U;  // −0 is 0
    hash ^= hash >> 32U;
  }
  hash = hash * 0x9e3779b97f4a7c15U >> 32U;
  for (;; ++hash) {
    const std::size_t slot = hash & (table_.size() - 1);
    if (table_[slot] < 0 || sample_at(table_[slot]) == point) return slot;
  }
}

std::optional<Index> Dataset::find(const Vector& point) const {
  const Index sample = table_[slot_of(point, [this](Index i) { return points_[i]; })];
  return sample < 0 ? std::nullopt : std::optional(sample);
}

void Dataset::merge(const Matrix& points) {
  const Index n = points.rows();
  const bool mergeable = rows_.covariance.size() == 0;  // correlated repeats stay apart
  Matrix distinct(n, points.cols());
  table_.assign(std::bit_ceil(static_cast<std::size_t>(4 * n)), -1);
  sample_of_.resize(n);
  Vector point(points.cols());
  for (Index i = 0; i < n; ++i) {
    point = points.row(i);
    admit(point, kSamples, i);
    std::int32_t& sample =
        table_[slot_of(point, [&](Index j) { return distinct.row(j).transpose(); })];
    if (sample < 0 || !mergeable) {
      sample = static_cast<std::int32_t>(first_row_.size());
      distinct.row(sample) = point;
      first_row_.push_back(static_cast<std::int32_t>(i));
    }
    sample_of_[i] = sample;
  }
  distinct.conservativeResize(std::ssize(first_row_), Eigen::NoChange);
  points_ = PointSet(distinct);
}

double Dataset::scale_at(const Vector& point, RowError::Table table, Index row) const {
  const auto value = kernel_diagonal<double>(*kernel_, as_point(point));
  if (value < 0) {
    throw RowError(table, row,
                   fmt::format("K(x, x) is {}, so the kernel is not positive semidefinite", value));
  }
  if (!(value <= kLargest) || (kernel_->precise && value < 1 / kLargest)) {
    throw RowError(table, row,
                   fmt::format("K(x, x) is {}, outside the range from 1e-60 to 1e60", value));
  }
  return std::sqrt(kernel_ulps(*kernel_, as_point(point)) * std::max(value, 1e-120));
}

// Under l2, repeats become their weighted mean, and their scatter comes off epsilon².
void Dataset::summarise() {
  const Index n = size();
  Vector weights = Vector::NullaryExpr(n, [&](Index i) { return 1 / sigma(first_row_[i]); });
  means_ = Vector::NullaryExpr(n, [&](Index i) { return rows_.y[first_row_[i]] - rows_.offset; });
  if (n < rows_.y.size()) {
    // Each value is taken relative to its sample's first, so that equal repeats leave no scatter.
    using Long = long double;
    std::vector<Long> precision(n), shift(n);
    const auto weight = [&](Index row) { return 1 / (static_cast<Long>(sigma(row)) * sigma(row)); };
    const auto first = [&](Index i) { return static_cast<Long>(rows_.y[first_row_[i]]); };
    for (Index row = 0; row < rows_.y.size(); ++row) {
      precision[sample_of_[row]] += weight(row);
      shift[sample_of_[row]] += weight(row) * (rows_.y[row] - first(sample_of_[row]));
    }
    for (Index i = 0; i < n; ++i) {
      shift[i] /= precision[i];
      weights[i] = static_cast<double>(std::sqrt(precision[i]));
      means_[i] = static_cast<double>(first(i) - rows_.offset + shift[i]);
    }
    for (Index row = 0; row < rows_.y.size(); ++row) {
      const Long residual = rows_.y[row] - first(sample_of_[row]) - shift[sample_of_[row]];
      scatter_ += weight(row) * residual * residual;
    }
  }
  whitening_ =
      rows_.covariance.size() == 0 ? Whitening(std::move(weights)) : Whitening(rows_.covariance, n);
  values_ = means_;
  whitening_.apply(values_);
  value_error_ =
      8 * kUnit * (whitening_.norm(means_.cwiseAbs()) + std::sqrt(static_cast<double>(scatter_)));

  if (kernel_->stationary) {
    scales_.setConstant(n, scale_at(points_[0], kSamples, 0));
    stationary_diagonal_ = kernel_diagonal<DoubleDouble>(*kernel_, as_point(points_[0]));
  } else {
    scales_.resize(n);
    for (Index i = 0; i < n; ++i) scales_[i] = scale_at(points_[i], kSamples, first_row_[i]);
  }
  spread_ = whitening_.norm(scales_);
}

}  // namespace hypercircle
