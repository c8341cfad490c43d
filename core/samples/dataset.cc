#include "core/samples/dataset.h"

#include <fmt/format.h>

#include <bit>

#include "core/numeric/logarithm.h"

namespace hypercircle {
namespace {

constexpr Index kMostRows = 1'000'000'000;
constexpr double kLargestSigma = 1e30;
constexpr auto kSamples = RowError::Table::samples;

// A Gram matrix is a kernel whose points are the row numbers.
Kernel tabulated(Gram gram) {
  return custom_row_kernel([gram = std::make_shared<const Matrix>(std::move(gram.matrix))](
 std::span<const double> x, const MatrixView& points, std::span<double> out) {
    for (Index i = 0; i < points.rows(); ++i)
      out[i] = (*gram)(static_cast<Index>(points(i, 0)), static_cast<Index>(x[0]));
  }, gram.ulps);
}

}  // namespace

void check_low_parts(Index rows, Index cols, const Matrix& low) {
  if (low.rows() != rows || low.cols() != cols) {
    throw InputError(fmt::format("the points are {} by {}, but their low parts {} by {}", rows, cols,
                                 low.rows(), low.cols()));
  }
  if (!low.allFinite()) throw InputError("a low part is not finite");
}

double typical_sigma(const Vector& sigma, double above, double below) {
  std::vector<double> some;
  std::ranges::copy_if(sigma, std::back_inserter(some),
                       [&](double x) { return x > above && x < below; });
  if (some.empty()) return 0;
  const auto middle = some.begin() + (std::ssize(some) - 1) / 2;
  std::ranges::nth_element(some, middle);
  return *middle;
}

Dataset::Dataset(Samples samples, const Kernel& kernel)
    : rows_(std::move(samples)), kernel_(kernel.root()), inputs_(rows_.x.cols()) {
  check_rows();
  if (rows_.x.rows() != rows_.y.size()) {
    throw InputError(
        fmt::format("there are {} points but {} values", rows_.x.rows(), rows_.y.size()));
  }
  check_inputs(*kernel_, rows_.x.cols());
  if (rows_.x_low.size() != 0) check_low_parts(rows_.x.rows(), inputs_, rows_.x_low);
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
  check_ulps(gram.ulps);
  symmetrise(gram.matrix, n, "Gram matrix", gram.ulps);
  kernel_ = tabulated(std::move(gram)).root();
  merge(Vector::NullaryExpr(n, [](Index i) { return static_cast<double>(i); }));
  summarise();
}

Dataset Dataset::coarsened(const Coarsening& coarsening) const {
  Dataset copy = *this;
  copy.coarsening_ = coarsening;
  copy.summarise();
  return copy;
}

void Dataset::check_rows() {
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
    if (!(sigma(i) == 0 || (sigma(i) >= 1 / kLargestSigma && sigma(i) <= kLargestSigma))) {
      throw RowError(
          kSamples, i,
          fmt::format("the scale {} is not 0, or a number from 1e-30 to 1e30", sigma(i)));
    }
  }
  if ((rows_.sigma.array() == 0).any()) {
    const double typical = typical_sigma(rows_.sigma, 0, kInfinity);
    coarsening_.least_sigma = typical > 0 ? kLeastSigmaShare * typical : 1;
  }
}

void Dataset::place(const MatrixView& points, const Matrix* low, Index row, Vector& point) const {
  const bool split = kernel_->precise && (low != nullptr || !rows_.log.empty() || points_.low_parts());
  point.resize(split ? 2 * inputs_ : inputs_);
  point.head(inputs_) = points.row(row);
  if (!split) {
    for (const Index input : rows_.log) point[input] = std::log(point[input]);
    return;
  }
  for (Index input = 0; input < inputs_; ++input) {
    DoubleDouble x = widened(point[input]) + widened(low != nullptr ? (*low)(row, input) : 0.0);
    if (std::ranges::binary_search(rows_.log, input)) x = logarithm(x);
    point[input] = x.hi;
    point[inputs_ + input] = x.lo;
  }
}

