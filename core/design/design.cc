#include "core/design/design.h"

#include <fmt/format.h>

#include <bit>

#include "core/linalg/eigen.h"
#include "core/numeric/logarithm.h"

namespace hypercircle {
namespace {

constexpr Index kMostRows = 1'000'000'000;
constexpr double kLargestSigma = 1e30;
constexpr auto kSamples = RowError::Table::samples;

// A Gram matrix is a kernel whose points are the row numbers.
Kernel tabulated(Gram gram) {
  return custom_row_kernel(
      [gram = std::make_shared<const Matrix>(std::move(gram.matrix))](
          std::span<const double> x, const MatrixView& points, std::span<double> out) {
        for (Index i = 0; i < points.rows(); ++i)
          out[i] = (*gram)(static_cast<Index>(points(i, 0)), static_cast<Index>(x[0]));
      },
      gram.ulps);
}

}  // namespace

void check_low_parts(Index rows, Index cols, const Matrix& low) {
  if (low.rows() != rows || low.cols() != cols) {
    throw InputError(fmt::format("the points are {} by {}, but their low parts {} by {}", rows,
                                 cols, low.rows(), low.cols()));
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

double interpolation_stiffness(const Design& design, const std::vector<Index>& samples) {
  constexpr Index kMostSamples = 2048;  // whose spectrum takes about a second
  const Index count = std::ssize(samples);
  if (count == 0) return 0;
  if (count > kMostSamples) return kInfinity;
  const PointSet points = design.points().rows(samples);
  Matrix gram(padded(count), count);
  for (Index j = 0; j < count; ++j) design.row(samples[j], points.view(), gram.col(j).data());
  const Eigensystem system = symmetric_eigen(gram.topRows(count));
  const double lowest =
      system.values[0] - system.residual -
      (kUnit + 2 * design.displacement()) * design.scales()(samples).squaredNorm();
  return lowest > 0 ? 1 / std::sqrt(lowest) : kInfinity;
}

Design::Design(const Layout& layout, const Kernel& kernel)
    : log_(layout.log),
      sigma_(layout.sigma),
      kernel_(kernel.root()),
      inputs_(layout.x.cols()),
      degree_(layout.trend) {
  check_scales(layout);
  if (layout.x.rows() != layout.rows) {
    throw InputError(
        fmt::format("there are {} points but {} values", layout.x.rows(), layout.rows));
  }
  check_inputs(*kernel_, inputs_);
  if (layout.x_low.size() != 0) check_low_parts(layout.rows, inputs_, layout.x_low);
  for (const Index input : log_) {
    if (input < 0 || input >= inputs_) {
      throw InputError(fmt::format("log names input {}, of {}", input, inputs_));
    }
  }
  merge(layout.x, layout.x_low, layout.covariance.size() != 0);
  weigh(layout.covariance);
  measure();
}

Design::Design(const Layout& layout, Gram gram)
    : sigma_(layout.sigma), has_points_(false), degree_(layout.trend) {
  check_scales(layout);
  if (!layout.log.empty()) throw InputError("a Gram matrix has no inputs to take logarithms of");
  if (degree_ > Trend::constant)
    throw InputError("a Gram matrix has no inputs, so its only trend is a constant");
  check_ulps(gram.ulps);
  symmetrise(gram.matrix, layout.rows, "Gram matrix", gram.ulps);
  kernel_ = tabulated(std::move(gram)).root();
  merge(Vector::NullaryExpr(layout.rows, [](Index i) { return static_cast<double>(i); }), {},
        false);
  weigh(layout.covariance);
  measure();
}

Design Design::coarsened(const Coarsening& coarsening) const {
  Design copy = *this;
  copy.coarsening_ = coarsening;
  if (whitening_.diagonal()) copy.weigh({});
  copy.measure();
  return copy;
}

void Design::check_scales(const Layout& layout) {
  const Index n = layout.rows;
  if (n == 0) throw InputError("there are no samples");
  if (n > kMostRows) throw InputError(fmt::format("there may be at most {} samples", kMostRows));
  if (sigma_.size() != 0 && layout.covariance.size() != 0) {
    throw InputError("give scales or a covariance, not both");
  }
  if (sigma_.size() != 0 && sigma_.size() != n) {
    throw InputError(fmt::format("there are {} values but {} scales", n, sigma_.size()));
  }
  for (Index i = 0; i < sigma_.size(); ++i) {
    if (sigma_[i] == 0 || (sigma_[i] >= 1 / kLargestSigma && sigma_[i] <= kLargestSigma)) continue;
    throw RowError(kSamples, i,
                   fmt::format("the scale {} is not 0, or a number from 1e-30 to 1e30", sigma_[i]));
  }
  if ((sigma_.array() == 0).any()) {
    const double typical = typical_sigma(sigma_, 0, kInfinity);
    coarsening_.least_sigma = typical > 0 ? kLeastSigmaShare * typical : 1;
  }
}

void Design::place(const MatrixView& points, const Matrix* low, Index row, Vector& point) const {
  const bool split = kernel_->precise && (low != nullptr || !log_.empty() || points_.low_parts());
  point.resize(split ? 2 * inputs_ : inputs_);
  point.head(inputs_) = points.row(row);
  if (!split) {
    for (const Index input : log_) point[input] = std::log(point[input]);
    return;
  }
  for (Index input = 0; input < inputs_; ++input) {
    DoubleDouble x = widened(point[input]) + widened(low != nullptr ? (*low)(row, input) : 0.0);
    if (takes_log(input)) x = logarithm(x);
    point[input] = x.hi;
    point[inputs_ + input] = x.lo;
  }
}

void Design::admit(const MatrixView& points, const Matrix* low, Index row, Vector& placed,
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
  for (const Index input : log_) {
    if (points(row, input) >= 1 / kLargest) continue;
    refuse(fmt::format("the input {} must be positive, and at least 1e-60, to take its logarithm",
                       points(row, input)));
  }
  place(points, low, row, placed);
  const std::string fault = domain_fault(*kernel_, point(placed));
  if (!fault.empty()) refuse(fault);
}

double Design::displacement(const Vector& placed, bool derivative) const {
  constexpr double kInputError = 0x1p-100;  // a given low part's, and then a logarithm's
  if (placed.size() == inputs_) return 0;
  double step = 0;
  for (Index input = 0; input < inputs_; ++input) {
    const bool log = takes_log(input);
    if (!log && placed[inputs_ + input] == 0) continue;
    step += kInputError * (std::abs(placed[input]) + (log ? 1 : 0)) *
            kernel_rate(*kernel_, point(placed), input);
  }
  return kernel_->differentiable && !derivative ? step : 3 * std::sqrt(step) + step;
}

std::size_t Design::slot_of(const Vector& point, const auto& sample_at) const {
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

std::optional<Index> Design::find(const Vector& point) const {
  if (point.size() > inputs_ && !points_.low_parts()) {
    return point.tail(inputs_).isZero(0) ? find(point.head(inputs_)) : std::nullopt;
  }
  const Index sample = table_[slot_of(point, [this](Index i) { return points_[i]; })];
  return sample < 0 ? std::nullopt : std::optional(sample);
}

void Design::merge(const Matrix& points, const Matrix& low_parts, bool correlated) {
  const Index n = points.rows();
  const MatrixView view(points.data(), n, inputs_, AnyStride(n, 1));
  const Matrix* low = low_parts.isZero(0) ? nullptr : &low_parts;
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
    if (sample < 0 || correlated) {  // correlated repeats stay apart
      sample = static_cast<std::int32_t>(first_row_.size());
      distinct.row(sample) = point;
      first_row_.push_back(static_cast<std::int32_t>(i));
    }
    sample_of_[i] = sample;
  }
  distinct.conservativeResize(std::ssize(first_row_), Eigen::NoChange);
  points_ = PointSet(distinct, distinct.cols() > inputs_);
}

// In double, a kernel that is not stationary sees its points without their low parts.
double Design::ulps_at(const Vector& placed) const {
  const double factor = placed.size() > inputs_ && !kernel_->stationary ? 4 : 1;
  return std::max(
      {factor * kernel_ulps(*kernel_, point(placed)), kLeastUlps, coarsening_.least_ulps});
}

double Design::scale_at(const Vector& placed, RowError::Table table, Index row) const {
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

DoubleDouble Design::precision(Index row) const {
  if (sigma_.size() == 0) return widened(1.0);
  const DoubleDouble scale = widened(whitening_sigma(row));
  return widened(1.0) / (scale * scale);
}

// A sample's precision is the sum of its rows'.
void Design::weigh(const Matrix& covariance) {
  if (covariance.size() != 0) {
    whitening_ = Whitening(covariance, size());
  } else if (size() == rows()) {
    whitening_ =
        Whitening(Vector::NullaryExpr(size(), [&](Index i) { return 1 / whitening_sigma(i); }));
  } else {
    std::vector<DoubleDouble> sums(size());
    for (Index row = 0; row < rows(); ++row)
      sums[sample_of_[row]] = sums[sample_of_[row]] + precision(row);
    whitening_ =
        Whitening(Vector::NullaryExpr(size(), [&](Index i) { return lead(sqrt(sums[i])); }));
  }
}

void Design::measure() {
  trend_ = TrendBasis(degree_, points_, whitening_);
  const Index n = size();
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
