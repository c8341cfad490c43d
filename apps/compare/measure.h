// Times one solver on one problem.
#pragma once

#include <functional>
#include <optional>
#include <vector>

#include "hypercircle/compare.h"

namespace hypercircle::comparison {

// Per interval, but for `setup`.
struct Times {
  int repeats = 0;
  double median = NAN;
  double least = NAN;
  double most = NAN;
  double setup = NAN;  // to create the solver
};

struct Measurement {
  Intervals intervals;
  Times times{};
};

[[nodiscard]] double steady_seconds();

// A pass is one call with all the queries, so that a solver gains from neighbours as it does in
// use.
class Bench {
 public:
  using Clock = std::function<double()>;  // in seconds

  // The problem and the solver must outlive it.
  Bench(const Problem& problem, const SolverInfo& solver, Settings settings,
        Clock clock = steady_seconds);

  // The solver's share of the time. The clock that tells the parts apart slows these passes, so
  // they give no seconds, and serve to warm up.
  [[nodiscard]] double solver_share() const;
  [[nodiscard]] Measurement time(std::optional<int> repeats) const;
  // Both ends of a query that is solved alone. A long trace is thinned to kMostSteps.
  [[nodiscard]] std::array<std::vector<Trace::Step>, 2> trace(Index query) const;

  static constexpr std::size_t kMostSteps = 1000;

 private:
  struct Pass {
    Intervals intervals{};
    double seconds = 0;
    double setup_seconds = 0;
  };

  [[nodiscard]] Pass pass(const Settings& settings) const;
  [[nodiscard]] bool wants_more(int passes, double start, std::optional<int> repeats) const;

  const Problem& problem_;
  const SolverInfo& solver_;
  Settings settings_;
  Clock clock_;
};

}  // namespace hypercircle::comparison