void Dataset::admit(const MatrixView& points, const Matrix* low, Index row, Vector& placed,
                    RowError::Table table) const {
  const auto refuse = [&](const std::string& cause) { throw RowError(table, row, cause); };
  for (Index input = 0; input < inputs_; ++input) {
    const double x = points(row, input);
    if (!(std::abs(x) <= kLargest)) {
      refuse(fmt::format("the input {} is not a number from -1e60 to 1e60", x));
    }
    if (low != nullptr && std::abs((*low)(row, input)) > 0x1p-40 * std::abs(x)) {
      refuse(fmt::format("{} is too large to be the low part of {}", (*low)(row, input), x));
    }
  }
  for (const Index input : rows_.log) {
    if (points(row, input) >= 1 / kLargest) continue;
    refuse(fmt::format("the input {} must be positive, and at least 1e-60, to take its logarithm",
                       points(row, input)));
  }
  place(points, low, row, placed);
  const std::string fault = domain_fault(*kernel_, point(placed));
  if (!fault.empty()) refuse(fault);
}

double Dataset::displacement(const Vector& placed, bool derivative) const {
  constexpr double kInputError = 0x1p-100;  // a given low part's, and then a logarithm's
  if (placed.size() == inputs_) return 0;
  double step = 0;
  for (Index input = 0; input < inputs_; ++input) {
    const bool log = std::ranges::binary_search(rows_.log, input);
    if (!log && placed[inputs_ + input] == 0) continue;
    step += kInputError * (std::abs(placed[input]) + (log ? 1 : 0)) *
            kernel_rate(*kernel_, point(placed), input);
  }
  return kernel_->differentiable && !derivative ? step : 3 * std::sqrt(step) + step;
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
  if (point.size() > inputs_ && !points_.low_parts()) {
    return point.tail(inputs_).isZero(0) ? find(point.head(inputs_)) : std::nullopt;
  }
  const Index sample = table_[slot_of(point, [this](Index i) { return points_[i]; })];
  return sample < 0 ? std::nullopt : std::optional(sample);
}

