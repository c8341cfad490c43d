// hc_batch for C++, with the contracts of plugin.h. This header needs no library.
#pragma once

#include <cmath>
#include <span>
#include <stdexcept>
#include <vector>

#include "hypercircle/plugin.h"

namespace hypercircle::plugin {

// Thrown where a call to the host fails, as when the user interrupts. Let it pass.
struct Stopped {};

// One end of one interval: the minimum over c of V.
class Dual {
 public:
  using In = std::span<const double>;
  using Out = std::span<double>;

  Dual(const hc_batch& batch, std::size_t number) : batch_(&batch), number_(number) {}

  [[nodiscard]] std::size_t query() const { return number_ / 2; }
  [[nodiscard]] bool upper() const { return number_ % 2 == 1; }
  [[nodiscard]] bool wanted() const { return call(batch_->wanted) != 0; }
  [[nodiscard]] std::size_t dimension() const { return call(batch_->dimension); }
  [[nodiscard]] double tolerance() const { return call(batch_->tolerance); }
  [[nodiscard]] double scale() const { return call(batch_->scale); }
  [[nodiscard]] double allowed_gap() const { return call(batch_->allowed_gap); }

  [[nodiscard]] std::vector<double> start() const {
    std::vector<double> c(dimension());
    require(call(batch_->start, c.size(), c.data()));
    return c;
  }
  double evaluate(In c, double smoothing = 0, Out gradient = {}) const {
    if (!gradient.empty()) match(c.size(), gradient.size());
    const double value = call(batch_->evaluate, c.size(), c.data(), smoothing, or_null(gradient));
    require(!std::isnan(value));
    return value;
  }
  void scaling(In c, double smoothing, Out diagonal) const {
    match(c.size(), diagonal.size());
    require(call(batch_->scaling, c.size(), c.data(), smoothing, diagonal.data()));
  }
  [[nodiscard]] bool newton_step(In c, double smoothing, Out step) const {
    match(c.size(), step.size());
    return call(batch_->newton_step, c.size(), c.data(), smoothing, step.data()) != 0;
  }
  [[nodiscard]] const hc_cones& cones(In origin, In steps, double unit = 1) const {
    match(origin.size(), steps.size());
    return *require(call(batch_->cones, origin.size(), origin.data(), steps.data(), unit));
  }
  hc_verdict certify(In c) const { return *require(call(batch_->certify, c.size(), c.data())); }
  void propose(In c) const { require(call(batch_->propose, c.size(), c.data())); }

  [[nodiscard]] const hc_spectral_form* spectral_form() const {
    return call(batch_->spectral_form);
  }
  [[nodiscard]] const hc_kernel_form* kernel_form() const { return call(batch_->kernel_form); }
  // An empty span is left out.
  hc_verdict propose_spectral(In z, In w = {}, double t = 0) const {
    if (!z.empty() && !w.empty()) match(z.size(), w.size());
    const std::size_t size = z.empty() ? w.size() : z.size();
    return *require(call(batch_->propose_spectral, size, or_null(z), or_null(w), t));
  }
  [[nodiscard]] In column(std::size_t sample) const {
    const std::size_t size = dimension();
    return {require(call(batch_->column, sample)), size};
  }
  hc_verdict propose_sparse(std::span<const std::size_t> samples, In c, double tau = 0,
                            bool with_query = true) const {
    match(samples.size(), c.size());
    return *require(call(batch_->propose_sparse, c.size(), samples.data(), c.data(), tau,
                         static_cast<int>(with_query)));
  }

  void report(hc_outcome outcome, int evaluations = 0) const {
    require(call(batch_->report, outcome, evaluations));
  }

 private:
  template <class Result, class... Parameters, class... Arguments>
  Result call(Result (*function)(void*, std::size_t, Parameters...), Arguments... arguments) const {
    return function(batch_->host, number_, arguments...);
  }
  template <class Result>
  static Result require(Result result) {
    if (!result) throw Stopped();
    return result;
  }
  template <class Number>
  static Number* or_null(std::span<Number> array) {
    return array.empty() ? nullptr : array.data();
  }
  // The host is told one size, so it could not see this.
  static void match(std::size_t first, std::size_t second) {
    if (first != second) throw std::invalid_argument("two arrays of one call differ in length");
  }

  const hc_batch* batch_;
  std::size_t number_;
};

class Batch {
 public:
  explicit Batch(const hc_batch& batch) : batch_(&batch) {}

  // The number of problems: each query's lower end, then its upper end.
  [[nodiscard]] std::size_t size() const { return batch_->size; }
  [[nodiscard]] Dual operator[](std::size_t number) const { return {*batch_, number}; }
  [[nodiscard]] bool continues() const { return batch_->continues != 0; }

 private:
  const hc_batch* batch_;
};

}  // namespace hypercircle::plugin
