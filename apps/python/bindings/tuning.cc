// Tuning and its review.
#include <nanobind/stl/optional.h>
#include <nanobind/stl/string.h>
#include <nanobind/stl/vector.h>

#include "apps/python/bindings/convert.h"
#include "apps/python/bindings/interrupt.h"
#include "apps/python/bindings/module.h"
#include "hypercircle/tune.h"

namespace hypercircle::python {
namespace {

Tuning tune_problem(nb::handle problem, Noise noise, const std::optional<Kernel>& kernel,
                    std::optional<double> delta, std::optional<double> epsilon,
                    std::optional<double> offset, const std::vector<Index>& never_log, int threads,
                    double confidence, std::optional<Scope> scope, bool find_trend) {
  Samples samples = to_samples(problem);
  Known known{noise,  kernel,    delta,      epsilon,
              offset, never_log, confidence, scope.value_or(Scope::each)};
  if (!find_trend) known.trend = samples.trend;
  return interruptibly(threads, [samples = std::move(samples), limits = to_limits(problem),
                                 known](const Execution& execution) mutable {
    return tune_unreviewed(std::move(samples), known, limits, execution);
  });
}

nb::tuple review_tuning(const Tuning& tuning, nb::handle problem, int threads) {
  const Review result =
      interruptibly(threads, [tuning, limits = to_limits(problem)](const Execution& execution) {
        return review(tuning, limits, execution);
      });
  nb::object held_out = nb::none();
  if (const auto& held = result.held_out) {
    held_out = nb::make_tuple(held->rows, held->distance, held->allowed, held->refuted());
  }
  nb::dict residuals;
  for (const Residual& residual : result.largest_residuals) {
    residuals[nb::int_(residual.row)] = residual.value;
  }
  return nb::make_tuple(result.median_width, result.normal_width, held_out, residuals,
                        result.warnings);
}

}  // namespace

void bind_tuning(nb::module_& module) {
  using nb::arg;
  nb::class_<Tuning>(module, "Tuning")
      .def_prop_ro("expression", [](const Tuning& found) { return found.kernel.expression(); })
      .def_prop_ro("basis", [](const Tuning& found) { return found.basis; })
      .def_prop_ro("offset", [](const Tuning& found) { return found.basis.samples().offset; })
      .def_prop_ro("log", [](const Tuning& found) { return found.basis.samples().log; })
      .def_prop_ro("trend", [](const Tuning& found) { return std::string(name(found.trend())); })
      .def_prop_ro("delta", [](const Tuning& found) { return found.assumptions.delta; })
      .def_prop_ro("epsilon", [](const Tuning& found) { return found.assumptions.epsilon; })
      .def_prop_ro("if_normal",
                   [](const Tuning& found) -> nb::object {
                     if (!found.if_normal) return nb::none();
                     return nb::make_tuple(found.if_normal->delta, found.if_normal->epsilon);
                   })
      .def_ro("deviation", &Tuning::deviation)
      .def("review", review_tuning);
  module.def("tune", tune_problem, arg(), arg(), arg().none(), arg().none(), arg().none(),
             arg().none(), arg(), arg(), arg("confidence") = Known{}.confidence,
             arg("scope") = nb::none(), arg("find_trend") = false);
}

}  // namespace hypercircle::python
