// Python solvers that take whole batches, and what they share with those that take an objective.
#pragma once

#include <string>

#include "apps/python/bindings/convert.h"
#include "hypercircle/solver.h"

namespace hypercircle::python {

// Adds _core.Batch, which hypercircle.problems wraps.
void bind_batch(nb::module_& module);

// `create` makes an instance: a function that is called with each _core.Batch.
[[nodiscard]] SolverInfo class_solver(const std::string& name, const std::string& summary,
                                      nb::callable create, bool l2, bool linf, bool specialised);

// A hypercircle.Cones.
[[nodiscard]] nb::object to_python(const ConeProgram& program);

// Passes on what a Python solver raised.
[[noreturn]] void throw_for_solver(const std::string& name, const nb::python_error& error);

}  // namespace hypercircle::python
