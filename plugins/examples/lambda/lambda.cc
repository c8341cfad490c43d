// A search in one variable on the spectral form. docs/lambda-plugin.md explains it.
#include <hypercircle/plugin_adapter.h>

#include <algorithm>
#include <array>
#include <cmath>
#include <limits>
#include <utility>
#include <vector>

// Compiles a function for wider vectors too. The loader picks the one that the processor has.
#if defined(__x86_64__) && defined(__GLIBC__)
#define WIDE __attribute__((target_clones("arch=x86-64-v4", "arch=x86-64-v3", "default")))
#else
#define WIDE
#endif

namespace {

namespace plugin = hypercircle::plugin;

constexpr double kInfinity = std::numeric_limits<double>::infinity();
constexpr double kRoundoff = std::numeric_limits<double>::epsilon() / 2;
constexpr double kLeastLambda = 1e-100;  // stands for 0, and can be squared
constexpr int kMostPasses = 100;         // enough to bisect the whole range of log λ
constexpr double kShareOfGap = 0.2;      // the rest of the tolerance is left for rounding

double square(double x) { return x * x; }

// Warm starts make small arguments the rule, and there these quotients are enough for Newton.
double near_exp(double x) { return std::abs(x) < 0.1 ? (2 + x) / (2 - x) : std::exp(x); }
double near_log(double top, double bottom) {
  const double half = (top - bottom) / (top + bottom);
  return std::abs(half) < 0.05 ? 2 * half : std::log(top / bottom);
}

// The arrays are padded, so that a vectorised loop needs no tail.
std::size_t padded(const hc_spectral_form& form) { return (form.size + 7) / 8 * 8; }

// With u = λ/(s² + λ) and b = s∘a, `bd2` is Σ b·d·u², and so on.
struct Sums {
  double aa1, dd1, bb2, bd2, dd2, bb3, bd3, dd3;
};

WIDE Sums sum(const hc_spectral_form& form, double lambda) {
  const std::size_t size = padded(form);
  const double *const s = form.s, *const a = form.a, *const d = form.d;
  double aa1 = 0, dd1 = 0, bb2 = 0, bd2 = 0, dd2 = 0, bb3 = 0, bd3 = 0, dd3 = 0;
#pragma omp simd reduction(+ : aa1, dd1, bb2, bd2, dd2, bb3, bd3, dd3)
  for (std::size_t i = 0; i < size; ++i) {
    const double u = lambda / (s[i] * s[i] + lambda);
    const double au = a[i] * u, bu = s[i] * au, du = d[i] * u;
    aa1 += a[i] * au;
    dd1 += d[i] * du;
    bb2 += bu * bu;
    bd2 += bu * du;
    dd2 += du * du;
    bb3 += bu * bu * u;
    bd3 += bu * du * u;
    dd3 += du * du * u;
  }
  return {aa1, dd1, bb2, bd2, dd2, bb3, bd3, dd3};
}

// z = (s∘a − d/t)/(s² + λ) and w = (s∘d + t·λ·a)/(s² + λ).
WIDE void write_point(const hc_spectral_form& form, double lambda, double t, double* z, double* w) {
  const std::size_t size = padded(form);
  const double *const s = form.s, *const a = form.a, *const d = form.d;
  const double tau = 1 / t;
#pragma omp simd
  for (std::size_t i = 0; i < size; ++i) {
    const double inverse = 1 / (s[i] * s[i] + lambda);
    z[i] = (s[i] * a[i] - tau * d[i]) * inverse;
    w[i] = (s[i] * d[i] + t * lambda * a[i]) * inverse;
  }
}

// The function at one λ.
struct Point {
  double lambda, t, t_slope;
  double norm2, misfit2;
  double root;  // log(misfit/ε) − log(norm/δ), which is 0 at the best λ
  double step;  // Newton's, in log λ
};

Point evaluate(const hc_spectral_form& form, double lambda) {
  const Sums m = sum(form, lambda);
  const double delta2 = square(form.delta), epsilon2 = square(form.epsilon), inverse = 1 / lambda;
  // Where the set is all but empty, rounding can take any of these below 0.
  const auto positive = [](double x, double scale) { return std::max(x, kRoundoff * scale); };
  const double beta2 = positive(delta2 + (epsilon2 - m.dd1) * inverse, delta2);
  const double power2 = form.p2 + m.aa1;
  const double t2 = beta2 / power2, t = std::sqrt(t2);
  const double misfit2 = positive(t2 * m.bb2 - 2 * t * m.bd2 + m.dd2, epsilon2);
  const double norm2 = positive(delta2 + (epsilon2 - misfit2) * inverse, delta2);

  // Each slope is in log λ, and t's is that of log t.
  const double t_slope = 0.5 * inverse * ((m.dd2 - epsilon2) / beta2 - m.bb2 / power2);
  const double misfit2_slope =
      2 * (t_slope * (t2 * m.bb2 - t * m.bd2) + misfit2 - (t2 * m.bb3 - 2 * t * m.bd3 + m.dd3));
  const double norm2_slope = delta2 - norm2 - misfit2_slope * inverse;
  const double root = 0.5 * near_log(misfit2 * delta2, norm2 * epsilon2);
  const double slope = 0.5 * (misfit2_slope / misfit2 - norm2_slope / norm2);
  const double step = slope > 0 ? -root / slope : std::copysign(kInfinity, -root);
  return {lambda, t, t_slope, norm2, misfit2, root, step};
}

// The square of the largest norm or misfit that costs a witness only this share of its value, once
// the host has blended it with the centre.
double limit(double bound, double centre, double share) {
  return square(bound + std::max(share * (bound - centre), 16 * kRoundoff * bound));
}

struct Choice {
  double lambda, t;
};

// Newton's method in log λ, inside a bracket, until the function nearly fits. The error after a
// step is about its square, so a `hasty` search takes its last step unchecked.
Choice search(const hc_spectral_form& form, double lambda, double share, bool hasty, int& passes) {
  const double norm2_limit = limit(form.delta, form.centre_norm, share);
  const double misfit2_limit = limit(form.epsilon, form.centre_misfit, share);
  // The misfit² is at most ε² + λ·δ², so no smaller λ is needed.
  const double least =
      std::max(kLeastLambda, 0.5 * (misfit2_limit - square(form.epsilon)) / square(form.delta));
  lambda = form.epsilon > 0 ? std::max(lambda, least) : least;
  double low = 0, high = kInfinity, stride = 1, last_root = kInfinity;
  for (;;) {
    const Point at = evaluate(form, lambda);
    (at.root < 0 ? low : high) = lambda;
    const bool fits = at.norm2 <= norm2_limit && at.misfit2 <= misfit2_limit;
    const bool stuck = !std::isfinite(at.root) || high <= std::max(low, least) * (1 + 1e-14);
    if (++passes >= kMostPasses || fits || stuck) return {lambda, at.t};
    if (hasty && square(at.step) < 4 * share) {
      return {lambda * (1 + at.step), at.t * (1 + at.step * at.t_slope)};
    }

    if (std::abs(at.step) > stride) stride *= 2;
    lambda = std::max(least, lambda * near_exp(std::clamp(at.step, -stride, stride)));
    if (low == 0 || high == kInfinity) continue;
    const bool slow = std::abs(at.root) > 0.5 * last_root;
    last_root = slow ? kInfinity : std::abs(at.root);
    if (slow || lambda <= low || lambda >= high) lambda = std::sqrt(low) * std::sqrt(high);
  }
}

class Lambda {
 public:
  static constexpr plugin::About about{.name = "lambda",
                                       .summary = "a search in the ridge penalty",
                                       .thread_safe = true,
                                       .linf = false,
                                       .specialised = true};

