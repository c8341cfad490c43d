// The assistant: the loop that gives every gradient solver its scaling, smoothing and restarts.
#include "hypercircle/minimizer.h"

#include "solvers/assistant/round.h"
#include "solvers/assistant/unassisted.h"
#include "solvers/warm_start.h"

namespace hypercircle {
namespace {

// The rules between rounds.
constexpr int kMostRounds = 60;
constexpr double kIdleShare = 0.9;  // a round that leaves more of the gap than this is idle
constexpr int kMostIdleRounds = 4;  // in a row
constexpr double kSlowShare = 0.5;  // one that leaves more than this earns the next more patience,
constexpr Index kPatienceGrowth = 4;  // since a quasi-Newton method learns a bad Hessian slowly
constexpr Index kMostPatience = 16;
constexpr double kSmoothingShare = 0.25;  // of the gap, that smoothing may add to V
constexpr double kSmoothingFall = 4;      // after two idle rounds
// A joint noise cone leaves V smooth at its minimum, unless delta·p is below this share of the
// scale.
constexpr double kKinkShare = 1e-3;

// The evaluations between reviews of progress. With a cone for each sample the Hessian changes
// fast, and a fresh scaling is worth more than a quasi-Newton method's memory.
Index window(const ConeForm& form, Index patience) {
  return patience * (form.joint() ? 20 + form.d.size() / 2 : 10);
}

// The minimiser is nearly linear in the smoothing, so the last two predict the next.
class SmoothingPath {
 public:
  // Moves the minimiser for one smoothing toward that for the next, if that is any better.
  void advance(DualProblem& problem, Vector& c, double smoothing, double next) {
    const bool predictable = last_smoothing_ > smoothing && smoothing > next;
    if (predictable) trial_ = c + (smoothing - next) / (last_smoothing_ - smoothing) * (c - last_);
    last_ = c;
    last_smoothing_ = smoothing;
    if (predictable && problem.evaluate(trial_, next, nullptr) < problem.evaluate(c, next, nullptr))
      c.swap(trial_);
  }

 private:
  double last_smoothing_ = 0;
  Vector last_, trial_;
};

Claim one_round(Minimizer& solver, DualProblem& problem, Objective& objective, Vector& x) {
  x.setZero(problem.dimension());
  problem.begin(Turn::round);
  const Claim claim = solver.minimize(objective, std::span(x.data(), x.size()));
  problem.begin(Turn::assistant);
  return claim;
}

Claim solve_unassisted(Minimizer& solver, DualProblem& problem, Vector& c) {
  Unassisted objective(problem);
  const Claim claim = one_round(solver, problem, objective, c);
  problem.propose(objective.lowest());
  return claim;
}

Claim solve_assisted(Minimizer& solver, DualProblem& problem, Vector& c) {
  Vector origin = c;
  BestPoint best{origin, problem.certify(origin)};
  const ConeForm& form = problem.cone_form();
  const double norms = form.norms();
  const auto smoothing_for = [&](double gap) { return kSmoothingShare * gap / norms; };
  const double least = smoothing_for(problem.allowed_gap());
  const bool smooth = form.joint() && form.delta * form.p > kKinkShare * problem.scale();
  double smoothing = smooth ? least : smoothing_for(best.certificate.gap);

  Claim claim = Claim::stopped;
  Vector x;
  SmoothingPath path;
  Index patience = 1;
  for (int round = 0, idle = 0;
       round < kMostRounds && idle < kMostIdleRounds && !best.certificate.ok; ++round) {
    const double before = best.certificate.gap;
    Round objective(problem, best, origin, smoothing, norms * smoothing, window(form, patience));
    claim = one_round(solver, problem, objective, x);
    origin = Vector(objective.finish(std::span(x.data(), x.size())));
    idle = best.certificate.gap < kIdleShare * before ? 0 : idle + 1;
    if (best.certificate.gap > kSlowShare * before)
      patience = std::min(kPatienceGrowth * patience, kMostPatience);
    const double wanted = smoothing_for(best.certificate.gap);
    const double next =
        std::max(least, idle > 1 && smoothing <= wanted ? smoothing / kSmoothingFall : wanted);
    path.advance(problem, origin, smoothing, next);
    smoothing = next;
  }
  c = std::move(best.c);
  return claim;
}

Claim improve(Minimizer& solver, DualProblem& problem, Vector& c) {
  problem.begin(Turn::assistant);
  const Claim claim = (problem.assisted() ? solve_assisted : solve_unassisted)(solver, problem, c);
  problem.begin(Turn::solver);
  return claim;
}

}  // namespace

Claim Minimizer::solve(DualProblem& problem, Vector& c) {
  return improve(*this, problem, c = problem.start());
}

void Minimizer::solve_batch(Batch& batch) {
  solve_each_from_the_last(
      batch, [this](DualProblem& problem, Vector& c) { return improve(*this, problem, c); });
}

}  // namespace hypercircle
