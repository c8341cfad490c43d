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
  // its inner product with itself.
  [[nodiscard]] static Queries sections(Matrix k, Vector k00);

  // The partial derivative in one input at each point.
  [[nodiscard]] Queries derivative(Index input) const;
  // One query: the weighted sum of the values at these points.
  [[nodiscard]] Queries weighted(Vector weights) const;

  // The number of intervals.
  [[nodiscard]] Index size() const { return weights_ ? 1 : rows().rows(); }

  [[nodiscard]] const MatrixView& rows() const { return *rows_; }
  [[nodiscard]] const std::optional<Vector>& k00() const { return k00_; }
  [[nodiscard]] std::optional<Index> derivative_input() const { return derivative_; }
  [[nodiscard]] const std::optional<Vector>& weights() const { return weights_; }

 private:
  Queries() = default;

  std::shared_ptr<const Matrix> owned_;
  std::shared_ptr<const MatrixView> rows_;
  std::optional<Vector> k00_;
  std::optional<Index> derivative_;
  std::optional<Vector> weights_;
};

}  // namespace hypercircle
