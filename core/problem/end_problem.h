// What every DualProblem shares: V and its derivatives from the cone form, and the certificate.
#pragma once

#include <optional>

#include "core/basis/kernel_sum.h"
#include "hypercircle/dual_problem.h"
#include "hypercircle/solver.h"

namespace hypercircle {

struct Request {
  double tolerance;
  Coordinates coordinates;
  bool for_witnesses = false;
  // For a weighted sum, delta·Σ|w|·sqrt(K(q,q)): its terms' size, however much they cancel.
  double terms = 0;

  // The largest gap that is ok, where `size` is delta·sqrt(k00).
  [[nodiscard]] double tolerated(double width, double size) const {
    return tolerance * width + 1e-13 * std::max(size, terms);
  }
};

// The upper end for the data d, or for −d, which is minus the lower end.
class EndProblem : public DualProblem, public ExactSearch {
 public:
  // What the core's own search has found, before any solver runs.
  struct Facts {
    double size = 0;            // delta·sqrt(k00), which is V(0)
    double reachable = 0;       // about the smallest V that can be certified
    double inner = -kInfinity;  // a function that certainly fits reaches this
  };

  // Sets the tolerance of both ends. True if both can meet it in their present precision.
  static bool pair(EndProblem& lower, EndProblem& upper, const Request& request);

  // With exact data, a query at a sample has this value and there is nothing to solve.
  void know(double value, bool feasible) {
    known_ = facts_.reachable = value + kUnit * 2 * std::abs(value);
    if (feasible) facts_.inner = value - kUnit * 2 * std::abs(value);
  }

  // A bound below every function in the ball proves that none fits.
  [[nodiscard]] bool refuted_by(const Certificate& found) const {
    return found.bound < -facts_.size;
  }
  [[nodiscard]] const Facts& facts() const { return facts_; }
  [[nodiscard]] int evaluations() const { return evaluations_; }
  void count_evaluations(int count) { evaluations_ += count; }
  // The function behind facts().inner; nothing if that is −∞.
  [[nodiscard]] virtual std::optional<Expansion> witness(const Functionals& queries,
                                                         Index query) = 0;

  [[nodiscard]] double scale() const final { return scale_; }
  [[nodiscard]] double allowed_gap() const final { return allowed_gap_; }
  [[nodiscard]] Vector scaling(const Vector& c, double smoothing) final;
  double evaluate(const Vector& c, double smoothing, Vector* gradient) final;
  bool newton_step(const Vector& c, double smoothing, Vector& step) final;
  Certificate certify(const Vector& c) final;
  ExactSearch& exact_search() final { return *this; }

 protected:
  // An upper bound on the true V(c), for a finite c of the right size.
  virtual double outer(const Vector& c) = 0;
  void reset(const Facts& facts) {
    facts_ = facts;
    known_ = kInfinity;
    evaluations_ = 0;
  }

 private:
  // Sets residual_ to a − Bc, and returns the smoothed first term of V.
  double ball_term(const ConeForm& form, const Vector& c, double smoothing);

  Facts facts_;
  double known_ = kInfinity;

  double scale_ = 0;
  double allowed_gap_ = 0;
  int evaluations_ = 0;
  Vector residual_;
  Vector gradient_;
  Curvature curvature_;
};

// Throws: a bound lies below a value that some function reaches.
[[noreturn]] void report_contradiction();

// V's last two terms from above: the noise term, and c·d whose terms have these magnitudes in all.
inline double rounded_up(double ball, double noise, double linear, double magnitudes, Index terms) {
  return ball + noise + linear + summation_error(terms) * (ball + noise + magnitudes);
}

// The share of a strictly feasible centre that a blend needs, to make up for an excess.
inline double blend_share(double excess, double slack) {
  if (excess <= 0) return 0;
  return slack > 0 && excess < kInfinity ? excess / (excess + slack) : 1;
}

}  // namespace hypercircle
