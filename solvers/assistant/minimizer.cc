// The assistant: the loop that gives every gradient solver its scaling, smoothing and restarts.
#include "hypercircle/minimizer.h"

#include "solvers/assistant/round.h"

namespace hypercircle {
namespace {

// The rules between rounds.
constexpr int kMostRounds = 60;
constexpr double kIdleShare = 0.9;    // a round that leaves more of the gap than this is idle
constexpr int kMostIdleRounds = 4;    // in a row
constexpr double kSlowShare = 0.5;    // one that leaves more than this earns the next more patience,
constexpr Index kPatienceGrowth = 4;  // since a quasi-Newton method learns a bad Hessian slowly
constexpr Index kMostPatience = 16;
constexpr double kSmoothingShare = 0.25;  // of the gap, that smoothing may add to V
constexpr double kSmoothingFall = 4;      // after two idle rounds
// A joint noise cone leaves V smooth at its minimum, unless delta·p is below this share of the scale.
constexpr double kKinkShare = 1e-3;

// The evaluations between reviews of progress.
Index window(Index dimension, Index patience) { return patience * (20 + dimension / 2); }

}  // namespace

Claim Minimizer::solve(DualProblem& problem, Vector& c) {
  Vector origin = problem.start();
  BestPoint best{origin, problem.certify(origin)};
  const ConeForm& form = problem.cone_form();
  const double norms = form.norms();
  const auto smoothing_for = [&](double gap) { return kSmoothingShare * gap / norms; };
  const double least = smoothing_for(problem.allowed_gap());
  const bool smooth = form.joint() && form.delta * form.p > kKinkShare * problem.scale();
  double smoothing = smooth ? least : smoothing_for(best.certificate.gap);

  Claim claim = Claim::converged;
  Vector x(origin.size());
  Index patience = 1;
  for (int round = 0, idle = 0; round < kMostRounds && idle < kMostIdleRounds && !best.certificate.ok; ++round) {
    const double before = best.certificate.gap;
    x.setZero();
    const std::span<double> span(x.data(), x.size());
    Round objective(problem, best, origin, smoothing, norms * smoothing, window(origin.size(), patience));
    claim = minimize(objective, span);
    origin = Vector(objective.finish(span));
    idle = best.certificate.gap < kIdleShare * before ? 0 : idle + 1;
    if (best.certificate.gap > kSlowShare * before) patience = std::min(kPatienceGrowth * patience, kMostPatience);
    const double wanted = smoothing_for(best.certificate.gap);
    smoothing = std::max(least, idle > 1 && smoothing <= wanted ? smoothing / kSmoothingFall : wanted);
  }
  c = std::move(best.c);
  // A solver that obeys should_stop has made the certificate its own test.
  return claim == Claim::stopped && best.certificate.ok ? Claim::converged : claim;
}

}  // namespace hypercircle
