// A primal-dual interior-point method with Mehrotra's correction, on
//   minimise t0 + Σ t_k + d·c   with   t0 ≥ delta·|(p, a − Bc)|   and   t_k ≥ each noise norm.
// The slacks follow c exactly, so every iterate is a valid proposal.
#include "hypercircle/dual_problem.h"
#include "hypercircle/solvers.h"
#include "solvers/socp/cones.h"
#include "solvers/warm_start.h"

namespace hypercircle {
namespace socp {
namespace {

// The first complementarity, in gaps of the start. Nearer the boundary, steps are short.
constexpr double kStartingGaps = 10;
// The imbalance meets a c that may be huge, so it must be gone to within rounding.
constexpr double kBalanced = 1e-14;

template <class NoiseCones>
class InteriorPoint {
 public:
  InteriorPoint(ConeForm& form, Vector c, double gap)
      : form_(form), radii_(form.radii), c_(std::move(c)) {
    const double mu = gap / form.norms();
    Array v = ball_change(c_);
    v[0] = form.delta * form.p;
    v.tail(form.a.size()) += form.delta * form.a.array();
    ball_.start(v, mu);
    noise_.start(radii_ * c_.array(), mu);
  }

  [[nodiscard]] const Vector& c() const { return c_; }
  [[nodiscard]] double complementarity(double length = 0) const {
    return ball_.complementarity(length) + noise_.complementarity(length);
  }

  // The share of the multipliers' first imbalance that is left. Until that is gone, the
  // complementarity is no duality gap.
  [[nodiscard]] double imbalance() const { return imbalance_; }

  // False if no step could be taken.
  bool iterate(double step_fraction) {
    ball_.scale();
    noise_.scale();
    if (!factor()) return false;

    ball_.aim_predictor();
    noise_.aim_predictor();
    const double predicted = solve_step(1);
    const double shrink = std::clamp(complementarity(predicted) / complementarity(), 0.0, 1.0);
    const double mu = std::pow(shrink, 3) * complementarity() / (ball_.count() + noise_.count());

    ball_.aim_corrector(mu);
    noise_.aim_corrector(mu);
    const double length = solve_step(step_fraction);
    if (!(length > 1e-10) || !step_.allFinite()) return false;
    c_ += length * step_;
    imbalance_ *= 1 - length;
    ball_.advance(length);
    noise_.advance(length);
    return true;
  }

 private:
  // How the ball's v = delta·(p, a − Bc) changes with c.
  Array ball_change(const Vector& change) {
    form_.apply(change, product_);
    Array v(1 + product_.size());
    v << 0, -form_.delta * product_.array();
    return v;
  }

  bool factor() {
    curvature_.weight = form_.delta * form_.delta * ball_.weight();
    set_stretch(curvature_.ball, ball_.w().tail(form_.a.size()), ball_.w()[0]);
    curvature_.diagonal = radii_.square() * noise_.weight();
    NoiseCones::bend(noise_.w(), curvature_);
    return form_.factor(curvature_);
  }

  // Solves for the step that makes the multipliers balance d, and returns how much of it to take.
  double solve_step(double fraction) {
    form_.apply_transposed(ball_.pull().tail(form_.a.size()), step_);
    step_ = (radii_ * noise_.pull()).matrix() - form_.delta * step_ - form_.d;
    form_.solve(step_);
    ball_.follow(ball_change(step_));
    noise_.follow(radii_ * step_.array());
    const double crowding = std::max(ball_.crowding(), noise_.crowding());
    return crowding <= fraction ? 1 : fraction / crowding;
  }

  ConeForm& form_;
  Array radii_;
  Vector c_, step_, product_;
  Cones<OneCone> ball_;
  Cones<NoiseCones> noise_;
  Curvature curvature_;
  double imbalance_ = 1;
};

class Socp final : public LocalSolver {
 public:
  explicit Socp(const SolverOptions& options)
      : most_iterations_(int(numeric_option(options, "max_iterations", 1, 1e6))),
        step_fraction_(numeric_option(options, "step_fraction", 0.1, 0.9999)) {}

 private:
  Claim improve(DualProblem& problem, Vector& c) override {
    return problem.cone_form().joint() ? run<OneCone>(problem, c) : run<ManyCones>(problem, c);
  }

  template <class NoiseCones>
  Claim run(DualProblem& problem, Vector& best) const {
    Certificate certificate = problem.certify(best);
    InteriorPoint<NoiseCones> method(problem.cone_form(), best,
                                     std::min(kStartingGaps * certificate.gap, problem.scale()));
    // Its own test is the duality gap. With certificates to stop it, that only catches a stall.
    const double enough = (problem.assisted() ? 1e-4 : 1) * problem.allowed_gap();
    for (int iteration = 0; iteration < most_iterations_ && !certificate.ok; ++iteration) {
      if (method.complementarity() < enough &&
          (problem.assisted() || method.imbalance() < kBalanced))
        return Claim::converged;
      if (!method.iterate(step_fraction_)) return Claim::failed;
      const Certificate next = problem.certify(method.c());
      if (next.bound < certificate.bound) {
        certificate = next;
        best = method.c();
      }
    }
    return certificate.ok ? Claim::converged : Claim::stopped;
  }

  int most_iterations_;
  double step_fraction_;
};

}  // namespace
}  // namespace socp

SolverInfo socp_solver() {
  return {
      .name = "socp",
      .summary = "primal-dual interior-point method on the second-order cone program",
      .create = [](const SolverOptions& options) { return std::make_unique<socp::Socp>(options); },
      .options = {{"max_iterations", "100", "the most iterations for one end"},
                  {"step_fraction", "0.99", "how far toward a cone's boundary a step may go"}},
      .thread_safe = true,
      .priority = 25,
      .origin = "built in"};
}

}  // namespace hypercircle
