// One end of one interval: the minimum over c of the convex function V.
#pragma once

#include "hypercircle/cone_form.h"
#include "hypercircle/types.h"

namespace hypercircle {

struct Certificate {
  double bound = 0;  // V at c, or at 0 if that is smaller, with rounding added
  double gap = 0;    // how far above the true end the bound can be
  bool ok = false;   // the gap is within the tolerance
};

// What a specialised solver asks a problem for: the exact search that its noise model allows. It
// runs along a curve with one parameter for l2 noise, and over small supports for linf noise.
class ExactSearch {
 public:
  virtual ~ExactSearch() = default;
  virtual void minimise(Vector& c) = 0;
};

// All that a general solver sees. `smoothing` is in the units of V: each norm |·| in V becomes
// sqrt(|·|² + smoothing²), and 0 gives V itself.
class DualProblem {
 public:
  virtual ~DualProblem() = default;

  [[nodiscard]] virtual Index dimension() const = 0;
  // Half of the interval's width, roughly: the natural unit of V.
  [[nodiscard]] virtual double scale() const = 0;
  // The largest gap that certify() calls ok.
  [[nodiscard]] virtual double allowed_gap() const = 0;
  // The weights of a ridge fit.
  [[nodiscard]] virtual Vector start() = 0;
  // The diagonal part of the Hessian at c, which is positive.
  [[nodiscard]] virtual Vector scaling(const Vector& c, double smoothing) = 0;

  // V at c, and its gradient unless that is null.
  virtual double evaluate(const Vector& c, double smoothing, Vector* gradient) = 0;
  // The full Newton step from c; false if the Hessian is singular.
  virtual bool newton_step(const Vector& c, double smoothing, Vector& step) = 0;
  // V as data, with the linear algebra that an interior-point method needs.
  virtual ConeForm& cone_form() = 0;

  // Valid for any c whatever. Throws Interrupted once the call's stop token is triggered.
  virtual Certificate certify(const Vector& c) = 0;

  // For specialised solvers. A general solver that called it would be compared unfairly.
  virtual ExactSearch& exact_search() = 0;
};

}  // namespace hypercircle
