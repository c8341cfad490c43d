#include "core/certify/kernel.h"

#include "core/linalg/loops.h"

namespace hypercircle {
namespace {

template <class T>
double mass(const Design& design, const KernelQuery<T>& query, const Combination<T>& g) {
  double sum = g.with_query ? query.scale : 0;
  for (std::size_t j = 0; j < g.c.size(); ++j)
    sum += std::abs(lead(g.c[j])) * design.scales()[g.samples[j]];
  return sum;
}

// The error of g's value on a functional of scale 1, as a share of its mass: the kernel's own, and
// that of adding the terms up.
template <class T>
double sum_error(const Combination<T>& g) {
  const auto depth = static_cast<double>(column_sum_depth(std::ssize(g.c) + 1));
  return (1 + (1 + depth) / Design::kLeastUlps) * kRoundoff<T>;
}

// Σ term(j) over g's entries, in pairs.
template <class T, class Term>
T sum_over(const Combination<T>& g, const Term& term) {
  thread_local std::vector<T> terms;
  terms.resize(g.c.size());
  for (std::size_t j = 0; j < g.c.size(); ++j) terms[j] = term(g.c[j], g.samples[j]);
  return pairwise_sum(terms.data(), std::ssize(terms));
}

template <class T>
T value_at_query(const KernelQuery<T>& query, const Combination<T>& g) {
  if (query.k == nullptr) return T{};
  return (g.with_query ? query.k00 : T{}) -
         sum_over(g, [&](T c, Index i) { return c * query.k[i]; });
}

template <class T>
bool sane(T x) {
  const auto [hi, lo] = widened(x);
  return (hi == 0 || (std::abs(hi) >= 1e-150 && std::abs(hi) <= 1e120)) &&
         std::abs(lo) <= 2 * kUnit * std::abs(hi);
}

// The error of a trend's value, as a share of Σ|coefficient| times the norm of the terms' values.
template <class T>
double trend_rounding(const Combination<T>& g) {
  return static_cast<double>(2 + column_sum_depth(std::ssize(g.trend))) * kRoundoff<T> +
         TrendBasis::kValueError;
}

// The trend's value at the query, and a bound on its error.
template <class T>
std::pair<T, double> trend_at_query(const KernelQuery<T>& query, const Combination<T>& g) {
  DoubleDouble value{};
  double weights = 0, norm = 0;
  for (std::size_t j = 0; j < std::min(g.trend.size(), query.trend.size()); ++j) {
    value = mul_add(widened(g.trend[j]), query.trend[j], value);
    weights += std::abs(lead(g.trend[j]));
    norm = std::hypot(norm, query.trend[j].hi);
  }
  return {as<T>(value), trend_rounding(g) * weights * norm};
}

// How far c is from reproducing the trend's terms at the query, from above.
template <class T>
double violation(const Design& design, std::span<const DoubleDouble> at_query,
                 const Combination<T>& g) {
  double norm = 0, magnitudes = 0;
  for (Index term = 0; term < design.trend().size(); ++term) {
    const DoubleDouble* column = design.trend().column<DoubleDouble>(term);
    DoubleDouble left = at_query.empty() ? DoubleDouble{} : at_query[term];
    magnitudes += std::abs(left.hi);
    for (std::size_t j = 0; j < g.c.size(); ++j) {
      const DoubleDouble product = widened(g.c[j]) * column[g.samples[j]];
      left = left - product;
      magnitudes += std::abs(product.hi);
    }
    norm = std::hypot(norm, left.hi);
  }
  return norm + std::sqrt(static_cast<double>(design.trend().size())) * 2 *
                    TrendBasis::kValueError * magnitudes;
}

}  // namespace

template <class T>
bool well_formed(const Design& design, const Combination<T>& g) {
  const auto exists = [&](Index sample) { return sample >= 0 && sample < design.size(); };
  return g.samples.size() == g.c.size() &&
         (g.trend.empty() || std::ssize(g.trend) == design.trend().size()) &&
         std::ranges::all_of(g.samples, exists) && std::ranges::all_of(g.c, sane<T>) &&
         std::ranges::all_of(g.trend, sane<T>);
}

// ‖g‖² = ⟨g, x0⟩ − Σ c_j·g(t_j)
template <class T>
Measured measure(const Design& design, const KernelQuery<T>& query, const Combination<T>& g,
                 const T* values) {
  const T value = value_at_query(query, g);
  const T norm2 =
      (g.with_query ? value : T{}) - sum_over(g, [&](T c, Index i) { return c * values[i]; });
  const double total = mass(design, query, g), error = sum_error(g) * total;
  const double underflow = total > 0 ? 1e-300 : 0;
  const double norm = std::sqrt(std::max(lead(norm2) + error * total, 0.0) + underflow) *
                      (1 + summation_error(column_sum_depth(std::ssize(g.c))));
  return {norm + design.displacement() * total, lead(value), error + design.displacement() * norm,
          lead(norm2) + error * total};
}

template <class T>
void add_trend(const Design& design, const KernelQuery<T>& query, const Combination<T>& g,
               const Vector& reach, T* values, Measured& measured) {
  std::vector<const T*> columns;
  std::vector<T> weights;
  double size = 0;
  for (Index term = 0; term < std::ssize(g.trend); ++term) {
    columns.push_back(design.trend().column<T>(term));
    weights.push_back(-g.trend[term]);
    size += std::abs(lead(g.trend[term]));
  }
  loops<T>().subtract_columns(values, columns, weights.data(), design.size(), values);
  const auto [value, error] = trend_at_query(query, g);
  const double last_sum = kRoundoff<T> * mass(design, query, g) *
                          static_cast<double>(column_sum_depth(std::ssize(g.trend)));
  measured.value = lead(value_at_query(query, g) + value);
  measured.error += last_sum + trend_rounding(g) * size * reach.norm() +
                    (query.scale > 0 ? error / query.scale : 0);
}

template <class T>
double least_value(const Design& design, const KernelQuery<T>& query, const Combination<T>& g) {
  const auto [trend, trend_error] = trend_at_query(query, g);
  const double value = lead(value_at_query(query, g) + trend);
  return value - trend_error - 2 * kUnit * std::abs(value) -
         sum_error(g) * mass(design, query, g) * query.scale;
}

template <class T>
double outer_bound(const Box& box, double delta, const KernelQuery<T>& query,
                   const Combination<T>& g, double norm) {
  double noise = 0, linear = 0, magnitudes = 0;
  for (std::size_t j = 0; j < g.c.size(); ++j) {
    const double c = lead(g.c[j]), middle = box.middle[g.samples[j]];
    noise += std::abs(c) * box.radius[g.samples[j]];
    linear += c * middle;
    magnitudes += std::abs(c * middle);
  }
  return rounded_up(
      delta * norm + box.trend_size.at(delta) * violation(*box.design, query.trend, g), noise,
      linear, magnitudes, std::ssize(g.c));
}

// Any f within the box has ‖f‖·‖Qᵀc‖ ≥ −c·f(t) ≥ −c·middle − Σ radius·|c|. A smooth kernel's c is
// huge and cancels, so this sum is in double-double.
template <class T>
double least_norm(const Box& box, const Combination<T>& g, double norm) {
  DoubleDouble sum{};
  double magnitudes = 0;
  for (std::size_t j = 0; j < g.c.size(); ++j) {
    const DoubleDouble c = widened(g.c[j]);
    const double middle = box.middle[g.samples[j]], radius = box.radius[g.samples[j]];
    sum = sum - c * (widened(middle) + widened(std::copysign(radius, c.hi)));
    magnitudes += std::abs(c.hi) * (std::abs(middle) + radius);
  }
  const double off_trend = violation(*box.design, {}, g);
  norm += box.trend_size.per_norm * off_trend;
  const double reach =
      -box.trend_size.fixed * off_trend + sum.hi -
      summation_error(std::ssize(g.c)) / kUnit * kRoundoff<DoubleDouble> * magnitudes;
  return reach > 0 && norm > 0 ? reach / (norm * (1 + 4 * kUnit)) : 0;
}

template <class T>
Corrected corrected(const Box& box, double delta, double stiffness, const Measured& g,
                    const T* values, double tau) {
  const double error = g.error / tau;
  double missed = 0;
  for (const Index i : box.pinned) {
    missed = std::hypot(missed, std::abs(lead(values[i]) / tau - box.middle[i]) +
                                    error * box.design->scales()[i] + box.slop[i]);
  }
  const double correction = box.pinned.empty() ? 0 : missed * stiffness;
  const double norm = g.norm / tau * (1 + 4 * kUnit) + correction;
  if (delta < box.negligible_norm && norm > delta && norm <= 2 * box.negligible_norm &&
      box.pinned.empty())
    return {delta, error + norm, norm};
  return {norm, error + correction, correction};
}

double room_in_doubt(const Box& box, const Corrected& f, const Vector& values) {
  const Index n = values.size();
  const Vector room = box.radius.head(n) - (values - box.middle.head(n)).cwiseAbs();
  Vector doubt = (f.error * box.design->scales() + 2 * box.slop).cwiseQuotient(room);
  doubt(box.pinned).setZero();
  return (doubt.array() >= 0).all() ? doubt.maxCoeff() : kInfinity;
}

double share_to_fit(const Box& box, const KernelCentre& centre, const Corrected& f,
                    std::span<const double> gauges, double largest_gauge) {
  if (!box.pinned.empty()) {
    Vector others = Eigen::Map<const Vector>(gauges.data(), box.design->size());
    others(box.pinned).setZero();
    largest_gauge = others.maxCoeff();
  }
  return blend_share((largest_gauge + f.error * box.sensitivity) / (1 - centre.doubt) - 1, 1);
}

// NOLINTBEGIN(bugprone-macro-parentheses)
#define HYPERCIRCLE_INSTANTIATE(T)                                                              \
  template bool well_formed(const Design&, const Combination<T>&);                              \
  template Measured measure(const Design&, const KernelQuery<T>&, const Combination<T>&,        \
                            const T*);                                                          \
  template double least_value(const Design&, const KernelQuery<T>&, const Combination<T>&);     \
  template void add_trend(const Design&, const KernelQuery<T>&, const Combination<T>&,          \
                          const Vector&, T*, Measured&);                                        \
  template double outer_bound(const Box&, double, const KernelQuery<T>&, const Combination<T>&, \
                              double);                                                          \
  template double least_norm(const Box&, const Combination<T>&, double);                        \
  template Corrected corrected(const Box&, double, double, const Measured&, const T*, double);
// NOLINTEND(bugprone-macro-parentheses)
HYPERCIRCLE_INSTANTIATE(double)
HYPERCIRCLE_INSTANTIATE(DoubleDouble)

}  // namespace hypercircle
