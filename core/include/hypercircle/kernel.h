// Kernels are immutable values that compose with + and *.
#pragma once

#include <functional>
#include <memory>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "hypercircle/types.h"

namespace hypercircle {

struct KernelNode;

class Kernel {
 public:
  explicit Kernel(std::shared_ptr<const KernelNode> root) : root_(std::move(root)) {}

  // Reads an expression such as "4*gaussian(6) + periodic(1,12)*matern52(40) + constant".
  [[nodiscard]] static Kernel parse(std::string_view expression);
  // One of kernel_families(), by name.
  [[nodiscard]] static Kernel family(std::string_view name, std::vector<double> parameters = {});

  // An expression that parses back to exactly this kernel, unless it holds a user's own.
  [[nodiscard]] std::string expression() const;
  // K(x_i, y_j) for the rows of x and y.
  [[nodiscard]] Matrix operator()(const Matrix& x, const Matrix& y) const;

  [[nodiscard]] const std::shared_ptr<const KernelNode>& root() const { return root_; }

 private:
  std::shared_ptr<const KernelNode> root_;
};

[[nodiscard]] Kernel operator+(const Kernel& left, const Kernel& right);
[[nodiscard]] Kernel operator*(const Kernel& left, const Kernel& right);
[[nodiscard]] Kernel operator*(double factor, const Kernel& kernel);
[[nodiscard]] Kernel operator*(const Kernel& kernel, double factor);

// Length scales: give one, or one per input.
[[nodiscard]] Kernel gaussian(double scale);
[[nodiscard]] Kernel gaussian(std::vector<double> scales);
[[nodiscard]] Kernel matern12(double scale);
[[nodiscard]] Kernel matern12(std::vector<double> scales);
[[nodiscard]] Kernel matern32(double scale);
[[nodiscard]] Kernel matern32(std::vector<double> scales);
[[nodiscard]] Kernel matern52(double scale);
[[nodiscard]] Kernel matern52(std::vector<double> scales);
[[nodiscard]] Kernel rational_quadratic(double alpha, double scale);
[[nodiscard]] Kernel rational_quadratic(double alpha, std::vector<double> scales);
[[nodiscard]] Kernel periodic(double scale, double period);
[[nodiscard]] Kernel constant();
[[nodiscard]] Kernel linear();
[[nodiscard]] Kernel polynomial(int degree);
[[nodiscard]] Kernel rational();
[[nodiscard]] Kernel sobolev(int order = 1);

// A user's own kernel, which several threads may call at once. It must be positive semidefinite,
// and each value within `ulps` rounding errors of sqrt(K(x,x)·K(y,y)). It has no derivatives.
using KernelFunction = std::function<double(std::span<const double> x, std::span<const double> y)>;
[[nodiscard]] Kernel custom_kernel(KernelFunction function, double ulps = 8);
// The same, many values at a time: sets out[i] to K(x, points.row(i)).
using KernelRowFunction =
    std::function<void(std::span<const double> x, const MatrixView& points, std::span<double> out)>;
[[nodiscard]] Kernel custom_row_kernel(KernelRowFunction function, double ulps = 8);

struct KernelFamilyInfo {
  std::string name;     // "periodic"
  std::string usage;    // "periodic(scale, period)"
  std::string summary;  // its formula
};
[[nodiscard]] std::vector<KernelFamilyInfo> kernel_families();

}  // namespace hypercircle
