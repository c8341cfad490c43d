// The parts of hypercircle._core. _core.pyi declares what each one adds.
#pragma once

#include <nanobind/nanobind.h>

namespace hypercircle::python {

void bind_models(nanobind::module_& module);
void bind_solvers(nanobind::module_& module);
void bind_tuning(nanobind::module_& module);
void bind_comparisons(nanobind::module_& module);
void bind_reports(nanobind::module_& module);

}  // namespace hypercircle::python
