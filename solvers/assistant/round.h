// One call of a Minimizer: V as the assistant has scaled and smoothed it, and when to stop.
#pragma once

#include <optional>

#include "core/numeric/precision.h"
#include "hypercircle/minimizer.h"
#include "solvers/assistant/variables.h"

namespace hypercircle {

// The best point of all rounds.
struct BestPoint {
  Vector c;
  Certificate certificate;

  void offer(DualProblem& problem, const Vector& point) {
    const Certificate next = problem.certify(point);
    if (next.bound < certificate.bound) *this = {point, next};
  }
};

// One call of minimize(): The value is (V − V(origin))/unit.
class Round final : public Objective {
 public:
  Round(DualProblem& problem, BestPoint& best, const Vector& origin, double smoothing, double bias,
        Index window)
      : problem_(problem),
        best_(best),
        smoothing_(smoothing),
        bias_(bias),
        window_(window),
        unit_(problem.scale()),
        variables_(problem, origin, smoothing, unit_),
        base_(problem.evaluate(origin, smoothing, &base_gradient_)),
        lowest_(origin),
        lowest_value_(base_),
        marker_(base_) {}

  [[nodiscard]] Index dimension() const override { return variables_.origin().size(); }

  double evaluate(std::span<const double> x, std::span<double> gradient) override {
    ++evaluations_;
    Eigen::Map<Vector> scaled_gradient(gradient.data(), std::ssize(gradient));
    if (view(x).isZero(0)) {
      problem_.report(Claim::stopped, 1);  // the core does not see this one
      if (!gradient.empty()) variables_.to_gradient(base_gradient_, 1 / unit_, scaled_gradient);
      return 0;
    }
    const double value =
        problem_.evaluate(point(x), smoothing_, gradient.empty() ? nullptr : &gradient_);
    if (!std::isfinite(value)) {
      scaled_gradient.setZero();
      return kInfinity;
    }
    if (!gradient.empty()) variables_.to_gradient(gradient_, 1 / unit_, scaled_gradient);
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
    Eigen::Map<Vector>(step.data(), dimension()) = variables_.to_step(gradient_);
    return true;
  }

  const ConeProgram& cones() override {
    if (!cones_) {
      cones_ = problem_.cone_form().program(
          variables_.origin(), [this](Index j) { return variables_.direction(j); }, unit_);
      cones_->constant -= base_ / unit_;
    }
    return *cones_;
  }

  bool should_stop() override {
    const bool review = evaluations_ >= reviewed_ + window_;
    // A certificate costs an evaluation, so it is sought only when it may succeed.
    if (review || ++asked_ % kAsksPerCheck == 0 ||
        (unchecked_ && lowest_value_ - bias_ <= floor() + problem_.allowed_gap())) {
      check();
    }
    if (review) {
      // Progress is judged against what is left, since rescaling or less smoothing may do better.
      stalled_ = stalled_ || marker_ - lowest_value_ < kStallShare * best_.certificate.gap;
      marker_ = lowest_value_;
      reviewed_ = evaluations_;
    }
    return best_.certificate.ok || stalled_ ||
           evaluations_ + asked_ / kAsksPerEvaluation >= kWindowsPerRound * window_;
  }

  // Takes the solver's answer into account, and returns the point to go on from.
  const Vector& finish(std::span<const double> x) {
    if (!best_.certificate.ok) check();
    if (!best_.certificate.ok && point(x) != lowest_) {
      best_.offer(problem_, c_);
      if (!view(x).isZero(0)) evaluate(x, {});
    }
    return lowest_;
  }

 private:
  static constexpr double kStallShare =
      0.01;  // of the gap; a window that gains less ends the round
  static constexpr Index kWindowsPerRound = 20;
  // A solver that only asks whether to stop must still be checked, and still run out of budget.
  static constexpr Index kAsksPerCheck = 64;
  static constexpr Index kAsksPerEvaluation = 4;

  static Eigen::Map<const Vector> view(std::span<const double> x) {
    return {x.data(), std::ssize(x)};
  }
  const Vector& point(std::span<const double> x) {
    variables_.to_point(view(x), c_);
    return c_;
  }
  [[nodiscard]] double floor() const { return best_.certificate.bound - best_.certificate.gap; }
  void check() {
    best_.offer(problem_, lowest_);
    unchecked_ = false;
  }

  DualProblem& problem_;
  BestPoint& best_;
  double smoothing_;
  double bias_;   // the most that smoothing adds to V
  Index window_;  // the evaluations between reviews of progress
  double unit_;
  Variables variables_;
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

}  // namespace hypercircle
