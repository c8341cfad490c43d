// Many samples or queries, memory limits and threads.
#include "tests/core/problems.h"

namespace hypercircle::testing {
namespace {

TEST(ManySamples, TruncatedIntervalsHoldTheExactOnesWithHonestGaps) {
  for (const Kernel& kernel : {gaussian(0.25), matern52(1), matern12(1)}) {
    Problem problem(kernel, 400, 2, Noise::l2, 21);
    const Matrix queries = problem.random.uniform(50, 2, -0.1, 0.8);
    const Intervals exact = bound(problem.model(), queries, {.settings = {.tolerance = 1e-8}});
    for (const std::size_t rank : {20, 45, 90}) {
      const Basis basis(problem.samples, kernel, {.max_memory = 120 * rank * rank});
      const Intervals rough = bound(Model(basis, problem.assumptions), queries);
      EXPECT_EQ(basis.rank(), rank);
      EXPECT_EQ(rough[0].status, Status::loose);
      expect_honest(rough, exact);
    }
  }
}

TEST(ManySamples, DoubleAgreesWithDoubleDouble) {
  for (const bool gridded : {false, true}) {
    Problem problem(gaussian(0.4), 6400, 2, Noise::l2, 22);
    if (gridded) {
      const Vector errors = problem.samples.y - problem.truth(problem.samples.x);
      for (Index i = 0; i < 6400; ++i)
        problem.samples.x.row(i) << static_cast<double>(i % 80) / 118,
            static_cast<double>(i - i % 80) / 9440;
      problem.samples.y = problem.truth(problem.samples.x) + errors;
    }
    const Model model = problem.model();
    const Matrix queries = problem.queries(200);
    const Intervals quick = bound(model, queries);
    const Index rank = model.basis().rank();
    EXPECT_LT(rank, 150);
    expect_honest(quick, bound(model, queries, {.settings = {.tolerance = 1e-10}}));
    EXPECT_GT(model.basis().rank(), rank);
  }
}

TEST(ManySamples, AMaternKernelClimbsOnlyAsFarAsTheToleranceNeeds) {
  Problem problem(matern52(2), 2500, 1, Noise::l2, 32, 1e-3);
  const Model model = problem.model();
  const Matrix queries = problem.queries(20);
  const Intervals quick = bound(model, queries, {.settings = {.tolerance = 1e-2}});
  const Index rank = model.basis().rank();
  expect_honest(quick, bound(model, queries));
  EXPECT_GT(model.basis().rank(), rank);
  EXPECT_LT(model.basis().rank(), 1000);
}

TEST(ManySamples, TooLittleMemoryIsRefusedWithTheSizeNeeded) {
  const Problem problem(matern12(1), 1000, 1, Noise::l2, 23);
  const Basis basis(problem.samples, problem.kernel, {.max_memory = 1000});
  expect_error([&] { return Model(basis, problem.assumptions); }, "1000 samples need 32.4 MiB");
}

TEST(ManySamples, LinfNeedsNoFactorisation) {
  Problem problem(matern52(0.5), 100'000, 2, Noise::linf, 24);
  const Model model = problem.model();
  const Matrix queries = problem.queries(4);
  const Vector truth = problem.truth(queries);
  const Intervals got = bound(model, queries);
  for (Index j = 0; j < queries.rows(); ++j) {
    EXPECT_EQ(got[j].status, Status::ok);
    EXPECT_LT(std::abs(got[j].midpoint - truth[j]), width(got[j]) / 2);
  }
  EXPECT_EQ(model.basis().rank(), 0);
}

TEST(ManySamples, ASupportThatOutgrowsMemoryStillGivesValidIntervals) {
  Problem problem(matern12(0.2), 300, 2, Noise::linf, 25);
  const Matrix queries = problem.queries(10);
  const Basis basis(problem.samples, problem.kernel, {.max_memory = 100'000});
  const Intervals rough = bound(Model(basis, problem.assumptions), queries);
  EXPECT_EQ(rough[0].status, Status::loose);
  expect_honest(rough, bound(problem.model(), queries));
}

TEST(ManyQueries, ForecastsSpareMostSearchesAndChangeNoInterval) {
  for (Problem problem : {Problem(matern52(0.3), 150, 2, Noise::l2, 30),
                          Problem(gaussian(0.3), 2000, 2, Noise::l2, 31)}) {
    const Model model = problem.model();
    const Matrix queries = problem.queries(2000);
    const Intervals together = bound(model, queries);
    Intervals alone;
    for (const auto& query : queries.rowwise()) alone.push_back(bound(model, query)[0]);
    expect_same(together, alone);
    // One pass for each end checks its forecast.
    EXPECT_GT(std::ranges::count(together, 2, &Interval::evaluations), 1600);
  }
}

TEST(Threads, AnyNumberGivesTheSameBits) {
  for (Problem problem : {Problem(matern32(0.3), 700, 2, Noise::l2, 26),
                          Problem(gaussian(0.2), 5000, 1, Noise::l2, 27, 1e-6),
                          Problem(matern52(0.5), 300, 2, Noise::linf, 28)}) {
    const Matrix queries = problem.queries(1000);
    const auto run = [&](int threads) {
      const Model model(Basis(problem.samples, problem.kernel), problem.assumptions, {threads});
      std::vector<double> numbers;
      for (const Interval& got : bound(model, queries, {.settings = {.execution = {threads}}})) {
        numbers.insert(numbers.end(), {got.lower, got.upper, got.gap});
      }
      return numbers;
    };
    EXPECT_EQ(run(1), run(0));
  }
}

// The kernel itself asks for the stop, so that it arrives in the middle of the factorisation.
TEST(Threads, AStopLeavesTheBasisUsable) {
  Problem problem(matern32(0.3), 600, 2, Noise::l2, 29);
  std::stop_source source;
  std::atomic<int> rows = 0;
  const Kernel stopping = custom_row_kernel([&](auto x, const MatrixView& points, auto out) {
    if (++rows == 700) source.request_stop();
    Eigen::Map<Vector>(out.data(), points.rows()) =
        problem.kernel(points, Eigen::Map<const Matrix>(x.data(), 1, 2));
  });
  const Basis basis(problem.samples, stopping);
  ASSERT_FALSE(source.stop_requested());
  EXPECT_THROW(Model(basis, problem.assumptions, {.stop = source.get_token()}), Interrupted);
  EXPECT_EQ(basis.rank(), 0);
  const Matrix queries = problem.queries(20);
  expect_same(bound(Model(basis, problem.assumptions), queries), bound(problem.model(), queries));
}

TEST(ManySamples, AFactorisationCutShortSaysOnlyWhatItProves) {
  Problem problem(matern12(0.1), 400, 1, Noise::l2, 33);
  const Bracket whole = problem.model().delta_needed();
  EXPECT_TRUE(whole.sharp());
  const Basis basis(problem.samples, problem.kernel, {.max_memory = 120 * 20 * 20});
  const Bracket cut = Model(basis, {0.9 * whole.low, problem.assumptions.epsilon}).delta_needed();
  EXPECT_FALSE(cut.sharp());
  EXPECT_LE(cut.low, whole.high);
  EXPECT_GE(cut.high, whole.low);
}

}  // namespace
}  // namespace hypercircle::testing
