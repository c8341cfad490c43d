#include "hypercircle/solvers.h"
#include "solvers/active-set/search.h"

namespace hypercircle {
namespace {

constexpr double kToleranceShare = 1.0 / 8;  // that the search may use; the rest is for rounding

// One end of query after query, in one precision.
template <class T>
class WarmSearch {
 public:
  Claim solve(DualProblem& problem, KernelForm<T>& form) {
    const KernelData<T> data = form.data();
    if (!set_) set_.emplace(form);
    if (!found_) {
      // τ is about this where the samples are dense, and the start matters little otherwise.
      set_->restart(form, data.start_samples, data.start_c,
                    data.delta > 0 ? 1e-2 * std::sqrt(lead(data.k00)) / data.delta : 1);
    }
    if (data.delta == 0 || (lead(data.k00) == 0 && data.trend_at_samples.empty()))
      return Claim::converged;
    found_ = set_->search(form, kToleranceShare * problem.tolerance());
    const T one = as<T>(1.0);
    if (data.own) form.propose({{&*data.own, 1}, {&one, 1}});
    if (const auto c = data.prefers_no_query && found_ ? set_->interpolant() : std::nullopt) {
      form.propose({set_->support(), std::span(*c).first(set_->support().size()), 1, false});
    }
    problem.report(Claim::converged, set_->steps());
    return found_ ? Claim::converged : Claim::stopped;
  }

 private:
  std::optional<ActiveSet<T>> set_;
  bool found_ = false;
};

struct Searches {
  WarmSearch<double> plain;
  WarmSearch<DoubleDouble> precise;

  Claim solve(DualProblem& problem) {
    if (auto* form = problem.kernel_form()) return plain.solve(problem, *form);
    return precise.solve(problem, *problem.precise_kernel_form());
  }
};

// With no noise the two norms agree, and problems come in spectral form.
class ActiveSetSolver final : public Solver {
 public:
  Claim solve(DualProblem& problem, Vector& c) override {
    if (problem.spectral_form() != nullptr) return spectral_->solve(problem, c);
    c.resize(0);
    return Searches().solve(problem);
  }

  void solve_batch(Batch& batch) override {
    if (batch.problem(0, End::lower).spectral_form() != nullptr)
      return spectral_->solve_batch(batch);
    if (!batch.continues()) ends_ = std::make_unique<std::array<Searches, 2>>();
    for (Index query = 0; query < batch.size(); ++query) {
      for (const End end : {End::lower, End::upper}) {
        DualProblem& problem = batch.problem(query, end);
        if (problem.wanted()) problem.report(ends_->at(end == End::upper ? 1 : 0).solve(problem));
      }
    }
  }

 private:
  std::unique_ptr<Solver> spectral_ = spectral_solver().create({});
  std::unique_ptr<std::array<Searches, 2>> ends_;
};

}  // namespace

SolverInfo active_set_solver() {
  return {.name = "active-set",
          .summary = "exact steps on the few samples that bind under linf noise",
          .create = [](const SolverOptions&) { return std::make_unique<ActiveSetSolver>(); },
          .l2 = false,
          .specialised = true,
          .thread_safe = true,
          .priority = 100,
          .origin = "built in"};
}

}  // namespace hypercircle
