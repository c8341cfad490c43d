// The loop that gives every gradient solver its scaling, smoothing and restarts.
#include "hypercircle/minimizer.h"

#include <optional>

#include "core/numeric/precision.h"
#include "hypercircle/dual_problem.h"

namespace hypercircle {
namespace {

constexpr int kMostRounds = 60;
constexpr int kMostIdleRounds = 4;
constexpr Index kMostPatience = 16;

// The best point of all rounds.
struct Best {
  Vector c;
  Certificate certificate;

  void offer(DualProblem& problem, const Vector& point) {
    const Certificate next = problem.certify(point);
    if (next.bound < certificate.bound) *this = {point, next};
  }
};

// One call of minimize(): c = origin + steps∘x, and the value is (V − V(origin))/unit.
class Round final : public Objective {
 public:
  Round(DualProblem& problem, Best& best, const Vector& origin, double smoothing, double bias,
        Index window)
      : problem_(problem),
        best_(best),
        origin_(origin),
        smoothing_(smoothing),
        bias_(bias),
        window_(window),
        unit_(problem.scale()),
        steps_((unit_ / problem.scaling(origin, smoothing).array()).sqrt()),
        base_(problem.evaluate(origin, smoothing, &base_gradient_)),
        lowest_(origin),
        lowest_value_(base_),
        marker_(base_) {}

  [[nodiscard]] Index dimension() const override { return origin_.size(); }

  double evaluate(std::span<const double> x, std::span<double> gradient) override {
    ++evaluations_;
    Eigen::Map<Vector> scaled_gradient(gradient.data(), std::ssize(gradient));
    if (view(x).isZero(0)) {
      if (!gradient.empty()) scaled_gradient = base_gradient_.cwiseProduct(steps_) / unit_;
      return 0;
    }
    const double value =
        problem_.evaluate(point(x), smoothing_, gradient.empty() ? nullptr : &gradient_);
    if (!std::isfinite(value)) {
      scaled_gradient.setZero();
      return kInfinity;
    }
    if (!gradient.empty()) scaled_gradient = gradient_.cwiseProduct(steps_) / unit_;
    // Far below the certified range, a value is the rounding error of a huge point.
    if (value < lowest_value_ && value > floor() - unit_) {
      lowest_value_ = value;
      lowest_ = c_;
      unchecked_ = true;
    }
    return (value - base_) / unit_;
  }

  bool newton_step(std::span<const double> x, std::span<double> step) override {
    ++evaluations_;
    if (!problem_.newton_step(point(x), smoothing_, gradient_)) return false;
    Eigen::Map<Vector>(step.data(), dimension()) = gradient_.cwiseQuotient(steps_);
    return true;
  }

  const ConeProgram& cones() override {
    if (!cones_) {
      cones_ = problem_.cone_form().program(origin_, steps_);
      cones_->cost /= unit_;
      cones_->constant = (cones_->constant - base_) / unit_;
    }
    return *cones_;
  }

  bool should_stop() override {
    const bool review = evaluations_ >= reviewed_ + window_;
    // A certificate costs an evaluation, so it is sought only when it may succeed.
    if (review || ++asked_ % 64 == 0 ||
        (unchecked_ && lowest_value_ - bias_ <= floor() + problem_.allowed_gap())) {
      check();
    }
    if (review) {
      // Progress is judged against what is left, since rescaling or less smoothing may do better.
      stalled_ = stalled_ || marker_ - lowest_value_ < 0.01 * best_.certificate.gap;
      marker_ = lowest_value_;
      reviewed_ = evaluations_;
    }
    return best_.certificate.ok || stalled_ || evaluations_ + asked_ / 4 >= 20 * window_;
  }

  // Takes the solver's answer into account, and returns the point to go on from.
  const Vector& finish(std::span<const double> x) {
    if (!best_.certificate.ok) check();
    if (!best_.certificate.ok && point(x) != lowest_) {
      best_.offer(problem_, c_);
      evaluate(x, {});
    }
    return lowest_;
  }

 private:
  static Eigen::Map<const Vector> view(std::span<const double> x) {
    return {x.data(), std::ssize(x)};
  }
  const Vector& point(std::span<const double> x) {
    return c_ = origin_ + steps_.cwiseProduct(view(x));
  }
  [[nodiscard]] double floor() const { return best_.certificate.bound - best_.certificate.gap; }
  void check() {
    best_.offer(problem_, lowest_);
    unchecked_ = false;
  }

  DualProblem& problem_;
  Best& best_;
  const Vector& origin_;
  double smoothing_;
  double bias_;   // the most that smoothing adds to V
  Index window_;  // the evaluations between reviews of progress
  double unit_;
  Vector steps_;
  Vector base_gradient_;
  double base_;
  Vector lowest_;
  double lowest_value_;
  double marker_;
  bool unchecked_ = false;
  bool stalled_ = false;
  Index evaluations_ = 0;
  Index reviewed_ = 0;
  Index asked_ = 0;
  Vector c_;
  Vector gradient_;
  std::optional<ConeProgram> cones_;
};

}  // namespace

Claim Minimizer::solve(DualProblem& problem, Vector& c) {
  Vector origin = problem.start();
  Best best{origin, problem.certify(origin)};
  const ConeForm& form = problem.cone_form();
  const double norms = form.noise == Noise::l2 ? 2 : 1 + static_cast<double>(origin.size());
  // Under l2, V is smooth at its minimum unless p is tiny.
  const bool smooth = form.noise == Noise::l2 && form.delta * form.p > 1e-3 * problem.scale();
  const double least = problem.allowed_gap() / (4 * norms);
  double smoothing = smooth ? least : best.certificate.gap / (4 * norms);

  Claim claim = Claim::converged;
  Vector x(origin.size());
  Index patience = 1;
  for (int round = 0, idle = 0;
       round < kMostRounds && idle < kMostIdleRounds && !best.certificate.ok; ++round) {
    const double before = best.certificate.gap;
    x.setZero();
    const std::span<double> span(x.data(), x.size());
    Round objective(problem, best, origin, smoothing, norms * smoothing,
                    patience * (20 + origin.size() / 2));
    claim = minimize(objective, span);
    origin = Vector(objective.finish(span));
    idle = best.certificate.gap < 0.9 * before ? 0 : idle + 1;
    // A quasi-Newton method may need many steps to learn an ill-conditioned Hessian.
    if (best.certificate.gap > 0.5 * before) patience = std::min(4 * patience, kMostPatience);
    const double wanted = best.certificate.gap / (4 * norms);
    smoothing = std::max(least, idle > 1 && smoothing <= wanted ? smoothing / 4 : wanted);
  }
  c = std::move(best.c);
  // A solver that obeys should_stop has made the certificate its own test.
  return claim == Claim::stopped && best.certificate.ok ? Claim::converged : claim;
}

}  // namespace hypercircle
