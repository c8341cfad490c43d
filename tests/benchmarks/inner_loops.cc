// The inner loops, and whole calls through C++.
#include <benchmark/benchmark.h>

#include "core/kernels/point_set.h"
#include "core/linalg/eigen.h"
#include "core/linalg/triangle.h"
#include "solvers/spectral/sums.h"
#include "tests/core/problems.h"

namespace hypercircle::testing {
namespace {

template <class T>
void time_kernel_row(benchmark::State& state, const char* expression) {
  const Kernel kernel = Kernel::parse(expression);
  const PointSet points(Random(1).uniform(1024, 2, 0, 0.7));
  const Vector x = points[0];
  std::vector<T> out(1024);
  for ([[maybe_unused]] auto round : state)
    kernel_row(*kernel.root(), as_point(x), points.view(), {}, out.data());
  state.SetItemsProcessed(state.iterations() * 1024);
}

void search_pass(benchmark::State& state) {
  const Matrix arrays = Random(2).uniform(state.range(0), 3);
  const Coordinatewise in{&arrays(0, 0), &arrays(0, 1), &arrays(0, 2), arrays.rows()};
  for ([[maybe_unused]] auto round : state) benchmark::DoNotOptimize(moments(in, 0.01));
}
BENCHMARK(search_pass)->Arg(200)->Arg(2000);

template <class T>
void triangular_solves(benchmark::State& state) {
  constexpr Index kRank = 256, kColumns = 64;
  GrowingTriangle<T> triangle;
  const std::vector<T> ones(kRank * kColumns, as<T>(1.0));
  for (Index j = 0; j < kRank; ++j) triangle.append(ones.data(), as<T>(static_cast<double>(kRank)));
  for ([[maybe_unused]] auto round : state) {
    std::vector<T> columns = ones;
    loops<T>().forward_many(triangle.view(), columns.data(), kRank, kColumns);
  }
  state.SetItemsProcessed(state.iterations() * kColumns);
}
BENCHMARK(triangular_solves<double>);
BENCHMARK(triangular_solves<DoubleDouble>);

void eigendecomposition(benchmark::State& state) {
  const Matrix x = Random(3).uniform(state.range(0), 5);
  const Matrix gram = matern52(0.8)(x, x);
  for ([[maybe_unused]] auto round : state) benchmark::DoNotOptimize(symmetric_eigen(gram));
}
BENCHMARK(eigendecomposition)->Arg(200)->Arg(2000)->UseRealTime();

// The arguments are samples, queries, and whether the queries are at the samples.
void intervals(benchmark::State& state, Noise noise, const char* solver) {
  Problem problem(matern52(0.2), state.range(0), 2, noise, 4);
  const Model model = problem.model();
  const Queries queries(state.range(2) != 0 ? problem.samples.x : problem.queries(state.range(1)));
  for ([[maybe_unused]] auto round : state)
    benchmark::DoNotOptimize(bound(model, queries, Options{solver, {.execution = {1}}}));
  state.SetItemsProcessed(state.iterations() * queries.size());
}
BENCHMARK_CAPTURE(intervals, l2, Noise::l2, "auto")
    ->ArgsProduct({{200}, {200}, {0, 1}})
    ->Args({200, 1, 0})
    ->Args({200, 20'000, 0});
BENCHMARK_CAPTURE(intervals, linf, Noise::linf, "auto")->ArgsProduct({{200}, {200}, {0, 1}});
BENCHMARK_CAPTURE(intervals, newton, Noise::l2, "newton")->Args({200, 1000, 0});
BENCHMARK_CAPTURE(intervals, socp, Noise::l2, "socp")->Args({200, 1000, 0});
BENCHMARK_CAPTURE(intervals, ceres, Noise::l2, "ceres")->Args({200, 1000, 0});
BENCHMARK_CAPTURE(intervals, nlopt, Noise::l2, "nlopt")->Args({200, 1000, 0});

void register_kernels() {
  for (const char* kernel : {"gaussian(1)", "matern52(1)", "periodic(1,1)", "sobolev(2)"}) {
    benchmark::RegisterBenchmark((std::string("double/") + kernel).c_str(), time_kernel_row<double>,
                                 kernel);
    benchmark::RegisterBenchmark((std::string("double_double/") + kernel).c_str(),
                                 time_kernel_row<DoubleDouble>, kernel);
  }
}

}  // namespace
}  // namespace hypercircle::testing

int main(int count, char** words) {
  hypercircle::testing::register_kernels();
  benchmark::Initialize(&count, words);
  benchmark::RunSpecifiedBenchmarks();
}
