// The samples once they are checked, and their repeated inputs merged.
#pragma once

#include <compare>
#include <cstdint>
#include <optional>
#include <vector>

#include "core/numeric/scalar.h"
#include "core/samples/point_set.h"
#include "core/samples/whitening.h"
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

// Without qualification, a sample is one of the distinct ones, and a row is one of the user's.
class Dataset {
 public:
  Dataset(Samples samples, const Kernel& kernel);
  Dataset(Samples samples, Gram gram);
  [[nodiscard]] Dataset coarsened(const Coarsening& coarsening) const;

  [[nodiscard]] const Samples& rows() const { return rows_; }
  [[nodiscard]] const KernelNode& kernel() const { return *kernel_; }
  [[nodiscard]] const Coarsening& coarsening() const { return coarsening_; }
  // Whether kernel values can be had in double-double.
  [[nodiscard]] bool precise() const { return kernel_->precise && coarsening_.least_ulps == 0; }
  [[nodiscard]] bool has_points() const { return has_points_; }
  [[nodiscard]] Index size() const { return points_.size(); }
  [[nodiscard]] const PointSet& points() const { return points_; }
  [[nodiscard]] Index sample_of(Index row) const { return sample_of_[row]; }
  [[nodiscard]] Index first_row_of(Index sample) const { return first_row_[sample]; }
  [[nodiscard]] double sigma(Index row) const {
    return rows_.sigma.size() == 0 ? 1 : rows_.sigma[row];
  }
  [[nodiscard]] double whitening_sigma(Index row) const {
    return std::max(sigma(row), coarsening_.least_sigma);
  }
  // The sample at exactly this point.
  [[nodiscard]] std::optional<Index> find(const Vector& point) const;

  // Sets `point` to a row as the kernel sees it: after any logarithms, and with any low parts after
  // its inputs. `low` may be null.
  void place(const MatrixView& points, const Matrix* low, Index row, Vector& point) const;
  // The same, but throws RowError if the kernel cannot take the result.
  void admit(const MatrixView& points, const Matrix* low, Index row, Vector& point,
             RowError::Table table) const;
  // How far a placed point's functional may be from that of the user's point, as a share of its
  // norm. It is 0 unless there are low parts, which are themselves rounded.
  [[nodiscard]] double displacement(const Vector& point, bool derivative = false) const;
  // The largest of the samples'.
  [[nodiscard]] double displacement() const { return displacement_; }

  // The whitened means, less the offset, and a bound on the norm of their rounding errors.
  [[nodiscard]] const Vector& values() const { return values_; }
  [[nodiscard]] double value_error() const { return value_error_; }
  [[nodiscard]] double mean(Index sample) const { return means_[sample]; }
  // The squared l2 misfit that the repeats alone cause, and a bound on its error.
  [[nodiscard]] DoubleDouble scatter() const { return scatter_; }
  [[nodiscard]] double scatter_error() const { return scatter_error_; }
  [[nodiscard]] const Whitening& whitening() const { return whitening_; }

  // A computed K(t_i, t_j) is within roundoff·scales[i]·scales[j] of the true value, and each
  // scale's square is at least kLeastUlps·K(t_i, t_i).
  static constexpr double kLeastUlps = 5;
  [[nodiscard]] const Vector& scales() const { return scales_; }
  // The whitened norm of the scales: no whitened error matrix is larger than roundoff·spread².
  [[nodiscard]] double spread() const { return spread_; }
  // The same for any placed point; throws RowError if K(x, x) is out of range.
  [[nodiscard]] double scale_at(const Vector& point, RowError::Table table, Index row) const;
  [[nodiscard]] double ulps_at(const Vector& point) const;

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
  void check_rows();
  void merge(const Matrix& points);
  void check_exact_repeats() const;
  [[nodiscard]] Vector average_repeats();
  void summarise();
  [[nodiscard]] std::size_t slot_of(const Vector& point, const auto& sample_at) const;

  Samples rows_;
  std::shared_ptr<const KernelNode> kernel_;
  Coarsening coarsening_;
  bool has_points_ = true;
  Index inputs_ = 1;
  PointSet points_;
  std::vector<std::int32_t> table_;  // open addressing: a sample, or −1
  std::vector<std::int32_t> sample_of_;
  std::vector<std::int32_t> first_row_;
  Whitening whitening_;
  Vector means_;
  Vector values_;
  double value_error_ = 0;
  DoubleDouble scatter_{};
  double scatter_error_ = 0;
  Vector scales_;
  double spread_ = 0;
  double displacement_ = 0;
  DoubleDouble stationary_diagonal_{};
};

// The median of the scales that lie strictly between these; 0 if none does.
double typical_sigma(const Vector& sigma, double above, double below);

}  // namespace hypercircle
