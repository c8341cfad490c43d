// The linear functionals of f to bound.
#pragma once

#include <memory>
#include <optional>

#include "hypercircle/types.h"

namespace hypercircle {

class Queries {
 public:
  // The value at each row.
  Queries(Matrix points);  // NOLINT(google-explicit-constructor): points are the usual queries
  template <class Expression>
  Queries(const Eigen::MatrixBase<Expression>& points)  // NOLINT(google-explicit-constructor)
      : Queries(Matrix(points)) {}
  // The same without a copy. The points must outlive the queries.
  [[nodiscard]] static Queries view(const MatrixView& points);
  // For a Gram matrix: row j of k holds query j's inner products with the measurements, and k00[j]
  // its inner product with itself. `ulps` is their accuracy, as for a Gram.
  [[nodiscard]] static Queries sections(Matrix k, Vector k00, double ulps = 8);

  // What Samples::x_low is to Samples::x. An empty matrix changes nothing.
  [[nodiscard]] Queries with_low_parts(Matrix low) const;
  // The partial derivative in one input at each point.
  [[nodiscard]] Queries derivative(Index input) const;
  // One query: the weighted sum of the values at these points.
  [[nodiscard]] Queries weighted(Vector weights) const;
  // New readings at these points, under linf or normal noise. They need scales if the samples have
  // scales or a covariance: one for all, or one each.
  [[nodiscard]] Queries readings(Vector scales = {}) const;

  // The number of intervals.
  [[nodiscard]] Index size() const { return weights_ ? 1 : rows().rows(); }

  [[nodiscard]] const MatrixView& rows() const { return *rows_; }
  // Null if there are none.
  [[nodiscard]] const Matrix* low_parts() const { return low_.get(); }
  [[nodiscard]] double ulps() const { return ulps_; }
  [[nodiscard]] const std::optional<Vector>& k00() const { return k00_; }
  [[nodiscard]] std::optional<Index> derivative_input() const { return derivative_; }
  [[nodiscard]] const std::optional<Vector>& weights() const { return weights_; }
  [[nodiscard]] const std::optional<Vector>& reading_scales() const { return reading_scales_; }

 private:
  Queries() = default;

  std::shared_ptr<const Matrix> owned_;
  std::shared_ptr<const MatrixView> rows_;
  std::shared_ptr<const Matrix> low_;
  double ulps_ = 0;
  std::optional<Vector> k00_;
  std::optional<Index> derivative_;
  std::optional<Vector> weights_;
  std::optional<Vector> reading_scales_;
};

}  // namespace hypercircle
