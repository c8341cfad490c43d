// The midpoint against ridge regression, with delta and epsilon taken from the ridge fit.
#include <fmt/format.h>

#include <algorithm>
#include <array>

#include "apps/experiments/papers.h"
#include "apps/plot/text.h"
#include "hypercircle/ridge.h"

namespace hypercircle::experiments {
namespace {

using Column = std::array<double, 8>;

constexpr Column kRhos{1e-5, 1e-4, 1e-3, 0.01, 0.1, 1, 5, 10};
constexpr std::array kAlphas{1.5, 3.0, 6.0, 12.0, 24.0};

struct Design {
  std::string name;
  std::string title;
  Kernel kernel;
  Eigen::Vector3d centres;  // the function is Σ weights[i]·K(centres[i], ·)
  Eigen::Vector3d weights;
  Vector x;
  Vector tests;
  Column printed_ridge;
  Column printed_midpoint;

  [[nodiscard]] Vector truth(const Vector& at) const { return kernel(at, centres) * weights; }

  // The same five errors four times over, with signs +, −, +, − by group.
  [[nodiscard]] Vector y() const {
    const Vector errors{{0.00207, 0.00607, 0.0063, 0.0037, 0.00575}};
    return truth(x) + (Vector(20) << errors, -errors, errors, -errors).finished();
  }
};

// Counted in hundredths, so that each point is the double nearest to its decimal.
Vector hundredths(int first, int step, Index count) {
  return Eigen::VectorXi::LinSpaced(count, first, first + step * static_cast<int>(count - 1))
             .cast<double>() /
         100;
}

plot::Chart error_chart(const Design& design, const Column& ridge, const Column& midpoint) {
  using plot::series_colour;
  plot::Chart chart({"ρ", plot::Scale::log}, {"sum of squared errors", plot::Scale::log},
                    "Errors at the test points");
  chart.line(kRhos, design.printed_midpoint,
             {series_colour(0), "midpoint, as printed", 1.3, plot::kDashed});
  chart.line(kRhos, design.printed_ridge,
             {series_colour(1), "ridge, as printed", 1.3, plot::kDashed});
  chart.line(kRhos, midpoint, {series_colour(0), "midpoint, worst α"});
  chart.line(kRhos, ridge, {series_colour(1), "ridge"});
  chart.dots(kRhos, midpoint, {series_colour(0), "", 3});
  chart.dots(kRhos, ridge, {series_colour(1), "", 3});
  return chart;
}

// On the function's own scale the band would be too thin to see.
plot::Chart band_chart(const Design& design, const Basis& basis, const SolverInfo& solver,
                       const Settings& settings) {
  constexpr double kRho = 0.1;
  constexpr double kAlpha = 3;
  const Ridge ridge(basis, kRho, settings.execution);
  // Between the outermost samples and their neighbours, the band is wide enough to dwarf the rest.
  const Vector at = Vector::LinSpaced(161, design.x[1], design.x[design.x.size() - 2]);
  const Vector truth = design.truth(at);
  const Intervals intervals = bound(Model(basis, ridge.assumptions(kAlpha), settings.execution),
                                    Matrix(at), solver, settings);
  const auto off = [&](double Interval::*part) {
    std::vector<double> distances;
    for (Index i = 0; i < at.size(); ++i) distances.push_back(intervals[i].*part - truth[i]);
    return distances;
  };
  plot::Chart chart({"t"}, {"difference from the true function"},
                    fmt::format("The estimates for ρ = {} and α = {}", kRho, kAlpha));
  chart.band(values(at), off(&Interval::lower), off(&Interval::upper),
             {plot::series_colour(0), "interval"});
  chart.line(values(at), off(&Interval::midpoint), {plot::series_colour(0), "midpoint"});
  chart.line(values(at), values(ridge.predict(Matrix(at), settings.execution) - truth),
             {plot::series_colour(1), "ridge"});
  chart.dots(values(design.x), values(design.y() - design.truth(design.x)),
             {std::string(plot::kInk), "samples", 2.2});
  return chart;
}

Outcome tabulate(const Design& design, const SolverInfo& solver, const Settings& settings) {
  Outcome outcome{{{"experiment"},
                   {"rho"},
                   {"epsilon", 4},
                   {"delta_rho", 4},
                   {"ridge_error", 4},
                   {"midpoint_error", 4}}};
  for (const double alpha : kAlphas) outcome.fields.push_back({fmt::format("alpha_{}", alpha), 4});
  outcome.fields.insert(
      outcome.fields.end(),
      {{"printed_ridge_error", 7}, {"printed_midpoint_error", 7}, {"loose"}, {"claimed"}});

  const Basis basis({design.x, design.y()}, design.kernel);
  const Queries tests = Matrix(design.tests);
  const Vector truth = design.truth(design.tests);
  Column ridge_errors{};
  Column midpoint_errors{};
  for (std::size_t row = 0; row < kRhos.size(); ++row) {
    const Ridge ridge(basis, kRhos[row], settings.execution);
    ridge_errors[row] = (ridge.predict(tests, settings.execution) - truth).squaredNorm();
    std::vector<double> errors;
    Index loose = 0;
    Index claimed = 0;
    for (const double alpha : kAlphas) {
      const Model model(basis, ridge.assumptions(alpha), settings.execution);
      const Intervals intervals = bound(model, tests, solver, settings);
      double& error = errors.emplace_back();
      for (Index i = 0; i < truth.size(); ++i)
        error += std::pow(intervals[i].midpoint - truth[i], 2);
      outcome.intervals += truth.size();
      loose += std::ranges::count(intervals, Status::loose, &Interval::status);
      claimed += std::ranges::count_if(intervals, &Interval::claimed);
    }
    outcome.loose += loose;
    outcome.claimed += claimed;
    midpoint_errors[row] = std::ranges::max(errors);
    std::vector<Cell> cells{design.name,  kRhos[row],        ridge.misfit(),
                            ridge.norm(), ridge_errors[row], midpoint_errors[row]};
    cells.insert(cells.end(), errors.begin(), errors.end());
    cells.insert(cells.end(), {design.printed_ridge[row], design.printed_midpoint[row],
                               static_cast<double>(loose), static_cast<double>(claimed)});
    outcome.rows.push_back(std::move(cells));
  }
  outcome.svg = [=] {
    return plot::Figure{
        design.title,
        fmt::format("kernel {}, solver {}{}", design.kernel.expression(), solver.name,
                    settings.assist == Assist::none ? ", unassisted" : ""),
        {error_chart(design, ridge_errors, midpoint_errors),
         band_chart(design, basis, solver, settings)},
        2,
        1080}
        .svg();
  };
  return outcome;
}

}  // namespace

Outcome gaussian_experiment(const SolverInfo& solver, const Settings& settings) {
  return tabulate(
      {.name = "gaussian",
       .title = "Khompurngson et al., Table 1",
       .kernel = gaussian(5),
       .centres = {0, 2.7, 4.7},
       .weights = {1, 15, -1},
       .x = (Vector(20) << hundredths(-500, 50, 10), hundredths(50, 50, 10)).finished(),
       .tests = hundredths(-530, 44, 25),
       .printed_ridge = {0.031, 0.0585, 0.1577, 0.6382, 5.4352, 146.4015, 1045.6, 1751.8},
       .printed_midpoint = {0.0278, 0.4343, 0.0397, 0.0579, 0.2309, 8.0028, 735.4432, 1572}},
      solver, settings);
}

// The paper prints the first ten samples' step as 0.99. Its ridge column follows from 0.09.
Outcome rational_experiment(const SolverInfo& solver, const Settings& settings) {
  return tabulate(
      {.name = "rational",
       .title = "Khompurngson et al., Table 2",
       .kernel = rational(),
       .centres = {0, 0.5, -1.0 / 3},
       .weights = {1, -0.5, -1},
       .x = (Vector(20) << hundredths(-99, 9, 10), hundredths(1, 10, 10)).finished(),
       .tests = hundredths(-97, 15, 14),
       .printed_ridge = {0.0192, 0.003, 0.0087, 0.00038727, 0.00026605, 0.0117, 0.1466, 0.4198},
       .printed_midpoint = {0.0112, 0.005, 0.0076, 0.0055, 0.00024927, 0.0082, 0.003, 0.1306}},
      solver, settings);
}

}  // namespace hypercircle::experiments
