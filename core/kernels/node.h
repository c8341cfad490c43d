// A kernel as an expression tree, and what the core asks of one.
#pragma once

#include <cstdint>
#include <memory>
#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "core/numeric/precision.h"
#include "hypercircle/kernel.h"

namespace hypercircle {

// Each input is its double here, plus a low part if there are any.
struct Point : std::span<const double> {
  const double* low = nullptr;
};
using Parameters = std::span<const double>;

// Points in columns, one for each input. Each column can be read up to padded(count).
struct PointsView {
  const double* data;
  Index count;
  Index stride;
  const double* low = nullptr;  // laid out like the data

  [[nodiscard]] PointsView part(Index first, Index size) const {
    return {data + first, size, stride, low != nullptr ? low + first : nullptr};
  }
};

// What a family declares beside its formula. families-inl.h lists them.
struct KernelFamily {
  std::string_view name;
  std::string_view usage;
  std::string_view summary;
  bool stationary;  // K depends only on x − y
  int first_scale;  // where its parameters are a length scale, or one for each input; −1 if never
  // Checks the parameters, fills in defaults, and returns the constants of the formula.
  std::vector<DoubleDouble> (*prepare)(std::vector<double>& parameters);
  bool (*differentiable)(Parameters);
  // Why a point is outside the domain; empty if it is inside.
  std::string_view (*outside)(Parameters, Point);
  double (*ulps)(Parameters, Point);
  double (*rate)(Parameters, Point, Index input);
};
std::span<const KernelFamily> families();

struct KernelNode {
  enum class Kind : std::uint8_t { family, custom, scaled, sum, product };

  Kind kind;
  std::size_t family = 0;
  std::vector<double> parameters{};  // as written; a scaled node's factor; a custom one's ulps
  std::vector<DoubleDouble> constants{};
  KernelRowFunction custom{};
  std::shared_ptr<const KernelNode> left{};
  std::shared_ptr<const KernelNode> right{};
  int size = 1;             // nodes in the tree
  bool stationary = false;  // K depends only on x − y
  bool differentiable = false;
  bool precise = true;  // it can be evaluated in double-double
};

inline constexpr int kMostKernelNodes = 256;

// Sets out[i] to K(x, point i), or to its derivative in one input of x. It may write up to
// padded(points.count) entries. T is double or DoubleDouble.
template <class T>
void kernel_row(const KernelNode& kernel, Point x, const PointsView& points,
                std::optional<Index> derivative, T* out);

// K(x, x), or its mixed second derivative in one input.
template <class T>
T kernel_diagonal(const KernelNode& kernel, Point x, std::optional<Index> derivative = {});

// A computed K(x, y) is within roundoff·sqrt(ulps(x)·K(x,x) · ulps(y)·K(y,y)) of the true value.
double kernel_ulps(const KernelNode& kernel, Point x);

// The reciprocal of a distance over which K(x, ·) changes little. Moving one input by a small h
// changes it by at most rate·h of its norm if the kernel is differentiable, and by 3·sqrt(rate·h)
// in any case. The latter holds for its derivatives too.
double kernel_rate(const KernelNode& kernel, Point x, Index input);

// Why the kernel cannot take this point; empty if it can.
std::string domain_fault(const KernelNode& kernel, Point x);

// These throw InputError.
void check_ulps(double ulps);
void check_inputs(const KernelNode& kernel, Index inputs);
void check_differentiable(const KernelNode& kernel);

}  // namespace hypercircle
