// tables.csv has the exact results, from 640-bit arithmetic, and the paper's printed ones.
#include "apps/experiments/experiments.h"

#include <gtest/gtest.h>

#include <fstream>
#include <sstream>

#include "hypercircle/hypercircle.h"

namespace hypercircle::experiments {
namespace {

std::vector<std::string> next_row(std::istream& file) {
  std::string line;
  file >> line;
  std::istringstream cells(line);
  std::vector<std::string> row;
  for (std::string cell; std::getline(cells, cell, ',');) row.push_back(cell);
  return row;
}

class Tables : public testing::TestWithParam<std::pair<std::string, double>> {};

TEST_P(Tables, MatchTheExactResults) {
  const auto& [solver, tolerance] = GetParam();
  std::ifstream file(HYPERCIRCLE_SOURCE_DIR "/tests/experiments/tables.csv");
  const std::vector<std::string> header = next_row(file);
  for (const std::string name : {"gaussian", "rational"}) {
    const Outcome outcome = run(name, find_solver(solver));
    ASSERT_EQ(outcome.rows.size(), 8U);
    ASSERT_EQ(outcome.fields.size(), header.size() + 2) << "and the counts, loose and claimed";
    for (const std::vector<Cell>& row : outcome.rows) {
      const std::vector<std::string> expected = next_row(file);
      EXPECT_EQ(std::get<std::string>(row[0]), expected.at(0));
      for (std::size_t column = 1; column < header.size(); ++column) {
        EXPECT_EQ(outcome.fields[column].name, header[column]);
        EXPECT_NEAR(std::get<double>(row[column]) / std::stod(expected.at(column)), 1, tolerance)
            << name << ", rho " << expected[1] << ", " << header[column];
      }
    }
  }
}

INSTANTIATE_TEST_SUITE_P(Experiments, Tables,
                         testing::Values(std::pair{"auto", 1e-4}, std::pair{"newton", 1e-4},
                                         std::pair{"socp", 1e-4}, std::pair{"ceres", 1e-3},
                                         std::pair{"nlopt", 1e-3}),
                         [](const auto& info) { return info.param.first; });

// At rho = 10 the exact midpoint error is the printed 0.1306.
TEST(Experiments, UnassistedAGradientMethodStopsShortAndTheRowsSaySo) {
  const Outcome outcome =
      run("rational", find_solver("ceres"), {.tolerance = kTolerance, .assist = Assist::none});
  double loose = 0;
  for (const std::vector<Cell>& row : outcome.rows)
    loose += std::get<double>(row.at(row.size() - 2));
  EXPECT_EQ(loose, outcome.loose);
  EXPECT_GT(outcome.loose, outcome.intervals / 2);
  EXPECT_NEAR(std::get<double>(outcome.rows.back()[5]), 0.1306, 1e-3) << "an easy row is right";
}

TEST(Primer, NoPenaltyInterpolatesAndALargerOneTradesMisfitForNorm) {
  const Outcome outcome = run("primer", find_solver("auto"));
  ASSERT_EQ(outcome.rows.size(), 7U);
  const auto misfit = [&](std::size_t row) { return std::get<double>(outcome.rows[row][3]); };
  const auto norm = [&](std::size_t row) { return std::get<double>(outcome.rows[row][4]); };
  EXPECT_GT(misfit(0), 1) << "no line passes through the samples";
  for (const std::size_t first : {1, 4}) {
    EXPECT_LT(misfit(first), 1e-6);
    for (const std::size_t row : {first + 1, first + 2}) {
      EXPECT_GT(misfit(row), misfit(row - 1));
      EXPECT_LT(norm(row), norm(row - 1));
    }
  }
}

TEST(Experiments, EachHasAPicture) {
  for (const auto& [name, text] :
       {std::pair{"gaussian", "as printed"}, {"rational", "as printed"}, {"primer", "sobolev"}}) {
    const std::string svg = run(name, find_solver("auto")).svg();
    EXPECT_NE(svg.find(text), std::string::npos);
    EXPECT_EQ(svg.find("nan"), std::string::npos);
  }
  EXPECT_THROW(std::ignore = run("cubic", find_solver("auto")), InputError);
}

}  // namespace
}  // namespace hypercircle::experiments
