// One end of one interval: the minimum over c of the convex function V.
#pragma once

#include <cstdint>

#include "hypercircle/cone_form.h"
#include "hypercircle/structure.h"
#include "hypercircle/types.h"

namespace hypercircle {

// What a solver says of its own run. The core records it and does not rely on it.
enum class Claim : std::uint8_t { converged, stopped, failed };

enum class End : std::uint8_t { lower, upper };

// Whose turn it is, for the counts and the clock.
enum class Turn : std::uint8_t { assistant, round, solver };

// The lower end is posed as the upper end for the negated readings. `smoothing` is in the units of
// V: each norm |·| in V becomes sqrt(|·|² + smoothing²), and 0 gives V itself.
//
// A gap needs a witness: a function that fits. Where the solver has offered none, the first call
// that needs one has the referee, which is the default solver, find those of the whole batch.
class DualProblem {
 public:
  virtual ~DualProblem() = default;

  [[nodiscard]] virtual Index dimension() const = 0;
  // The gap to reach, as a share of the interval's width.
  [[nodiscard]] virtual double tolerance() const = 0;
  // Half of the interval's width, roughly: the natural unit of V. It needs the referee.
  [[nodiscard]] virtual double scale() const = 0;
  // The largest gap that certify() calls ok. It needs the referee.
  [[nodiscard]] virtual double allowed_gap() const = 0;
  // False under Assist::none. The start is then 0, the scaling 1 and the scale V(0), and
  // certificates say nothing of the gap, so the solver must stop by a test of its own.
  [[nodiscard]] virtual bool assisted() const { return true; }
  // The weights of a ridge fit.
  [[nodiscard]] virtual Vector start() = 0;
  // The diagonal part of the Hessian at c, which is positive.
  [[nodiscard]] virtual Vector scaling(const Vector& c, double smoothing) = 0;
  // Where that diagonal is a poor guide: an upper triangular R with RᵀR near the Hessian. Else
  // empty.
  [[nodiscard]] virtual Matrix scaling_factor(const Vector& /*c*/, double /*smoothing*/) {
    return {};
  }

  // V at c, and its gradient unless that is null.
  virtual double evaluate(const Vector& c, double smoothing, Vector* gradient) = 0;
  // The full Newton step from c; false if the Hessian is singular.
  virtual bool newton_step(const Vector& c, double smoothing, Vector& step) = 0;
  // V as data, with the linear algebra that an interior-point method needs. It is the solver's own
  // copy, and holds until the same end of another query is evaluated.
  virtual ConeForm& cone_form() = 0;

  // Exactly one of these is not null, and it is the same one throughout a batch. The kernel form is
  // in double-double where double could not reach the tolerance.
  virtual SpectralForm* spectral_form() { return nullptr; }
  virtual KernelForm<double>* kernel_form() { return nullptr; }
  virtual KernelForm<DoubleDouble>* precise_kernel_form() { return nullptr; }

  // What c would give. Valid for any c whatever. This and every proposal throw Interrupted once the
  // call's stop token is triggered.
  virtual Certificate certify(const Vector& c) = 0;
  // Makes c an answer. The lowest bound of all proposals counts, or V(0) if there are none.
  virtual void propose(const Vector& c) = 0;
  // Records the solver's own word, and any evaluations of its own that the core has not seen.
  virtual void report(Claim claim, int evaluations = 0) = 0;
  // False if work on it is of no use, because it will be posed again in more precision. Under
  // normal noise it is false for every lower end too, which is the upper end's problem again.
  [[nodiscard]] virtual bool wanted() const = 0;
  // For Minimizer: its own work is the core's, and each call of minimize() is a round.
  virtual void begin(Turn /*turn*/) {}
};

// The problems of some neighbouring queries, in order along a curve through them.
class Batch {
 public:
  virtual ~Batch() = default;

  // The number of queries.
  [[nodiscard]] virtual Index size() const = 0;
  [[nodiscard]] virtual DualProblem& problem(Index query, End end) = 0;
  // True if it goes on from the last batch that this solver was given: the next queries, with the
  // same structure. Otherwise a solver must start cold, so that threads do not change its results.
  [[nodiscard]] virtual bool continues() const = 0;
};

}  // namespace hypercircle
