// Seeded problems, and closed forms to compare with.
#pragma once

#include <gtest/gtest.h>

#include <Eigen/Cholesky>
#include <random>

#include "hypercircle/hypercircle.h"

namespace hypercircle::testing {

inline Matrix column(std::initializer_list<double> values) {
  return Eigen::Map<const Vector>(values.begin(), static_cast<Index>(values.size()));
}

class Random {
 public:
  explicit Random(unsigned seed) : engine_(seed) {}
  Matrix uniform(Index rows, Index cols, double low = 0, double high = 1) {
    std::uniform_real_distribution<double> draw(low, high);
    return Matrix::NullaryExpr(rows, cols, [&] { return draw(engine_); });
  }

 private:
  std::mt19937 engine_;
};

// Noisy samples of a function of norm 1, with an epsilon a tenth above the noise and a delta of 2.
struct Problem {
  Problem(Kernel k, Index n, Index inputs, Noise noise, unsigned seed, double level = 0.01)
      : kernel(std::move(k)), random(seed), centres(points(8, inputs)) {
    weights = random.uniform(8, 1, -1, 1);
    weights /= std::sqrt(weights.dot(kernel(centres, centres) * weights));
    const Vector errors = random.uniform(n, 1, -level, level);
    samples.x = points(n, inputs);
    samples.y = truth(samples.x) + errors;
    assumptions = {2, 1.1 * (noise == Noise::l2 ? errors.norm() : level), noise};
  }

  // Inside every kernel's domain.
  Matrix points(Index count, Index inputs) {
    return random.uniform(count, inputs, 0, 0.95 / std::sqrt(static_cast<double>(inputs)));
  }
  Matrix queries(Index count) { return points(count, centres.cols()); }
  [[nodiscard]] Vector truth(const Matrix& x) const { return kernel(x, centres) * weights; }
  [[nodiscard]] Model model() const { return {samples, kernel, assumptions}; }

  Kernel kernel;
  Random random;
  Matrix centres;
  Vector weights;
  Samples samples;
  Assumptions assumptions;
};

inline double width(const Interval& interval) { return interval.upper - interval.lower; }

// The interval holds [lower, upper] and is exact. Those ends may be off by `slack` themselves.
inline void expect_exact(const Interval& interval, double lower, double upper, double slack = 0) {
  slack += 4e-16 * std::max(std::abs(lower), std::abs(upper));
  EXPECT_EQ(interval.status, Status::ok) << interval.gap << " of " << width(interval);
  EXPECT_LE(interval.lower, lower + slack);
  EXPECT_GE(interval.upper, upper - slack);
  EXPECT_GE(interval.lower + interval.gap, lower - slack);
  EXPECT_LE(interval.upper - interval.gap, upper + slack);
}

// Both are exact, so each end is within the other's gap.
inline void expect_same(const Intervals& got, const Intervals& wanted, double share = 0) {
  ASSERT_EQ(got.size(), wanted.size());
  for (std::size_t i = 0; i < got.size(); ++i) {
    EXPECT_EQ(wanted[i].status, Status::ok);
    expect_exact(got[i], wanted[i].lower, wanted[i].upper,
                 wanted[i].gap + share * width(wanted[i]));
  }
}

// The rough result holds the exact one, and each end is within its gap.
inline void expect_valid(const Intervals& rough, const Intervals& exact) {
  for (std::size_t j = 0; j < exact.size(); ++j) {
    EXPECT_LE(rough[j].lower, exact[j].lower + exact[j].gap);
    EXPECT_GE(rough[j].upper, exact[j].upper - exact[j].gap);
    EXPECT_GE(rough[j].lower + rough[j].gap, exact[j].lower);
    EXPECT_LE(rough[j].upper - rough[j].gap, exact[j].upper);
  }
}

inline void expect_honest(const Intervals& rough, const Intervals& exact) {
  EXPECT_EQ(std::ranges::count(exact, Status::loose, &Interval::status), 0);
  expect_valid(rough, exact);
}

template <class Error = InputError>
void expect_error(const auto& call, const std::string& words) {
  try {
    (void)call();
    ADD_FAILURE() << "no error about: " << words;
  } catch (const Error& error) {
    EXPECT_NE(std::string(error.what()).find(words), std::string::npos) << error.what();
  }
}

inline constexpr std::array kNoises{Noise::l2, Noise::linf};

}  // namespace hypercircle::testing
