// Arrays and functions, between Python and the library.
#pragma once

#include <nanobind/nanobind.h>
#include <nanobind/ndarray.h>

#include <memory>
#include <optional>

#include "hypercircle/basis.h"
#include "hypercircle/queries.h"

namespace hypercircle::python {

namespace nb = nanobind;

// Any strides that are not negative.
using MatrixIn = nb::ndarray<const double, nb::ndim<2>, nb::device::cpu>;
using VectorIn = nb::ndarray<const double, nb::ndim<1>, nb::device::cpu>;

[[nodiscard]] MatrixView view(const MatrixIn& array);
// Empty for None.
[[nodiscard]] Vector copy(const std::optional<VectorIn>& array);

// NumPy arrays that own their numbers.
[[nodiscard]] nb::object to_numpy(Matrix matrix);
[[nodiscard]] nb::object to_numpy(Vector vector);

// From a hypercircle._internal.problem.Problem.
[[nodiscard]] Samples to_samples(nb::handle problem);
[[nodiscard]] Limits to_limits(nb::handle problem);

// Queries, with the array that they look at.
struct HeldQueries {
  Queries queries;
  MatrixIn rows;
};

// A Python function that any thread may copy or drop without the GIL.
using SharedFunction = std::shared_ptr<const nb::callable>;
[[nodiscard]] SharedFunction share(nb::callable function);

// Takes the GIL from any thread. Throws Interrupted if the interpreter is shutting down.
class WithGil {
 public:
  WithGil();

 private:
  nb::gil_scoped_acquire gil_;
};

}  // namespace hypercircle::python
