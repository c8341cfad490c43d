// Ridge fits to noisy samples of exp(x³ − 3x² + 2x + 1). The primer states no range, count or
// length scale, so those are ours.
#include <fmt/format.h>

#include <random>

#include "apps/experiments/papers.h"
#include "apps/plot/text.h"
#include "hypercircle/ridge.h"

namespace hypercircle::experiments {
namespace {

Vector truth(const Eigen::ArrayXd& x) { return (((x - 3) * x + 2) * x + 1).exp(); }

}  // namespace

Outcome primer_experiment(const Execution& execution) {
  constexpr double kLast = 2.5;
  const Vector x = Vector::LinSpaced(21, 0, kLast);
  Vector y = truth(x);
  std::mt19937_64 engine(2024);
  std::normal_distribution noise;
  for (double& value : y) value += noise(engine);
  const Vector at = Vector::LinSpaced(401, 0, kLast);

  Outcome outcome{
      {{"experiment"}, {"kernel"}, {"rho"}, {"misfit", 4}, {"norm", 4}, {"rms_error", 4}}};
  plot::Figure figure{"Sharkansky's demonstration",
                      "Ridge fits to exp(x³ − 3x² + 2x + 1) plus standard normal noise",
                      {},
                      3,
                      1200};
  const std::vector<double> penalties{0, 0.1, 1};
  for (const auto& [kernel, rhos] : {std::pair{linear(), std::vector{0.0}},
                                     {gaussian(0.2), penalties},
                                     {sobolev(1), penalties}}) {
    plot::Chart& chart =
        figure.charts.emplace_back(plot::Axis{"x"}, plot::Axis{"y"}, kernel.expression());
    chart.show_y({-3, 21});
    chart.line(values(at), values(truth(at)), {"#9aa3b0", "truth", 1.3, plot::kDashed});
    const Basis basis({x, y}, kernel);
    for (std::size_t i = 0; i < rhos.size(); ++i) {
      const Ridge ridge(basis, rhos[i], execution);
      const Vector fit = ridge.predict(Matrix(at), execution);
      outcome.rows.push_back({"primer", kernel.expression(), rhos[i], ridge.misfit(), ridge.norm(),
                              (fit - truth(at)).norm() / std::sqrt(at.size())});
      chart.line(values(at), values(fit), {plot::series_colour(i), fmt::format("ρ = {}", rhos[i])});
    }
    chart.dots(values(x), values(y), {std::string(plot::kInk), "", 2.4});
  }
  outcome.svg = [figure] { return figure.svg(); };
  return outcome;
}

}  // namespace hypercircle::experiments
