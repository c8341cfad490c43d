// V itself, as the paper gave it to its optimiser.
#pragma once

#include <optional>
#include <tuple>

#include "core/numeric/precision.h"
#include "hypercircle/minimizer.h"
#include "hypercircle/parallel.h"

namespace hypercircle {

class Unassisted final : public Objective {
 public:
  explicit Unassisted(DualProblem& problem) : problem_(problem) {}

  [[nodiscard]] Index dimension() const override { return problem_.dimension(); }
  [[nodiscard]] bool assisted() const override { return false; }

  double evaluate(std::span<const double> x, std::span<double> gradient) override {
    ++calls_;
    Eigen::Map<Vector> out(gradient.data(), std::ssize(gradient));
    const double value = problem_.evaluate(point(x), 0, gradient.empty() ? nullptr : &work_);
    if (!std::isfinite(value)) {
      out.setZero();
      return kInfinity;
    }
    if (!gradient.empty()) out = work_;
    // Far below the whole ball, a value is the rounding error of a huge point.
    if (value < lowest_value_ && value > -2 * problem_.scale())
      std::tie(lowest_value_, lowest_) = std::tie(value, c_);
    return value;
  }

  bool newton_step(std::span<const double> x, std::span<double> step) override {
    ++calls_;
    if (!problem_.newton_step(point(x), 0, work_)) return false;
    std::ranges::copy(work_, step.begin());
    return true;
  }

  const ConeProgram& cones() override {
    if (!cones_)
      cones_ = problem_.cone_form().program(Vector::Zero(dimension()), Vector::Ones(dimension()));
    return *cones_;
  }

  // Only a backstop, for a solver with no test of its own. fminunc allows 100 calls a variable.
  bool should_stop() override {
    checkpoint();
    return ++calls_ > 400 * (dimension() + 25);
  }

  // The best point evaluated; empty if there is none.
  [[nodiscard]] const Vector& lowest() const { return lowest_; }

 private:
  const Vector& point(std::span<const double> x) {
    return c_ = Eigen::Map<const Vector>(x.data(), std::ssize(x));
  }

  DualProblem& problem_;
  Index calls_ = 0;
  double lowest_value_ = kInfinity;
  Vector c_, work_, lowest_;
  std::optional<ConeProgram> cones_;
};

}  // namespace hypercircle
