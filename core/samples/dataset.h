// The samples once they are checked, and their repeated inputs merged.
#pragma once

#include <cstdint>
#include <optional>
#include <vector>

#include "core/numeric/scalar.h"
#include "core/samples/point_set.h"
#include "core/samples/whitening.h"
#include "hypercircle/basis.h"
#include "hypercircle/errors.h"

namespace hypercircle {

// Without qualification, a sample is one of the distinct ones, and a row is one of the user's.
class Dataset {
 public:
  Dataset(Samples samples, const Kernel& kernel);
  Dataset(Samples samples, Gram gram);

  [[nodiscard]] const Samples& rows() const { return rows_; }
  [[nodiscard]] const KernelNode& kernel() const { return *kernel_; }
  [[nodiscard]] bool has_points() const { return has_points_; }
  [[nodiscard]] Index size() const { return points_.size(); }
  [[nodiscard]] const PointSet& points() const { return points_; }
  [[nodiscard]] Index sample_of(Index row) const { return sample_of_[row]; }
  [[nodiscard]] Index first_row_of(Index sample) const { return first_row_[sample]; }
  [[nodiscard]] double sigma(Index row) const {
    return rows_.sigma.size() == 0 ? 1 : rows_.sigma[row];
  }
  // The sample at exactly this point.
  [[nodiscard]] std::optional<Index> find(const Vector& point) const;

  // Takes the logarithms, and throws RowError if the kernel cannot take the result.
  void admit(Vector& point, RowError::Table table, Index row) const;
  void take_logarithms(Vector& point) const;

  // The whitened means, less the offset, and a bound on the norm of their rounding errors.
  [[nodiscard]] const Vector& values() const { return values_; }
  [[nodiscard]] double value_error() const { return value_error_; }
  [[nodiscard]] double mean(Index sample) const { return means_[sample]; }
  // The squared l2 misfit that the repeats alone cause.
  [[nodiscard]] long double scatter() const { return scatter_; }
  [[nodiscard]] const Whitening& whitening() const { return whitening_; }

  // A computed K(t_i, t_j) is within roundoff·scales[i]·scales[j] of the true value.
  [[nodiscard]] const Vector& scales() const { return scales_; }
  // The whitened norm of the scales: no whitened error matrix is larger than roundoff·spread².
  [[nodiscard]] double spread() const { return spread_; }
  // The same for any point; throws RowError if K(x, x) is out of range.
  [[nodiscard]] double scale_at(const Vector& point, RowError::Table table, Index row) const;

  // Sets out[j] to K(t_i, point j). See kernel_row.
  template <class T>
  void row(Index i, const PointsView& points, T* out) const {
    kernel_row(*kernel_, as_point(points_[i]), points, {}, out);
  }
  template <class T>
  [[nodiscard]] T diagonal(Index i) const {
    if (kernel_->stationary) return as<T>(stationary_diagonal_);
    return kernel_diagonal<T>(*kernel_, as_point(points_[i]));
  }

 private:
  void check_rows() const;
  void merge(const Matrix& points);
  void summarise();
  [[nodiscard]] std::size_t slot_of(const Vector& point, const auto& sample_at) const;

  Samples rows_;
  std::shared_ptr<const KernelNode> kernel_;
  bool has_points_ = true;
  PointSet points_;
  std::vector<std::int32_t> table_;  // open addressing: a sample, or −1
  std::vector<std::int32_t> sample_of_;
  std::vector<std::int32_t> first_row_;
  Whitening whitening_;
  Vector means_;
  Vector values_;
  double value_error_ = 0;
  long double scatter_ = 0;
  Vector scales_;
  double spread_ = 0;
  DoubleDouble stationary_diagonal_{};
};

}  // namespace hypercircle
