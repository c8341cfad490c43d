// NLopt's BFGS methods.
#include <nlopt.h>

#include <memory>
#include <new>
#include <stdexcept>
#include <string>

#include "hypercircle/plugin_adapter.h"
#include "plugins/storage.h"

namespace {

namespace plugin = hypercircle::plugin;

struct Run {
  plugin::Problem problem;
  std::unique_ptr<nlopt_opt_s, decltype(&nlopt_destroy)> optimiser;
};

double evaluate(unsigned size, const double* x, double* gradient, void* data) {
  const Run& run = *static_cast<Run*>(data);
  const double value = run.problem.evaluate({x, size}, {gradient, gradient == nullptr ? 0 : size});
  if (run.problem.should_stop()) nlopt_force_stop(run.optimiser.get());
  return value;
}

class Nlopt {
 public:
  static constexpr plugin::About about{.name = "nlopt",
                                       .summary = "L-BFGS or SLSQP, by NLopt " NLOPT_VERSION_TEXT,
                                       .thread_safe = true};
  static constexpr std::array options{
      hc_option_info{"method", "lbfgs", "lbfgs, or slsqp as the dense BFGS"},
      hc_option_info{"memory", "20", "the steps that lbfgs remembers"},
      hc_option_info{"max_evaluations", "20000", "the most in one round"}};

  explicit Nlopt(const plugin::Options& given)
      : algorithm_(given.choice<nlopt_algorithm>(
            "method", {{"lbfgs", NLOPT_LD_LBFGS}, {"slsqp", NLOPT_LD_SLSQP}})),
        memory_(given.number("memory", 1, 1000)),
        evaluations_(given.number("max_evaluations", 1, 1'000'000'000)) {}

  [[nodiscard]] hc_outcome minimize(const plugin::Problem& problem, std::span<double> x) const {
    if (x.empty()) return HC_CONVERGED;
    if (algorithm_ == NLOPT_LD_SLSQP) hypercircle::check_dense(x.size());
    Run run{problem, {nlopt_create(algorithm_, x.size()), nlopt_destroy}};
    nlopt_opt optimiser = run.optimiser.get();
    if (optimiser == nullptr) throw std::bad_alloc();
    nlopt_set_min_objective(optimiser, evaluate, &run);
    // Left unset, L-BFGS clears 21 MB in each run.
    nlopt_set_vector_storage(optimiser, hypercircle::affordable_steps(memory_, x.size()));
    nlopt_set_maxeval(optimiser, evaluations_);
    // The host's certificate decides when to stop. This only catches a run that has stalled.
    // NLopt has no default test, so unassisted it takes that of Ceres and fminunc.
    nlopt_set_ftol_rel(optimiser, problem.assisted() ? 1e-15 : 1e-6);

    double value = 0;
    const nlopt_result result = nlopt_optimize(optimiser, x.data(), &value);
    if (result == NLOPT_OUT_OF_MEMORY) throw std::bad_alloc();
    if (result == NLOPT_INVALID_ARGS) {
      const char* cause = nlopt_get_errmsg(optimiser);
      throw std::runtime_error(
          std::string("NLopt refused to run: ") + (cause != nullptr ? cause : "invalid arguments") +
          (algorithm_ == NLOPT_LD_LBFGS ? ". If it was built without L-BFGS, use method=slsqp"
                                        : ""));
    }
    if (result == NLOPT_FORCED_STOP || result == NLOPT_MAXEVAL_REACHED) return HC_STOPPED;
    // L-BFGS reports a stall as a plain failure, and its x is still good.
    return result > 0 ? HC_CONVERGED : HC_FAILED;
  }

 private:
  nlopt_algorithm algorithm_;
  int memory_;
  int evaluations_;
};

}  // namespace

HYPERCIRCLE_PLUGIN(Nlopt)
