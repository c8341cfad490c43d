// A program outside the tree, which uses the installed library and its plugins.
#include <hypercircle/hypercircle.h>

#include <algorithm>
#include <cmath>
#include <stdexcept>

namespace {

using namespace hypercircle;

void require(bool holds, const char* claim) {
  if (!holds) throw std::runtime_error(claim);
}

void bounds_with_each_solver() {
  // At the only sample, the interval is the reading plus or minus epsilon.
  const Eigen::MatrixXd x = Eigen::MatrixXd::Zero(1, 1);
  const Model model(Samples{x, Vector::Ones(1)}, gaussian(1), {.delta = 3, .epsilon = 0.25});
  for (const char* solver : {"auto", "ceres", "nlopt"}) {
    const Interval at = bound(model, x, {.solver = solver}).front();
    require(std::abs(at.lower - 0.75) + std::abs(at.upper - 1.25) < 1e-5, "the ends are exact");
  }
}

Model tunes() {
  const Matrix x = Vector::LinSpaced(40, 0, 3);
  const Vector y = (2 * x.array()).sin() + 0.05 * (977 * x.array().square()).sin();
  Model model = tune({x, y}).model();
  const Interval at = bound(model, Matrix{{1.5}}).front();
  require(at.lower < std::sin(3) && std::sin(3) < at.upper, "the tuned band holds the function");
  require(at.upper - at.lower < 1, "the tuned band is narrower than the signal");
  return model;
}

void compares(const Model& model) {
  using namespace comparison;
  const Problem problem{"sine", model, Queries(Matrix{{0.5}, {1.5}})};
  const std::vector<Entrant> entrants{{find_solver("spectral")}, {find_solver("ceres")}};
  // The timeout forks, after tuning has started the library's threads.
  const Comparison all = compare({problem}, entrants, {.timeout = 60});
  const std::vector<Score> each = scores(all, Grouping::solver);
  require(each.size() == 2 && each[0].solved == 1, "spectral solves every interval");
  require(all.failures[1].empty(), "the plugin runs");
  require(score_table(all, Format::csv).find("\nceres,2,") != std::string::npos, "it has a row");
  require(html_report(all).find("<svg") != std::string::npos, "the report has pictures");
}

void checks() {
  const std::vector<Check> all = check_solver(find_solver("spectral"));
  require(!all.empty() && std::ranges::all_of(all, &Check::passed), "spectral passes its checks");
}

}  // namespace

int main() {
  bounds_with_each_solver();
  compares(tunes());
  checks();
}
