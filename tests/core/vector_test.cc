// Double-double needs the exact product, on every target that Highway compiles for.
#include <gtest/gtest.h>

#include "core/linalg/loops.h"
#include "core/numeric/scalar.h"

namespace hypercircle {
namespace {

// (1 + h)·(1 − h) = 1 − h², which is 1 in double.
constexpr double kStep = 0x1p-30;

TEST(ExactProduct, HoldsOnTheBaselineTarget) {
  namespace target = HWY_NAMESPACE;
  const auto product = target::exact_product(target::splat(1 + kStep), target::splat(1 - kStep));
  EXPECT_EQ(target::hn::GetLane(product.lo), -kStep * kStep);
}

// HYPERCIRCLE_VECTORS chooses the target.
TEST(ExactProduct, HoldsOnTheChosenTarget) {
  const std::vector<DoubleDouble> x(64, widened(1 + kStep)), y(64, widened(1 - kStep));
  const DoubleDouble sum = loops<DoubleDouble>().dot(x.data(), y.data(), 64);
  EXPECT_EQ(sum.hi, 64);
  EXPECT_EQ(sum.lo, -64 * kStep * kStep);
}

}  // namespace
}  // namespace hypercircle
