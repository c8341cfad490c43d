// A batch as the hc_batch that a plugin sees.
#pragma once

#include <optional>
#include <vector>

#include "plugins/host/callbacks.h"

namespace hypercircle {

// Serves one call of solve_batch, and owns what its callbacks return.
class BatchBridge : public Callbacks {
 public:
  explicit BatchBridge(CheckedBatch& batch);

  [[nodiscard]] const hc_batch* batch() const { return &table_; }

 private:
  // A member function as a C callback.
  template <auto member, class Result, class... Arguments>
  static Result callback(void* host, Arguments... arguments) noexcept;

  int wanted(size_t number);
  size_t dimension(size_t number);
  double tolerance(size_t number);
  double scale(size_t number);
  double allowed_gap(size_t number);
  int start(size_t number, size_t size, double* c);
  double evaluate(size_t number, size_t size, const double* c, double smoothing, double* gradient);
  int scaling(size_t number, size_t size, const double* c, double smoothing, double* diagonal);
  int newton_step(size_t number, size_t size, const double* c, double smoothing, double* step);
  const hc_cones* cones(size_t number, size_t size, const double* origin, const double* steps,
                        double unit);
  const hc_verdict* certify(size_t number, size_t size, const double* c);
  int propose(size_t number, size_t size, const double* c);
  const hc_spectral_form* spectral_form(size_t number);
  const hc_kernel_form* kernel_form(size_t number);
  const hc_verdict* propose_spectral(size_t number, size_t size, const double* z, const double* w,
                                     double t);
  const double* column(size_t number, size_t sample);
  const hc_verdict* propose_sparse(size_t number, size_t count, const size_t* samples,
                                   const double* c, double tau, int with_query);
  int report(size_t number, int outcome, int evaluations);

  hc_verdict& verdict(const Certificate& certificate);

  CheckedBatch& batch_;
  hc_batch table_;
  Vector result_;
  hc_verdict verdict_{};
  hc_spectral_form spectral_{};
  hc_kernel_form kernel_{};
  std::vector<size_t> start_samples_;
  std::vector<double> start_c_;
  ConeProgram program_;
  std::optional<ConeView> cones_;
};

}  // namespace hypercircle
