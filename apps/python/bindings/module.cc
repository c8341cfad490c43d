#include "apps/python/bindings/module.h"

#include <nanobind/stl/pair.h>
#include <nanobind/stl/vector.h>

#include <exception>
#include <system_error>
#include <utility>

#include "hypercircle/errors.h"

namespace hypercircle::python {
namespace {

namespace nb = nanobind;

template <class... Arguments>
void raise(const char* type, const Arguments&... arguments) {
  const nb::object error = nb::module_::import_("hypercircle.errors").attr(type)(arguments...);
  PyErr_SetObject(error.type().ptr(), error.ptr());
}

void translate(const std::exception_ptr& thrown, void* /*payload*/) {
  try {
    std::rethrow_exception(thrown);
  } catch (const Infeasible& error) {
    raise("InfeasibleError", error.smallest_delta, error.smallest_epsilon,
          std::pair(error.delta_needed.low, error.delta_needed.high),
          std::pair(error.epsilon_needed.low, error.epsilon_needed.high), error.rows);
  } catch (const SolverError& error) {
    raise("SolverError", error.what());
  } catch (const std::system_error& error) {
    PyErr_SetObject(PyExc_OSError, nb::make_tuple(error.code().value(), error.what()).ptr());
  } catch (const Interrupted&) {
    PyErr_SetNone(PyExc_KeyboardInterrupt);
  }
}

}  // namespace

// InputError is a std::invalid_argument, which nanobind turns into a ValueError.
NB_MODULE(_core, module) {  // NOLINT: the macro's own code
  // Abandoned work and daemon threads can hold objects past the interpreter's end.
  nb::set_leak_warnings(false);
  nb::register_exception_translator(translate);
  bind_models(module);
  bind_solvers(module);
  bind_tuning(module);
  bind_comparisons(module);
  bind_reports(module);
}

}  // namespace hypercircle::python
