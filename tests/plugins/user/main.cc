// A program outside the tree, which uses the installed library and its plugins.
#include <hypercircle/hypercircle.h>

#include <cmath>

int main() {
  using namespace hypercircle;
  // At the only sample, the interval is the reading plus or minus epsilon.
  const Eigen::MatrixXd x = Eigen::MatrixXd::Zero(1, 1);
  const Model model(Samples{x, Vector::Ones(1)}, gaussian(1), {.delta = 3, .epsilon = 0.25});
  for (const char* solver : {"auto", "ceres", "nlopt"}) {
    const Interval interval = bound(model, x, {.solver = solver}).front();
    if (std::abs(interval.lower - 0.75) + std::abs(interval.upper - 1.25) > 1e-5) return 1;
  }
}
