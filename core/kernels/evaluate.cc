// Evaluates an expression tree on the processor's widest vectors.
#include <algorithm>
#include <array>

#include "core/kernels/node.h"
#include "core/numeric/aligned.h"
#include "core/numeric/dispatch.h"

// clang-format off
#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "core/kernels/evaluate.cc"
#include <hwy/foreach_target.h>
#include "core/kernels/families/families-inl.h"
// clang-format on

HWY_BEFORE_NAMESPACE();
namespace hypercircle::HWY_NAMESPACE {

// Points are taken this many at a time, so that intermediate values stay in the first cache.
inline constexpr Index kStretch = 1024;

struct Stretch {
  Point x;
  PointsView points;
  Index derivative;

  [[nodiscard]] Index packs() const { return (points.count + kLanes - 1) / kLanes; }
};

template <class F, class Points, class T>
HWY_INLINE void find_arguments(const KernelNode& node, const Stretch at, T* HWY_RESTRICT out) {
  for (Index i = 0, packs = at.packs(); i < packs; ++i) {
    out[i] = F::argument(Points(at.x, at.points, i * kLanes, at.derivative), node);
  }
}

template <class T, std::size_t kFamily = 0>
void evaluate_family(const KernelNode& node, const Stretch& at, T* HWY_RESTRICT out) {
  if constexpr (kFamily < std::tuple_size_v<Families>) {
    if (node.family != kFamily) return evaluate_family<T, kFamily + 1>(node, at, out);
    using F = std::tuple_element_t<kFamily, Families>;
    const Index packs = at.packs();
    if (at.x.low == nullptr && at.points.low == nullptr) {
      find_arguments<F, Pair<T, false>>(node, at, out);
    } else {
      find_arguments<F, Pair<T, true>>(node, at, out);
    }
    for (Index i = 0; i < packs; ++i) out[i] = F::value(out[i], node);
  }
}

template <class T>
void evaluate_custom(const KernelNode& node, const Stretch& at, T* out) {
  std::vector<double> values(padded(at.points.count));
  const MatrixView points(at.points.data, at.points.count, std::ssize(at.x),
                          AnyStride(at.points.stride, 1));
  node.custom(at.x, points, std::span(values).first(at.points.count));
  for (const double value : values) {
    if (!std::isfinite(value)) throw InputError(fmt::format("the kernel returned {}", value));
  }
  for (Index i = 0; i < at.packs(); ++i) out[i] = lift<T>({load(&values[i * kLanes]), splat(0.0)});
}

template <class T>
void evaluate(const KernelNode& node, const Stretch& at, T* out) {
  using Kind = KernelNode::Kind;
  if (node.kind == Kind::family) return evaluate_family(node, at, out);
  if (node.kind == Kind::custom) return evaluate_custom(node, at, out);
  evaluate(*node.left, at, out);
  const Index packs = at.packs();
  if (node.kind == Kind::scaled) {
    const T factor = number<T>(node.parameters[0]);
    for (Index i = 0; i < packs; ++i) out[i] = out[i] * factor;
    return;
  }
  const auto right = vector_room<T>(packs);
  evaluate(*node.right, at, right.get());
  for (Index i = 0; i < packs; ++i) {
    out[i] = node.kind == Kind::sum ? out[i] + right[i] : out[i] * right[i];
  }
}

template <class T, class Stored>
void evaluate_row(const KernelNode& node, const Stretch& all, Stored* out) {
  T values[kStretch / kLanes];
  for (Index first = 0; first < all.points.count; first += kStretch) {
    Stretch at = all;
    at.points = all.points.part(first, std::min(kStretch, all.points.count - first));
    evaluate(node, at, values);
    for (Index i = 0, packs = at.packs(); i < packs; ++i) {
      if constexpr (requires { values[i].slope; }) {
        store(values[i].slope, out + first + i * kLanes);
      } else {
        store(values[i], out + first + i * kLanes);
      }
    }
  }
}

template <class Stored>
void row(const KernelNode& node, Point x, const PointsView& points, Index derivative, Stored* out) {
  if (derivative < 0) return evaluate_row<Wide<Stored>>(node, {x, points, derivative}, out);
  evaluate_row<Dual<Wide<Stored>>>(node, {x, points, derivative}, out);
}

void row_double(const KernelNode& node, Point x, const PointsView& points, Index derivative,
                double* out) {
  row(node, x, points, derivative, out);
}

void row_twofold(const KernelNode& node, Point x, const PointsView& points, Index derivative,
                 DoubleDouble* out) {
  row(node, x, points, derivative, out);
}

}  // namespace hypercircle::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace hypercircle {

template <class T>
void kernel_row(const KernelNode& kernel, Point x, const PointsView& points,
                std::optional<Index> derivative, T* out) {
  if constexpr (std::is_same_v<T, double>) {
    static const auto kWidest = HYPERCIRCLE_WIDEST(row_double);
    kWidest(kernel, x, points, derivative.value_or(-1), out);
  } else {
    static const auto kWidest = HYPERCIRCLE_WIDEST(row_twofold);
    kWidest(kernel, x, points, derivative.value_or(-1), out);
  }
}

template <class T>
T kernel_diagonal(const KernelNode& kernel, Point x, std::optional<Index> derivative) {
  std::vector<double> copies(2 * x.size() * kPadding);
  double* low = x.low != nullptr ? &copies[x.size() * kPadding] : nullptr;
  for (std::size_t j = 0; j < x.size(); ++j) {
    std::fill_n(&copies[j * kPadding], kPadding, x[j]);
    if (low != nullptr) std::fill_n(low + j * kPadding, kPadding, x.low[j]);
  }
  const PointsView same{copies.data(), 1, kPadding, low};
  if (!derivative) {
    std::array<T, kPadding> value{};
    kernel_row(kernel, x, same, {}, value.data());
    return value[0];
  }
  using namespace HWY_NAMESPACE;  // NOLINT(google-build-using-namespace)
  Dual<Dual<TwofoldPack>> jet{};
  evaluate(kernel, {x, same, *derivative}, &jet);
  return as<T>(DoubleDouble{hn::GetLane(jet.slope.slope.hi), hn::GetLane(jet.slope.slope.lo)});
}

template void kernel_row(const KernelNode&, Point, const PointsView&, std::optional<Index>,
                         double*);
template void kernel_row(const KernelNode&, Point, const PointsView&, std::optional<Index>,
                         DoubleDouble*);
template double kernel_diagonal(const KernelNode&, Point, std::optional<Index>);
template DoubleDouble kernel_diagonal(const KernelNode&, Point, std::optional<Index>);

std::span<const KernelFamily> families() {
  static constexpr auto kTable = std::apply(
      []<class... F>(F... /*family*/) {
        return std::array{KernelFamily{F::kUsage.substr(0, F::kUsage.find('(')), F::kUsage,
                                       F::kSummary, F::kStationary, F::kFirstScale, F::prepare,
                                       F::differentiable, F::outside, F::ulps, F::rate}...};
      },
      HWY_NAMESPACE::Families{});
  return kTable;
}

}  // namespace hypercircle
#endif
