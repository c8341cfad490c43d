// A trend's polynomials, in a basis that is orthonormal on the whitened samples.
#pragma once

#include <vector>

#include "core/design/whitening.h"
#include "core/kernels/point_set.h"
#include "core/numeric/aligned.h"
#include "core/numeric/scalar.h"
#include "hypercircle/basis.h"

namespace hypercircle {

inline Vector rounded(const std::vector<DoubleDouble>& values) {
  return Vector::NullaryExpr(std::ssize(values), [&](Index i) { return lead(values[i]); });
}

class TrendBasis {
 public:
  // A value in double-double is within this share of the norm of all terms' values there.
  static constexpr double kValueError = 1e-4 * kUnit;

  TrendBasis() = default;
  // Throws InputError unless the samples determine the trend.
  TrendBasis(Trend trend, const PointSet& points, const Whitening& whitening);

  [[nodiscard]] Index size() const { return std::ssize(terms_); }
  // Each term's value at a point, or its derivative in one input.
  void at(Point x, std::optional<Index> derivative, DoubleDouble* out) const;
  // A term's values at the samples, padded.
  template <class T>
  [[nodiscard]] const T* column(Index term) const {
    if constexpr (std::is_same_v<T, double>) {
      return &columns_(0, term);
    } else {
      return precise_[term].data();
    }
  }
  // The values there of the trend with these coefficients.
  [[nodiscard]] Vector at_samples(const Vector& coefficients) const {
    return columns_.topRows(whitened_.rows()) * coefficients;
  }
  // Those columns, whitened: Φ.
  [[nodiscard]] const Matrix& whitened() const { return whitened_; }
  // Bounds both ‖ΦᵀΦ − I‖ and the norm of Φ's rounding.
  [[nodiscard]] double error() const { return error_; }

 private:
  using Triangle = std::vector<std::vector<DoubleDouble>>;  // by rows, up to the diagonal
  // A product of up to two inputs, each centred and scaled. −1 is none.
  struct Monomial {
    Index first = -1, second = -1;
  };

  void evaluate(const PointSet& points, const Whitening& whitening);
  [[nodiscard]] Triangle gram() const;
  bool orthonormalise();

  std::vector<Monomial> terms_;
  Vector centre_, inverse_radius_;
  Triangle transform_;  // from the monomials to the basis
  std::vector<Aligned<DoubleDouble>> precise_;
  Matrix columns_, whitened_;
  double error_ = 0;
};

}  // namespace hypercircle