  void solve_batch(const plugin::Batch& batch) {
    if (!batch.continues()) warm_ = {};
    for (std::size_t i = 0; i < batch.size(); ++i) {
      const plugin::Dual problem = batch[i];
      if (!problem.wanted()) continue;
      if (const hc_spectral_form* const form = problem.spectral_form()) solve(problem, *form);
    }
  }

 private:
  void solve(const plugin::Dual& problem, const hc_spectral_form& form) {
    double& warm = warm_[problem.upper() ? 1 : 0];
    const double share = kShareOfGap * problem.tolerance();
    int passes = 0;
    Choice best = search(form, warm > 0 ? warm : form.penalty, share, true, passes);
    hc_verdict verdict = propose(problem, form, best);
    if (verdict.ok == 0) {
      best = search(form, best.lambda, share, false, passes);
      verdict = propose(problem, form, best);
    }
    // Next to a sample the norm is cheap to lower: shrink t, and raise λ to keep the misfit.
    if (verdict.ok == 0 && verdict.norm_excess > 0 && form.p2 > 0) {
      const double excess2 = 2 * form.delta * verdict.norm_excess;
      const double factor = std::sqrt(1 + 2 * excess2 / (square(best.t) * form.p2));
      verdict = propose(problem, form, {best.lambda * factor, best.t / factor});
    }
    problem.report(verdict.ok != 0 ? HC_CONVERGED : HC_FAILED, passes);
    // At a sample λ is all but 0, and far from them all it is huge. Neither helps a neighbour.
    if (form.p2 > 0) warm = std::min(best.lambda, 1e3 * form.penalty);
  }

  hc_verdict propose(const plugin::Dual& problem, const hc_spectral_form& form, Choice choice) {
    const auto [lambda, t] = choice;
    z_.resize(padded(form));
    w_.resize(padded(form));
    write_point(form, lambda, t, z_.data(), w_.data());
    return problem.propose_spectral({z_.data(), form.size}, {w_.data(), form.size}, t);
  }

  std::array<double, 2> warm_{};  // the last λ of each end, or 0
  std::vector<double> z_, w_;
};

}  // namespace

HYPERCIRCLE_PLUGIN(Lambda)
