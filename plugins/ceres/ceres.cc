// Ceres Solver's line search minimiser.
#include <ceres/gradient_problem.h>
#include <ceres/gradient_problem_solver.h>
#include <ceres/version.h>
#include <glog/logging.h>

#include <cmath>
#include <mutex>

#include "hypercircle/plugin_adapter.h"
#include "plugins/storage.h"

namespace {

namespace plugin = hypercircle::plugin;

class Function final : public ceres::FirstOrderFunction {
 public:
  explicit Function(const plugin::Problem& problem) : problem_(problem) {}

  bool Evaluate(const double* x, double* cost, double* gradient) const override {
    const std::size_t size = problem_.dimension();
    *cost = problem_.evaluate({x, size}, {gradient, gradient == nullptr ? 0 : size});
    return std::isfinite(*cost);
  }
  [[nodiscard]] int NumParameters() const override {
    return static_cast<int>(problem_.dimension());
  }

 private:
  plugin::Problem problem_;
};

class StopWhenAsked final : public ceres::IterationCallback {
 public:
  explicit StopWhenAsked(const plugin::Problem& problem) : problem_(problem) {}

  ceres::CallbackReturnType operator()(const ceres::IterationSummary& /*summary*/) override {
    return problem_.should_stop() ? ceres::SOLVER_TERMINATE_SUCCESSFULLY : ceres::SOLVER_CONTINUE;
  }

 private:
  plugin::Problem problem_;
};

class Ceres {
 public:
  static constexpr plugin::About about{
      .name = "ceres",
      .summary = "L-BFGS or BFGS, by Ceres Solver " CERES_VERSION_STRING,
      .thread_safe = true};
  static constexpr std::array options{
      hc_option_info{"method", "lbfgs", "lbfgs, or the dense bfgs"},
      hc_option_info{"memory", "20", "the steps that lbfgs remembers"},
      hc_option_info{"interpolation", "cubic", "in the line search: cubic, quadratic or bisection"},
      hc_option_info{"max_iterations", "10000", "the most in one round"}};

  explicit Ceres(const plugin::Options& given) : memory_(given.number("memory", 1, 1000)) {
    // Ceres logs a warning for each line search that stalls, whatever its logging_type.
    static std::once_flag silenced;
    std::call_once(silenced, [] { FLAGS_minloglevel = google::GLOG_FATAL; });

    settings_.line_search_direction_type = given.choice<ceres::LineSearchDirectionType>(
        "method", {{"lbfgs", ceres::LBFGS}, {"bfgs", ceres::BFGS}});
    settings_.line_search_interpolation_type = given.choice<ceres::LineSearchInterpolationType>(
        "interpolation", {{"cubic", ceres::CUBIC},
                          {"quadratic", ceres::QUADRATIC},
                          {"bisection", ceres::BISECTION}});
    settings_.max_num_iterations = given.number("max_iterations", 1, 1'000'000'000);
    settings_.use_approximate_eigenvalue_bfgs_scaling = true;
    settings_.logging_type = ceres::SILENT;
  }

  // After a failure Ceres leaves x as it was, and the host's best point counts.
  hc_outcome minimize(const plugin::Problem& problem, std::span<double> x) {
    if (settings_.line_search_direction_type == ceres::BFGS) hypercircle::check_dense(x.size());
    ceres::GradientProblemSolver::Options settings = settings_;
    if (problem.assisted()) {
      // The host's certificate decides when to stop. These only catch a run that has stalled.
      settings.function_tolerance = 0;
      settings.gradient_tolerance = 1e-14;
      settings.parameter_tolerance = 0;
      settings.min_line_search_step_size = 1e-16;
    }
    StopWhenAsked stop(problem);
    settings.max_lbfgs_rank = hypercircle::affordable_steps(memory_, x.size());
    settings.callbacks = {&stop};
    const ceres::GradientProblem function(new Function(problem));
    ceres::GradientProblemSolver::Summary summary;
    ceres::Solve(settings, function, x.data(), &summary);
    if (summary.termination_type == ceres::CONVERGENCE) return HC_CONVERGED;
    return summary.IsSolutionUsable() ? HC_STOPPED : HC_FAILED;
  }

 private:
  int memory_;
  ceres::GradientProblemSolver::Options settings_;
};

}  // namespace

HYPERCIRCLE_PLUGIN(Ceres)