void Dataset::merge(const Matrix& points) {
  const Index n = points.rows();
  const bool mergeable = rows_.covariance.size() == 0;  // correlated repeats stay apart
  const MatrixView view(points.data(), n, inputs_, AnyStride(n, 1));
  const Matrix* low = has_points_ && !rows_.x_low.isZero(0) ? &rows_.x_low : nullptr;
  Matrix distinct;
  table_.assign(std::bit_ceil(static_cast<std::size_t>(4 * n)), -1);
  sample_of_.resize(n);
  Vector point;
  for (Index i = 0; i < n; ++i) {
    admit(view, low, i, point, kSamples);
    if (i == 0) distinct.resize(n, point.size());
    displacement_ = std::max(displacement_, displacement(point));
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
  points_ = PointSet(distinct, distinct.cols() > inputs_);
  check_exact_repeats();
}

void Dataset::check_exact_repeats() const {
  if (coarsening_.least_sigma == 0) return;
  Vector exact = Vector::Constant(size(), NAN);
  for (Index row = 0; row < rows_.y.size(); ++row) {
    if (sigma(row) != 0) continue;
    const double earlier = std::exchange(exact[sample_of_[row]], rows_.y[row]);
    if (std::isnan(earlier) || earlier == rows_.y[row]) continue;
    throw RowError(kSamples, row,
                   fmt::format("its scale of 0 makes {} exact, but so is {} at the same point",
                               rows_.y[row], earlier));
  }
}

// In double, a kernel that is not stationary sees its points without their low parts.
double Dataset::ulps_at(const Vector& placed) const {
  const double factor = placed.size() > inputs_ && !kernel_->stationary ? 4 : 1;
  return std::max({factor * kernel_ulps(*kernel_, point(placed)), kLeastUlps, coarsening_.least_ulps});
}

double Dataset::scale_at(const Vector& placed, RowError::Table table, Index row) const {
  const auto value = kernel_diagonal<double>(*kernel_, point(placed));
  if (value < 0) {
    throw RowError(table, row,
                   fmt::format("K(x, x) is {}, so the kernel is not positive semidefinite", value));
  }
  if (!(value <= kLargest) || (kernel_->precise && value < 1 / kLargest)) {
    throw RowError(table, row,
                   fmt::format("K(x, x) is {}, outside the range from 1e-60 to 1e60", value));
  }
  return std::sqrt(ulps_at(placed) * std::max(value, 1e-120));
}

// Under l2, repeats become their weighted mean, and their scatter comes off epsilon². Returns each
// mean's weight. The sums are in double-double, since a million equal terms can round the same way.
Vector Dataset::average_repeats() {
  const Index n = size(), rows = rows_.y.size();
  const auto weight = [&](Index row) {
    if (rows_.sigma.size() == 0) return widened(1.0);
    const DoubleDouble sigma = widened(whitening_sigma(row));
    return widened(1.0) / (sigma * sigma);
  };
  // Each value is taken relative to its sample's heaviest, so that equal repeats leave no scatter.
  std::vector<std::int32_t> origin = first_row_;
  for (Index row = 0; row < rows; ++row) {
    std::int32_t& heaviest = origin[sample_of_[row]];
    if (sigma(row) < sigma(heaviest)) heaviest = static_cast<std::int32_t>(row);
  }
  const auto relative = [&](Index row) {
    return widened(rows_.y[row]) - widened(rows_.y[origin[sample_of_[row]]]);
  };
  std::vector<DoubleDouble> precision(n), shift(n);
  for (Index row = 0; row < rows; ++row) {
    const Index i = sample_of_[row];
    precision[i] = precision[i] + weight(row);
    shift[i] = mul_add(weight(row), relative(row), shift[i]);
  }
  Vector weights(n);
  for (Index i = 0; i < n; ++i) {
    shift[i] = shift[i] / precision[i];
    weights[i] = lead(sqrt(precision[i]));
    means_[i] = lead(widened(rows_.y[origin[i]]) - widened(rows_.offset) + shift[i]);
  }
  scatter_ = {};
  for (Index row = 0; row < rows; ++row) {
    const DoubleDouble residual = relative(row) - shift[sample_of_[row]];
    scatter_ = mul_add(weight(row) * residual, residual, scatter_);
  }
  scatter_error_ = 16 * static_cast<double>(rows) * kRoundoff<DoubleDouble> * scatter_.hi;
  return weights;
}

void Dataset::summarise() {
  const Index n = size();
  means_ = Vector::NullaryExpr(n, [&](Index i) { return rows_.y[first_row_[i]] - rows_.offset; });
  Vector weights =
      n < rows_.y.size()
          ? average_repeats()
          : Vector(Vector::NullaryExpr(n, [&](Index i) { return 1 / whitening_sigma(i); }));
  whitening_ =
      rows_.covariance.size() == 0 ? Whitening(std::move(weights)) : Whitening(rows_.covariance, n);
  values_ = means_;
  whitening_.apply(values_);
  value_error_ =
      (4 * kUnit + whitening_.product_error()) * whitening_.norm(means_.cwiseAbs()) +
      kUnit * std::sqrt(scatter_.hi);

  if (kernel_->stationary) {
    scales_.setConstant(n, scale_at(points_[0], kSamples, 0));
    stationary_diagonal_ = kernel_diagonal<DoubleDouble>(*kernel_, point(points_[0]));
  } else {
    scales_.resize(n);
    for (Index i = 0; i < n; ++i) scales_[i] = scale_at(points_[i], kSamples, first_row_[i]);
  }
  spread_ = whitening_.norm(scales_);
}

}  // namespace hypercircle
