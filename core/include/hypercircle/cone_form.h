// V as a sum of norms and a linear term:
//   V(c) = delta·sqrt(p² + |a − Bc|²) + d·c + Σ |radii∘c| over each cone of the noise.
#pragma once

#include <functional>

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
// Only a joint noise cone has a stretch, and its diagonal is constant.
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

  // The program for V(origin + steps∘x)/unit as a function of x. Its norms are in that unit too.
  [[nodiscard]] ConeProgram program(const Vector& origin, const Vector& steps,
                                    double unit = 1) const;
  // The same for V(origin + Σ x_j·direction(j))/unit.
  [[nodiscard]] ConeProgram program(const Vector& origin,
                                    const std::function<Vector(Index)>& direction,
                                    double unit) const;

  // The noise has one joint cone, whose radii are all epsilon, or else a cone for each variable.
  [[nodiscard]] bool joint() const { return noise_cones == 1; }
  // The number of norms in V.
  [[nodiscard]] double norms() const { return 1 + static_cast<double>(noise_cones); }

  Noise noise = Noise::l2;
  double delta = 0;
  double p = 0;
  Vector a;
  Vector d;
  double epsilon = 0;
  Vector radii;
  Index noise_cones = 1;
};

}  // namespace hypercircle
