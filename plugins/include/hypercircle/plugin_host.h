// A batch for solvers in other languages: numbered problems, plain doubles and checked arguments.
// The C boundary and the Python package are both built on it.
#pragma once

#include <cstddef>
#include <optional>
#include <span>
#include <vector>

#include "hypercircle/errors.h"
#include "hypercircle/solver.h"

namespace hypercircle {

// A solver passed a bad argument.
class BadCall : public InputError {
 public:
  using InputError::InputError;
};

// Problem 2q is the lower end of query q, and 2q + 1 its upper end. The contracts are those of
// dual_problem.h and structure.h.
class CheckedBatch {
 public:
  using In = std::span<const double>;

  explicit CheckedBatch(Batch& batch);
  explicit CheckedBatch(DualProblem& only) : last_(&only), size_(1) {}

  [[nodiscard]] std::size_t size() const { return size_; }
  [[nodiscard]] bool continues() const { return batch_ != nullptr && batch_->continues(); }
  [[nodiscard]] DualProblem& problem(std::size_t number) const;
  // The last that was reported.
  [[nodiscard]] Claim claim() const { return claim_; }

  // Throws unless `size` is the problem's dimension.
  void check_dimension(std::size_t number, std::size_t size) const;
  // Infinite, and never NaN, where V has no value.
  double evaluate(std::size_t number, In c, double smoothing, Vector* gradient);
  [[nodiscard]] Vector scaling(std::size_t number, In c, double smoothing);
  [[nodiscard]] bool newton_step(std::size_t number, In c, double smoothing, Vector& step);
  [[nodiscard]] ConeProgram cones(std::size_t number, In origin, In steps, double unit);
  Certificate certify(std::size_t number, In c);
  void propose(std::size_t number, In c);
  void report(std::size_t number, Claim claim, int evaluations);

  SpectralVerdict propose_spectral(std::size_t number, In z, In w, double t);

  // A kernel form in double-double is rounded to doubles. The data hold until more are asked for.
  [[nodiscard]] std::optional<KernelData<double>> kernel_data(std::size_t number);
  [[nodiscard]] In column(std::size_t number, std::size_t sample);
  KernelVerdict<double> propose_sparse(std::size_t number, std::span<const std::size_t> samples,
                                       In c, double tau, bool with_query);

 private:
  const Vector& point(std::size_t number, In c);
  void take_samples(std::size_t number, std::span<const std::size_t> samples);

  Batch* batch_ = nullptr;
  mutable DualProblem* last_ = nullptr;
  mutable std::size_t last_number_ = 0;
  std::size_t size_;
  Claim claim_ = Claim::stopped;
  std::optional<std::size_t> spectral_size_;
  Vector point_;
  std::vector<Index> samples_;
  std::vector<double> k_;
  std::vector<double> rounded_;
};

// A solver that sees only a CheckedBatch. A single problem is a batch of one.
class ForeignSolver : public Solver {
 public:
  Claim solve(DualProblem& problem, Vector& c) final;
  void solve_batch(Batch& batch) final;

 private:
  virtual void solve_checked(CheckedBatch& batch) = 0;
};

}  // namespace hypercircle
