// V as a sum of norms and a linear term:
//   V(c) = delta·sqrt(p² + |a − Bc|²) + d·c + (epsilon·|c| for l2, or Σ radii_i·|c_i| for linf).
#pragma once

#include "hypercircle/cone_program.h"
#include "hypercircle/model.h"
#include "hypercircle/types.h"

namespace hypercircle {

// The matrix I + (ratio − 1)·v·vᵀ, where v is a unit vector or zero.
struct Stretch {
  Vector v;
  double ratio = 1;
};

// The shape of every Newton and interior-point system:
//   H = weight·Bᵀ·ball·B + diag(diagonal)·noise.
// Only l2 has a noise stretch, and its diagonal is constant.
struct Curvature {
  double weight = 0;
  Stretch ball;
  Vector diagonal;
  Stretch noise;
};

class ConeForm {
 public:
  virtual ~ConeForm() = default;

  virtual void apply(const Vector& c, Vector& product) const = 0;             // B·c
  virtual void apply_transposed(const Vector& y, Vector& product) const = 0;  // Bᵀ·y
  [[nodiscard]] virtual const Vector& squared_column_norms() const = 0;       // of B

  // Prepares solve(); false if H is singular.
  virtual bool factor(const Curvature& curvature) = 0;
  // Replaces x with H⁻¹·x.
  virtual void solve(Vector& x) const = 0;

  // The program for V(origin + steps∘x) as a function of x.
  [[nodiscard]] ConeProgram program(const Vector& origin, const Vector& steps) const;

  Noise noise = Noise::l2;
  double delta = 0;
  double p = 0;
  Vector a;
  Vector d;
  double epsilon = 0;
  Vector radii;
};

}  // namespace hypercircle
