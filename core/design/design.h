// Where the samples are and how their noise is weighed, with repeated inputs merged. It never sees
// the readings.
#pragma once

#include <algorithm>
#include <compare>
#include <cstdint>
#include <optional>
#include <vector>

#include "core/design/trend.h"
#include "core/design/whitening.h"
#include "core/kernels/point_set.h"
#include "core/numeric/scalar.h"
#include "hypercircle/basis.h"
#include "hypercircle/errors.h"

namespace hypercircle {

// Ways to treat the samples as less accurate than they are. Each can only widen an interval.
struct Coarsening {
  double least_sigma = 0;  // whitening raises each scale to this
  double least_ulps = 0;   // if not 0, kernel values are doubles with at least this error

  auto operator<=>(const Coarsening&) const = default;
};

// Whitening cannot take a scale of 0, or one far below the rest, and raises it to this share of a
// typical one. That costs V the square of the share, and the factorisation 2^-53 over it.
inline constexpr double kLeastSigmaShare = 3e-6;

// Throws InputError unless these can be the low parts of a matrix of this shape.
void check_low_parts(Index rows, Index cols, const Matrix& low);

// The parts of Samples that say where and how well the readings were taken.
struct Layout {
  Index rows;
  const Matrix& x;
  const Matrix& x_low;
  const std::vector<Index>& log;  // ascending
  const Vector& sigma;
  const Matrix& covariance;
  Trend trend;
};

// Without qualification, a sample is one of the distinct ones, and a row is one of the user's.
class Design {
 public:
  Design(const Layout& layout, const Kernel& kernel);
  Design(const Layout& layout, Gram gram);
  [[nodiscard]] Design coarsened(const Coarsening& coarsening) const;

  [[nodiscard]] Index rows() const { return std::ssize(sample_of_); }
  [[nodiscard]] bool takes_log(Index input) const {
    return std::ranges::binary_search(log_, input);
  }
  [[nodiscard]] const KernelNode& kernel() const { return *kernel_; }
  [[nodiscard]] const Coarsening& coarsening() const { return coarsening_; }
  // Whether kernel values can be had in double-double.
  [[nodiscard]] bool precise() const { return kernel_->precise && coarsening_.least_ulps == 0; }
  [[nodiscard]] bool has_points() const { return has_points_; }
  [[nodiscard]] Index size() const { return points_.size(); }
  [[nodiscard]] const PointSet& points() const { return points_; }
  [[nodiscard]] Index sample_of(Index row) const { return sample_of_[row]; }
  [[nodiscard]] Index first_row_of(Index sample) const { return first_row_[sample]; }
  // Empty if the rows have no scales.
  [[nodiscard]] const Vector& sigmas() const { return sigma_; }
  [[nodiscard]] double sigma(Index row) const { return sigma_.size() == 0 ? 1 : sigma_[row]; }
  [[nodiscard]] double whitening_sigma(Index row) const {
    return std::max(sigma(row), coarsening_.least_sigma);
  }
  // The reciprocal of its square.
  [[nodiscard]] DoubleDouble precision(Index row) const;
  // The sample at exactly this point.
  [[nodiscard]] std::optional<Index> find(const Vector& point) const;

  // Sets `point` to a row as the kernel sees it: after any logarithms, and with any low parts after
  // its inputs. `low` may be null.
  void place(const MatrixView& points, const Matrix* low, Index row, Vector& point) const;
  // The same, but throws RowError if the kernel cannot take the result.
  void admit(const MatrixView& points, const Matrix* low, Index row, Vector& placed,
             RowError::Table table) const;
  // How far a placed point's functional may be from that of the user's point, as a share of its
  // norm. It is 0 unless there are low parts, which are themselves rounded.
  [[nodiscard]] double displacement(const Vector& placed, bool derivative = false) const;
  // The largest of the samples'.
  [[nodiscard]] double displacement() const { return displacement_; }

  [[nodiscard]] const Whitening& whitening() const { return whitening_; }
  [[nodiscard]] const TrendBasis& trend() const { return trend_; }

  // A computed K(t_i, t_j) is within roundoff·scales[i]·scales[j] of the true value, and each
  // scale's square is at least kLeastUlps·K(t_i, t_i).
  static constexpr double kLeastUlps = 5;
  [[nodiscard]] const Vector& scales() const { return scales_; }
  // The whitened norm of the scales: no whitened error matrix is larger than roundoff·spread².
  [[nodiscard]] double spread() const { return spread_; }
  // The same for any placed point; throws RowError if K(x, x) is out of range.
  [[nodiscard]] double scale_at(const Vector& placed, RowError::Table table, Index row) const;
  [[nodiscard]] double ulps_at(const Vector& placed) const;

  // Sets out[j] to K(t_i, point j). See kernel_row.
  template <class T>
  void row(Index i, const PointsView& points, T* out) const {
    kernel_row(*kernel_, point(points_[i]), points, {}, out);
  }
  template <class T>
  [[nodiscard]] T diagonal(Index i) const {
    if (kernel_->stationary) return as<T>(stationary_diagonal_);
    return kernel_diagonal<T>(*kernel_, point(points_[i]));
  }
  [[nodiscard]] Point point(const Vector& placed) const { return as_point(placed, inputs_); }

 private:
  void check_scales(const Layout& layout);
  void merge(const Matrix& points, const Matrix& low, bool correlated);
  void weigh(const Matrix& covariance);
  void measure();
  [[nodiscard]] std::size_t slot_of(const Vector& point, const auto& sample_at) const;

  std::vector<Index> log_;
  Vector sigma_;
  std::shared_ptr<const KernelNode> kernel_;
  Coarsening coarsening_;
  bool has_points_ = true;
  Index inputs_ = 1;
  PointSet points_;
  std::vector<std::int32_t> table_;  // open addressing: a sample, or −1
  std::vector<std::int32_t> sample_of_;
  std::vector<std::int32_t> first_row_;
  Whitening whitening_;
  Trend degree_;
  TrendBasis trend_;
  Vector scales_;
  double spread_ = 0;
  double displacement_ = 0;
  DoubleDouble stationary_diagonal_{};
};

// Errors at these samples, of Euclidean norm e, are interpolated by a function whose norm is at
// most e times this. Infinite if their Gram matrix may be singular.
double interpolation_stiffness(const Design& design, const std::vector<Index>& samples);

// The median of the scales that lie strictly between these; 0 if none does.
double typical_sigma(const Vector& sigma, double above, double below);

}  // namespace hypercircle
