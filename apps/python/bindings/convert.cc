#include "apps/python/bindings/convert.h"

#include <nanobind/stl/optional.h>
#include <nanobind/stl/vector.h>

#include <utility>

#include "hypercircle/errors.h"

namespace hypercircle::python {
namespace {

template <class Dense>
std::pair<double*, nb::capsule> hand_over(Dense values) {
  auto owned = std::make_unique<Dense>(std::move(values));
  const nb::capsule owner(owned.get(),
                          [](void* held) noexcept { delete static_cast<Dense*>(held); });
  return {owned.release()->data(), owner};
}

Matrix copy_matrix(nb::handle array) {
  return array.is_none() ? Matrix() : Matrix(view(nb::cast<MatrixIn>(array)));
}

}  // namespace

MatrixView view(const MatrixIn& array) {
  return {array.data(), static_cast<Index>(array.shape(0)), static_cast<Index>(array.shape(1)),
          AnyStride(array.stride(1), array.stride(0))};
}

Vector copy(const std::optional<VectorIn>& array) {
  if (!array) {
    return {};
  }
  return Eigen::Map<const Vector, Eigen::Unaligned, Eigen::InnerStride<>>(
      array->data(), static_cast<Index>(array->shape(0)), Eigen::InnerStride<>(array->stride(0)));
}

nb::object to_numpy(Matrix matrix) {
  const auto rows = static_cast<std::size_t>(matrix.rows());
  const auto columns = static_cast<std::size_t>(matrix.cols());
  const auto [data, owner] = hand_over(std::move(matrix));
  return nb::ndarray<nb::numpy, double, nb::f_contig>(data, {rows, columns}, owner).cast();
}

nb::object to_numpy(Vector vector) {
  const auto size = static_cast<std::size_t>(vector.size());
  const auto [data, owner] = hand_over(std::move(vector));
  return nb::ndarray<nb::numpy, double>(data, {size}, owner).cast();
}

Samples to_samples(nb::handle problem) {
  return {.x = copy_matrix(problem.attr("x")),
          .y = copy(nb::cast<VectorIn>(problem.attr("y"))),
          .sigma = copy(nb::cast<std::optional<VectorIn>>(problem.attr("sigma"))),
          .covariance = copy_matrix(problem.attr("covariance")),
          .offset = nb::cast<double>(problem.attr("offset")),
          .log = nb::cast<std::vector<Index>>(problem.attr("log")),
          .x_low = copy_matrix(problem.attr("x_low")),
          .trend = nb::cast<Trend>(problem.attr("trend_kind"))};
}

Limits to_limits(nb::handle problem) {
  return {.max_memory = nb::cast<std::size_t>(problem.attr("max_memory"))};
}

SharedFunction share(nb::callable function) {
  return {new nb::callable(std::move(function)), [](const nb::callable* held) {
            // Once the interpreter is gone, there is nothing to give the reference back to.
            if (const nb::gil_scoped_acquire gil{}) {
              delete held;
            }
          }};
}

WithGil::WithGil() {
  if (!gil_) {
    throw Interrupted();
  }
}

}  // namespace hypercircle::python
