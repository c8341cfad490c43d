#include "hypercircle/figures.h"
#include "hypercircle/scores.h"
#include "hypercircle/suite.h"
#include "tests/plugins/fixtures.h"

namespace hypercircle::comparison {
namespace {

using testing::AllOf;
using testing::ContainsRegex;
using testing::ElementsAre;
using testing::HasSubstr;
using testing::Not;

Comparison two_sizes(Index traced) {
  return compare(built_in_suite({.names = {"rough"}, .samples = {5, 10}}),
                 {{find_solver("newton")}, {find_solver("socp")}},
                 {.repeats = 2, .traced = traced});
}

TEST(Figures, EachStandsAloneAndIsInTheReport) {
  const Comparison all = two_sizes(1);
  const std::string html = html_report(all);
  std::vector<std::string> names;
  for (const auto& [name, svg] : figures(all)) {
    names.push_back(name);
    EXPECT_THAT(svg, AllOf(HasSubstr(">newton<"), HasSubstr(">socp<"), Not(HasSubstr("nan")),
                           Not(HasSubstr("inf"))))
        << name;
    EXPECT_NE(html.find(svg), std::string::npos) << name;
  }
  EXPECT_THAT(names, ElementsAre("l2-profiles", "l2-accuracy", "l2-midpoints", "l2-samples",
                                 "l2-convergence-1", "l2-convergence-2"));
}

TEST(Figures, WhatHasNoDataIsLeftOut) {
  EXPECT_THAT(html_report(two_sizes(0)), Not(HasSubstr("Convergence")));
  EXPECT_TRUE(
      figures(compare(built_in_suite({.names = {"rough"}}), {{faulty("throwing")}})).empty());
}

TEST(Report, ATimeoutIsAtItsProblemAndWhatFollowsIsNotRun) {
  Comparison all = two_sizes(0);
  for (comparison::Run& run : all.runs) {
    if (run.entrant != 1 || run.problem != 1) continue;
    run = {run.entrant, run.problem, run.tolerance};
    if (run.tolerance != 1e-6) continue;
    run.outcome = Outcome::timed_out;
    run.failure = "too slow";
  }
  EXPECT_THAT(
      html_report(all),
      AllOf(ContainsRegex("socp[^\n]*timeout[^\n]*<td>rough-10 <small>\\(1e−6\\)[^\n]*too slow"),
            ContainsRegex("socp[^\n]*not&nbsp;run</td><td>rough-10 "), Not(HasSubstr(">failed<")),
            Not(HasSubstr("\\x0a"))));
}

}  // namespace
}  // namespace hypercircle::comparison
