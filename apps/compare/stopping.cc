#include "apps/compare/stopping.h"

#include <fmt/format.h>

#include <map>
#include <optional>

#include "hypercircle/errors.h"
#include "hypercircle/minimizer.h"

namespace hypercircle::comparison {
namespace {

constexpr int kMostCalls = 1000;  // after a solver is asked to stop

// Tells its solver to stop from the start, and counts the calls that follow.
class Impatient final : public Minimizer, private Objective {
 public:
  explicit Impatient(std::unique_ptr<Solver> solver) : solver_(std::move(solver)) {}

  Claim minimize(Objective& objective, std::span<double> x) override {
    objective_ = &objective;
    calls_ = 0;
    return dynamic_cast<Minimizer&>(*solver_).minimize(*this, x);
  }

 private:
  Objective& counted() {
    if (++calls_ > kMostCalls) {
      throw SolverError(
          fmt::format("it made over {} evaluations after should_stop was true", kMostCalls));
    }
    return *objective_;
  }

  [[nodiscard]] Index dimension() const override { return objective_->dimension(); }
  double evaluate(std::span<const double> x, std::span<double> gradient) override {
    return counted().evaluate(x, gradient);
  }
  bool newton_step(std::span<const double> x, std::span<double> step) override {
    return counted().newton_step(x, step);
  }
  const ConeProgram& cones() override { return objective_->cones(); }
  bool should_stop() override { return true; }

  std::unique_ptr<Solver> solver_;
  Objective* objective_ = nullptr;
  int calls_ = 0;
};

// An interruption that comes just after a solver's first call.
class Interruption {
 public:
  // This is also asked at the end, since a solver may catch what is thrown.
  void require_few_calls() const {
    if (calls_ <= kMostCalls) return;
    throw SolverError(
        fmt::format("it made over {} evaluations after an interruption; certify or "
                    "propose more often, and stop when that fails",
                    kMostCalls));
  }

  template <class Part>
  Part& counted(Part& part) {
    ++calls_;
    require_few_calls();
    return part;
  }

  // For certificates and proposals, which are where a solver learns of it.
  template <class Part>
  Part& interrupted(Part& part) {
    counted(part);
    if (calls_ > 1) throw Interrupted();
    return part;
  }

 private:
  int calls_ = 0;
};

class InterruptedCones final : public ConeForm {
 public:
  InterruptedCones(ConeForm& form, Interruption& stop) : ConeForm(form), form_(form), stop_(stop) {}

  void apply(const Vector& c, Vector& product) const override {
    stop_.counted(form_).apply(c, product);
  }
  void apply_transposed(const Vector& y, Vector& product) const override {
    form_.apply_transposed(y, product);
  }
  [[nodiscard]] const Vector& squared_column_norms() const override {
    return form_.squared_column_norms();
  }
  bool factor(const Curvature& curvature) override {
    return stop_.counted(form_).factor(curvature);
  }
  void solve(Vector& x) const override { form_.solve(x); }

 private:
  ConeForm& form_;
  Interruption& stop_;
};

class InterruptedSpectral final : public SpectralForm {
 public:
  InterruptedSpectral(SpectralForm& form, Interruption& stop) : form_(form), stop_(stop) {}

  [[nodiscard]] SpectralData data() const override { return form_.data(); }
  SpectralVerdict propose(std::span<const double> z, std::span<const double> w, double t) override {
    return stop_.interrupted(form_).propose(z, w, t);
  }

 private:
  SpectralForm& form_;
  Interruption& stop_;
};

template <class T>
class InterruptedKernel final : public KernelForm<T> {
 public:
  InterruptedKernel(KernelForm<T>& form, Interruption& stop) : form_(form), stop_(stop) {}

  [[nodiscard]] KernelData<T> data() const override { return form_.data(); }
  [[nodiscard]] std::span<const T> column(Index sample) override {
    return stop_.counted(form_).column(sample);
  }
  [[nodiscard]] std::unique_ptr<SampleList<T>> list() const override { return form_.list(); }
  KernelVerdict<T> propose(const SparseProposal<T>& proposal) override {
    return stop_.interrupted(form_).propose(proposal);
  }

