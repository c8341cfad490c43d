// One end of one interval, and the record of what has been proven of it.
#pragma once

#include <optional>

#include "core/certify/spectral.h"
#include "core/problem/forms.h"
#include "hypercircle/dual_problem.h"

namespace hypercircle {

class PosedBatch;

// Bounds on V's minimum: the upper end for the readings, or for their negatives.
struct Record {
  double size = 0;            // V at the trivial c: without a trend, delta·sqrt(k00)
  double ceiling = 0;         // the bound that needs no solver
  double bound = 0;           // the lowest that the solver has proposed
  double reachable = 0;       // the lowest that the referee has
  double inner = -kInfinity;  // a function that certainly fits reaches this
  Estimate estimate{};        // of a blind problem, at the c behind `bound`
  bool witnessed = false;
  Claim claim = Claim::failed;
  int evaluations = 0;
  int rounds = 0;

  // No function in the ball is below −size, whether or not one fits.
  [[nodiscard]] double gap(double at) const { return std::abs(at - std::max(inner, -size)); }
};

// Throws: a bound lies below a value that some function reaches.
[[noreturn]] void report_contradiction();

class EndProblem : public DualProblem {
 public:
  // `sign` is 1 for the upper end, and −1 for the lower.
  EndProblem(PosedBatch& batch, Index query, double sign)
      : batch_(batch), query_(query), sign_(sign) {}

  [[nodiscard]] const Record& record() const { return record_; }
  // The function behind the record's inner value, if the request keeps witnesses and one fits.
  [[nodiscard]] virtual std::optional<Expansion> witness() const = 0;

  [[nodiscard]] double tolerance() const final;
  [[nodiscard]] double scale() const final;
  [[nodiscard]] double allowed_gap() const final;
  [[nodiscard]] bool assisted() const final;
  [[nodiscard]] Vector start() final;
  [[nodiscard]] Matrix scaling_factor(const Vector& c, double smoothing) final;
  [[nodiscard]] Vector scaling(const Vector& c, double smoothing) final;
  double evaluate(const Vector& c, double smoothing, Vector* gradient) final;
  bool newton_step(const Vector& c, double smoothing, Vector& step) final;
  SpectrumForm& cone_form() override = 0;
  Certificate certify(const Vector& c) final;
  void propose(const Vector& c) final;
  void report(Claim claim, int evaluations) final;
  [[nodiscard]] bool wanted() const final;
  void begin(Turn turn) final;

 protected:
  // An upper bound on the true V(c), for a c of the right size.
  virtual double outer(const Vector& c) = 0;
  // Told of each c that becomes the solver's best.
  virtual void chosen(const Vector& /*c*/) {}
  // Whether a proposal with this bound would.
  [[nodiscard]] bool improves(double bound) const;
  void keep_estimate(const Estimate& estimate) { record_.estimate = estimate; }
  // Starts on a new query, with the value there of a centre that fits.
  void reset(double size, double centre_value);
  // Its value is known without solving, to within this error.
  void know(double value, double error, bool feasible);
  // Keeps a certified bound, and a certified value if a witness was offered.
  Certificate accept(double bound, std::optional<double> inner);

  [[nodiscard]] PosedBatch& batch() const { return batch_; }
  [[nodiscard]] Index query() const { return query_; }
  [[nodiscard]] double sign() const { return sign_; }
  [[nodiscard]] int& evaluations() { return record_.evaluations; }

 private:
  // The form, once c is known to suit it.
  SpectrumForm& form_for(const Vector& c);
  void trace(const Vector& c);
  void trace(double bound);
  void keep(double bound);
  [[nodiscard]] Certificate judge(double bound) const;

  PosedBatch& batch_;
  Index query_;
  double sign_;
  Record record_;
  Turn turn_ = Turn::solver;
  bool has_rounds_ = false;
  mutable double started_ = 0;  // on the solver's clock
  double traced_ = 0;           // the lowest bound so far
};

}  // namespace hypercircle
