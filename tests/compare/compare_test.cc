#include "apps/compare/suite.h"
#include "hypercircle/scores.h"
#include "tests/plugins/fixtures.h"

namespace hypercircle::comparison {
namespace {

using testing::AllOf;
using testing::DoubleEq;
using testing::ElementsAre;
using testing::HasSubstr;
using testing::Not;

Problem small(Noise noise = Noise::l2, Index queries = 5) {
  return make_problem({name(noise), noise, "matern32(0.4)", 1, 12, 0.05, queries});
}

TEST(Compare, TheCoreJudgesAndTheClaimIsKeptApart) {
  const Comparison all = compare({small()}, {{faulty("liar")}, {find_solver("newton")}});
  const std::vector<Score> score = scores(all, Grouping::solver);
  EXPECT_EQ(score[0].claimed, 1);
  EXPECT_EQ(score[0].solved, 0);
  EXPECT_GT(score[0].midpoint_error, 1e-5);
  EXPECT_EQ(score[1].solved, 1);
  EXPECT_THAT(score[1].solved_at, ElementsAre(1, 1, 1));
  EXPECT_LE(score[1].midpoint_error, 1e-6);
  EXPECT_GT(score[1].seconds, 0);
  EXPECT_GT(score[1].evaluations, 0);
}

TEST(Compare, ASolverThatFailsCrashesOrHangsIsARow) {
  // Threads have run in this process before it forks, and run in the children after.
  const Problem many = small(Noise::l2, 2000);
  std::ignore = bound(many.model, many.queries);
  const Comparison all = compare({many},
                                 {{faulty("throwing")},
                                  {faulty("crashing")},
                                  {faulty("exiting")},
                                  {faulty("hanging")},
                                  {find_solver("spectral")}},
                                 {.execution = {.threads = 2}, .timeout = 3});
  EXPECT_THAT(all.failures, ElementsAre(HasSubstr("out of ideas"), HasSubstr("crashed"),
                                        HasSubstr("exited"), HasSubstr("timed out"), ""));
  std::vector<double> solved;
  for (const Score& score : scores(all, Grouping::solver)) solved.push_back(score.solved);
  EXPECT_THAT(solved, ElementsAre(0, 0, 0, 0, 1));
  EXPECT_THAT(html_report(all), AllOf(HasSubstr("timed out"), Not(HasSubstr("nan"))));
}

TEST(Compare, AProcessOfItsOwnChangesNoResult) {
  const std::vector<Entrant> entrants{{find_solver("ceres")}};
  const Comparison here = compare({small()}, entrants);
  const Comparison apart = compare({small()}, entrants, {.timeout = 60});
  ASSERT_EQ(apart.runs.size(), 3U);
  for (std::size_t run = 0; run < 3; ++run) {
    for (std::size_t query = 0; query < 5; ++query) {
      EXPECT_EQ(apart.runs[run].intervals.at(query).upper,
                here.runs[run].intervals.at(query).upper);
    }
  }
}

TEST(Compare, ASolverRunsOnlyWhatItAccepts) {
  const std::vector problems{small(Noise::l2, 5), small(Noise::linf, 3)};
  const std::vector solvers{registry().find("spectral"), registry().find("active-set"),
                            registry().find("socp")};
  std::vector<Index> intervals;
  for (const Score& score :
       scores(compare(problems, eligible(solvers, problems)), Grouping::solver)) {
    intervals.push_back(score.intervals);
  }
  EXPECT_THAT(intervals, ElementsAre(5, 3, 8));
  EXPECT_THROW(std::ignore = compare({problems[1]}, {{solvers[0]}}), InputError);
  EXPECT_THROW(std::ignore = compare(problems, {{solvers[2], {{"absent", "1"}}}}), InputError);
}

TEST(Compare, TakesEveryKindOfQuery) {
  Problem slopes = small();
  slopes.queries = slopes.queries.derivative(0);
  Problem mean = small();
  mean.queries = mean.queries.weighted(Vector::Constant(5, 0.2));
  const Comparison all = compare({slopes, mean}, {{find_solver("newton")}}, {.tolerance = 1e-4});
  const Score score = scores(all, Grouping::solver).front();
  EXPECT_EQ(score.intervals, 6);
  EXPECT_EQ(score.solved, 1);
}

TEST(Compare, StopsWhenAsked) {
  std::stop_source source;
  const Plan plan{.execution = {1, source.get_token()},
                  .timeout = 600,
                  .progress = [&](double /*share*/) { source.request_stop(); }};
  EXPECT_THROW(std::ignore = compare({small()}, {{faulty("hanging")}}, plan), Interrupted);
}

TEST(Profiles, DivideByTheFastestSolverThatSucceeded) {
  const Interval ok{.status = Status::ok};
  const auto took = [](std::size_t entrant, double seconds, Intervals intervals) {
    return comparison::Run{.entrant = entrant,
                           .problem = 0,
                           .tolerance = 1e-6,
                           .outcome = Outcome::finished,
                           .intervals = std::move(intervals),
                           .seconds = seconds};
  };
  const Comparison all{
      {small(Noise::l2, 3)}, {{}, {}}, {}, {took(0, 2, {ok, {}, {}}), took(1, 6, {ok, ok, {}})}};
  const std::vector<Profile> curves = profiles(all, Noise::l2, 1e-6);
  EXPECT_THAT(curves.at(0).ratios, ElementsAre(DoubleEq(1)));
  EXPECT_THAT(curves.at(1).ratios, ElementsAre(DoubleEq(1), DoubleEq(3)));
  EXPECT_EQ(curves[0].intervals, 3U);
}

TEST(Outputs, NamesStayText) {
  Problem problem = small();
  problem.name = problem.response = problem.input.label = problem.kernel = "<script>";
  const Comparison all =
      compare({problem, problem}, {{faulty("=<script>\xff")}, {faulty("complaining")}});
  EXPECT_THAT(html_report(all), AllOf(HasSubstr("=&lt;script&gt;\\xff"), HasSubstr("&lt;b&gt;no"),
                                      Not(testing::ContainsRegex("<script|<img|href=|url\\("))));
  std::string raw;
  write_raw_rows(all, Format::csv, [&](std::string_view text) { raw += text; });
  EXPECT_EQ(std::ranges::count(raw, '\n'), 1 + 2 * 3 * 5);
  EXPECT_THAT(raw + score_table(all, Format::csv), Not(testing::ContainsRegex("\n\"?=")));
}

TEST(Suite, TheDefaultSolversCertifyAllOfIt) {
  const std::vector<Problem> suite = built_in_suite();
  EXPECT_GT(suite.size(), built_in_suite(Noise::l2).size());
  for (const Problem& problem : suite) {
    for (const Interval& interval : bound(problem.model, problem.queries)) {
      EXPECT_EQ(interval.status, Status::ok) << problem.name;
    }
  }
}

}  // namespace
}  // namespace hypercircle::comparison
