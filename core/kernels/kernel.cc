// Builds, prints and inspects expression trees.
#include "hypercircle/kernel.h"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>

#include "core/kernels/node.h"
#include "core/kernels/point_set.h"
#include "hypercircle/errors.h"

namespace hypercircle {
namespace {

using Kind = KernelNode::Kind;

Kernel make(KernelNode node) {
  if (node.left) {
    const KernelNode& other = node.right ? *node.right : *node.left;
    node.size = 1 + node.left->size + (node.right ? other.size : 0);
    node.stationary = node.left->stationary && other.stationary;
    node.differentiable = node.left->differentiable && other.differentiable;
    node.precise = node.left->precise && other.precise;
  }
  if (node.size > kMostKernelNodes) {
    throw InputError(fmt::format("a kernel may have at most {} parts", kMostKernelNodes));
  }
  return Kernel(std::make_shared<const KernelNode>(std::move(node)));
}

std::string print(const KernelNode& node);

// A part that binds less tightly than `kind` needs brackets, and so does a right part of that kind.
std::string print_part(const KernelNode& part, Kind kind, bool right) {
  const bool brackets = part.kind == Kind::sum
                            ? kind != Kind::sum || right
                            : part.kind == Kind::product && kind != Kind::sum && right;
  return brackets ? fmt::format("({})", print(part)) : print(part);
}

std::string print(const KernelNode& node) {
  switch (node.kind) {
    case Kind::family:
      if (node.parameters.empty()) return std::string(families()[node.family].name);
      return fmt::format("{}({})", families()[node.family].name, fmt::join(node.parameters, ","));
    case Kind::custom:
      return "custom";
    case Kind::scaled:
      return fmt::format("{}*{}", node.parameters[0], print_part(*node.left, node.kind, true));
    default:
      return print_part(*node.left, node.kind, false) + (node.kind == Kind::sum ? " + " : "*") +
             print_part(*node.right, node.kind, true);
  }
}

template <class Visit>
void for_each_leaf(const KernelNode& node, const Visit& visit) {
  if (!node.left) return visit(node);
  for_each_leaf(*node.left, visit);
  if (node.right) for_each_leaf(*node.right, visit);
}

}  // namespace

Kernel Kernel::family(std::string_view name, std::vector<double> parameters) {
  const auto all = families();
  const auto found = std::ranges::find(all, name, &KernelFamily::name);
  if (found == all.end()) {
    std::vector<std::string_view> names;
    for (const KernelFamily& family : all) names.push_back(family.name);
    throw InputError(
        fmt::format("unknown kernel '{}'; the kernels are {}", name, fmt::join(names, ", ")));
  }
  KernelNode node{.kind = Kind::family, .family = static_cast<std::size_t>(found - all.begin())};
  try {
    node.constants = found->prepare(parameters);
  } catch (const InputError& error) {
    throw InputError(fmt::format("{}: {}", found->usage, error.what()));
  }
  node.parameters = std::move(parameters);
  node.stationary = found->stationary;
  node.differentiable = found->differentiable(node.parameters);
  return make(std::move(node));
}

std::string Kernel::expression() const { return print(*root_); }

Matrix Kernel::operator()(const Matrix& x, const Matrix& y) const {
  if (x.cols() != y.cols()) {
    throw InputError(fmt::format("points with {} and {} inputs", x.cols(), y.cols()));
  }
  check_inputs(*root_, x.cols());
  Vector point(x.cols());
  for (const Matrix* points : {&x, &y}) {
    for (const auto& row : points->rowwise()) {
      point = row;
      const std::string fault = domain_fault(*root_, as_point(point));
      if (!fault.empty()) throw InputError(fault);
    }
  }
  const PointSet rows(x);
  Matrix values(x.rows(), y.rows());
  Vector column(padded(x.rows()));
  for (Index j = 0; j < y.rows(); ++j) {
    point = y.row(j);
    kernel_row(*root_, as_point(point), rows.view(), {}, column.data());
    values.col(j) = column.head(x.rows());
  }
  return values;
}

Kernel operator+(const Kernel& left, const Kernel& right) {
  return make({.kind = Kind::sum, .left = left.root(), .right = right.root()});
}

Kernel operator*(const Kernel& left, const Kernel& right) {
  return make({.kind = Kind::product, .left = left.root(), .right = right.root()});
}

Kernel operator*(double factor, const Kernel& kernel) {
  if (!(factor >= 1 / kLargest && factor <= kLargest)) {
    throw InputError(
        fmt::format("a kernel's factor must be positive, from 1e-60 to 1e60, not {}", factor));
  }
  return make({.kind = Kind::scaled, .parameters = {factor}, .left = kernel.root()});
}

Kernel operator*(const Kernel& kernel, double factor) { return factor * kernel; }

Kernel gaussian(double scale) { return gaussian(std::vector{scale}); }
Kernel gaussian(std::vector<double> scales) {
  return Kernel::family("gaussian", std::move(scales));
}
Kernel matern12(double scale) { return matern12(std::vector{scale}); }
Kernel matern12(std::vector<double> scales) {
  return Kernel::family("matern12", std::move(scales));
}
Kernel matern32(double scale) { return matern32(std::vector{scale}); }
Kernel matern32(std::vector<double> scales) {
  return Kernel::family("matern32", std::move(scales));
}
Kernel matern52(double scale) { return matern52(std::vector{scale}); }
Kernel matern52(std::vector<double> scales) {
  return Kernel::family("matern52", std::move(scales));
}
Kernel rational_quadratic(double alpha, double scale) {
  return rational_quadratic(alpha, std::vector{scale});
}
Kernel rational_quadratic(double alpha, std::vector<double> scales) {
  scales.insert(scales.begin(), alpha);
  return Kernel::family("rational_quadratic", std::move(scales));
}
Kernel periodic(double scale, double period) { return Kernel::family("periodic", {scale, period}); }
Kernel constant() { return Kernel::family("constant"); }
Kernel linear() { return Kernel::family("linear"); }
Kernel polynomial(int degree) {
  return Kernel::family("polynomial", {static_cast<double>(degree)});
}
Kernel rational() { return Kernel::family("rational"); }
Kernel sobolev(int order) { return Kernel::family("sobolev", {static_cast<double>(order)}); }

Kernel custom_row_kernel(KernelRowFunction function, double ulps) {
  if (!function) throw InputError("a custom kernel needs a function");
  check_ulps(ulps);
  return make({.kind = Kind::custom,
               .parameters = {ulps},
               .custom = std::move(function),
               .precise = false});
}

Kernel custom_kernel(KernelFunction function, double ulps) {
  if (!function) throw InputError("a custom kernel needs a function");
  return custom_row_kernel(
      [function = std::move(function)](std::span<const double> x, const MatrixView& points,
                                       std::span<double> out) {
        Vector y(points.cols());
        for (Index i = 0; i < points.rows(); ++i) {
          y = points.row(i);
          out[i] = function(x, as_point(y));
        }
      },
      ulps);
}

std::vector<KernelFamilyInfo> kernel_families() {
  std::vector<KernelFamilyInfo> all;
  for (const KernelFamily& family : families()) {
    all.push_back(
        {std::string(family.name), std::string(family.usage), std::string(family.summary)});
  }
  return all;
}

void check_ulps(double ulps) {
  if (!(ulps >= 1 && ulps <= 1e14)) {
    throw InputError(fmt::format("ulps must be from 1 to 1e14, not {}", ulps));
  }
}

double kernel_rate(const KernelNode& kernel, Point x, Index input) {
  if (kernel.kind == Kind::family)
    return families()[kernel.family].rate(kernel.parameters, x, input);
  if (kernel.kind == Kind::custom) return 0;
  const double left = kernel_rate(*kernel.left, x, input);
  return kernel.right ? left + kernel_rate(*kernel.right, x, input) : left;
}

double kernel_ulps(const KernelNode& kernel, Point x) {
  switch (kernel.kind) {
    case Kind::family:
      return families()[kernel.family].ulps(kernel.parameters, x);
    case Kind::custom:
      return kernel.parameters[0];
    case Kind::scaled:
      return 1 + kernel_ulps(*kernel.left, x);
    case Kind::sum:
      return 1 + std::max(kernel_ulps(*kernel.left, x), kernel_ulps(*kernel.right, x));
    default:
      return 1 + kernel_ulps(*kernel.left, x) + kernel_ulps(*kernel.right, x);
  }
}

std::string domain_fault(const KernelNode& kernel, Point x) {
  for (const double value : x) {
    if (!(std::abs(value) <= kLargest)) {
      return fmt::format("the input {} is not a number from -1e60 to 1e60", value);
    }
  }
  std::string fault;
  for_each_leaf(kernel, [&](const KernelNode& leaf) {
    if (leaf.kind != Kind::family) return;
    const std::string_view rule = families()[leaf.family].outside(leaf.parameters, x);
    if (rule.empty()) return;
    fault = fmt::format("the point ({}) is outside the domain of {}, whose points must {}",
                        fmt::join(x, ", "), print(leaf), rule);
  });
  return fault;
}

void check_inputs(const KernelNode& kernel, Index inputs) {
  if (inputs == 0) throw InputError("the points have no inputs");
  for_each_leaf(kernel, [&](const KernelNode& leaf) {
    if (leaf.kind != Kind::family || families()[leaf.family].first_scale < 0) return;
    const Index scales = std::ssize(leaf.parameters) - families()[leaf.family].first_scale;
    if (scales != 1 && scales != inputs) {
      throw InputError(fmt::format("{} has {} length scales, but the points have {} input{}",
                                   print(leaf), scales, inputs, inputs == 1 ? "" : "s"));
    }
  });
}

void check_differentiable(const KernelNode& kernel) {
  for_each_leaf(kernel, [](const KernelNode& leaf) {
    if (leaf.kind == Kind::custom) throw InputError("a custom kernel has no derivatives");
    if (!families()[leaf.family].differentiable(leaf.parameters)) {
      throw InputError(fmt::format(
          "{} is too rough to differentiate: its functions have no bounded slope", print(leaf)));
    }
  });
}

}  // namespace hypercircle