 private:
  KernelForm<T>& form_;
  Interruption& stop_;
};

class InterruptedProblem final : public DualProblem {
 public:
  InterruptedProblem(DualProblem& problem, Interruption& stop) : problem_(problem), stop_(stop) {}

  [[nodiscard]] Index dimension() const override { return problem_.dimension(); }
  [[nodiscard]] double tolerance() const override { return problem_.tolerance(); }
  [[nodiscard]] double scale() const override { return problem_.scale(); }
  [[nodiscard]] double allowed_gap() const override { return problem_.allowed_gap(); }
  [[nodiscard]] Vector start() override { return problem_.start(); }
  [[nodiscard]] Vector scaling(const Vector& c, double smoothing) override {
    return problem_.scaling(c, smoothing);
  }
  double evaluate(const Vector& c, double smoothing, Vector* gradient) override {
    return stop_.counted(problem_).evaluate(c, smoothing, gradient);
  }
  bool newton_step(const Vector& c, double smoothing, Vector& step) override {
    return stop_.counted(problem_).newton_step(c, smoothing, step);
  }
  ConeForm& cone_form() override { return *wrap(cones_, &problem_.cone_form()); }
  SpectralForm* spectral_form() override { return wrap(spectral_, problem_.spectral_form()); }
  KernelForm<double>* kernel_form() override { return wrap(kernel_, problem_.kernel_form()); }
  KernelForm<DoubleDouble>* precise_kernel_form() override {
    return wrap(precise_, problem_.precise_kernel_form());
  }
  Certificate certify(const Vector& c) override { return stop_.interrupted(problem_).certify(c); }
  void propose(const Vector& c) override { stop_.interrupted(problem_).propose(c); }
  void report(Claim claim, int evaluations) override { problem_.report(claim, evaluations); }
  [[nodiscard]] bool wanted() const override { return problem_.wanted(); }

 private:
  template <class Wrapper, class Form>
  Form* wrap(std::optional<Wrapper>& wrapper, Form* form) {
    if (form == nullptr) return nullptr;
    return wrapper ? &*wrapper : &wrapper.emplace(*form, stop_);
  }

  DualProblem& problem_;
  Interruption& stop_;
  std::optional<InterruptedCones> cones_;
  std::optional<InterruptedSpectral> spectral_;
  std::optional<InterruptedKernel<double>> kernel_;
  std::optional<InterruptedKernel<DoubleDouble>> precise_;
};

class InterruptedBatch final : public Batch {
 public:
  InterruptedBatch(Batch& batch, Interruption& stop) : batch_(batch), stop_(stop) {}

  [[nodiscard]] Index size() const override { return batch_.size(); }
  [[nodiscard]] DualProblem& problem(Index query, End end) override {
    return problems_.try_emplace({query, end}, batch_.problem(query, end), stop_).first->second;
  }
  // A solver that was interrupted owes its state to no one.
  [[nodiscard]] bool continues() const override { return false; }

 private:
  Batch& batch_;
  Interruption& stop_;
  std::map<std::pair<Index, End>, InterruptedProblem> problems_;
};

// For a solver that has no should_stop, and learns of a stop from certify() or a proposal.
class Interrupter final : public Solver {
 public:
  explicit Interrupter(std::unique_ptr<Solver> solver) : solver_(std::move(solver)) {}

  Claim solve(DualProblem& problem, Vector& c) override { return solver_->solve(problem, c); }

  void solve_batch(Batch& batch) override {
    Interruption stop;
    InterruptedBatch interrupted(batch, stop);
    try {
      solver_->solve_batch(interrupted);
    } catch (const Interrupted&) {
      // As it should. The call's real stop token is the core's to notice.
    }
    stop.require_few_calls();
  }

 private:
  std::unique_ptr<Solver> solver_;
};

}  // namespace

std::unique_ptr<Solver> ask_to_stop(std::unique_ptr<Solver> solver) {
  if (dynamic_cast<Minimizer*>(solver.get()) != nullptr) {
    return std::make_unique<Impatient>(std::move(solver));
  }
  return std::make_unique<Interrupter>(std::move(solver));
}

}  // namespace hypercircle::comparison
