// The matrix W for which the l2 noise norm of a residual r is |W·r|.
#pragma once

#include "core/linalg/dense.h"
#include "core/numeric/precision.h"

namespace hypercircle {

// Averages a with its transpose. Throws InputError unless it is finite, n × n and symmetric to
// within its accuracy.
void symmetrise(Matrix& a, Index n, const char* name, double ulps = 0);

class Whitening {
 public:
  Whitening() = default;
  explicit Whitening(Vector weights);
  // Throws InputError unless the covariance is positive definite and n × n.
  Whitening(Matrix covariance, Index n);

  [[nodiscard]] bool diagonal() const { return matrix_.size() == 0; }
  // W's diagonal, if it is diagonal.
  [[nodiscard]] const Vector& weights() const { return weights_; }
  // The relative error of |W·r| as a measure of the noise.
  [[nodiscard]] double error() const { return error_; }

  // The error of apply(), as a share of |W|·|rows|.
  [[nodiscard]] double product_error() const {
    return static_cast<double>(diagonal() ? 2 : matrix_.rows() + 1) * kUnit;
  }

  // rows = W·rows
  void apply(Block rows) const;
  [[nodiscard]] Vector transposed_times(const Vector& x) const;
  // The largest |W·e| over all e with |e_i| ≤ sizes[i], or a bound on it.
  [[nodiscard]] double norm(const Vector& sizes) const;

 private:
  Vector weights_;
  bool identity_ = false;
  Matrix matrix_;
  double error_ = 0;
};

}  // namespace hypercircle
