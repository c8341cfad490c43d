#include "core/problem/sweep.h"

#include <mutex>
#include <numeric>

#include "core/design/ordering.h"

namespace hypercircle {
namespace {

constexpr Index kOrderedAtOnce = 1 << 17;
constexpr Index kAhead = 8;  // visits, which take about as long as a cache miss

// An interval may straddle two lines of the cache.
[[gnu::always_inline]] inline void prefetch(const Interval& interval) {
  __builtin_prefetch(&interval.lower, 1);
  __builtin_prefetch(&interval.rounds, 1);
}

// The instances that serve one thread at a time.
struct Worker {
  std::unique_ptr<Solver> solver;
  std::unique_ptr<Solver> referee;
};

class Sweep {
 public:
  Sweep(const Model& model, const FeasibleSet& set, const Request& request,
        const SolverInfo& solver, const Settings& settings, const Visitor& visit,
        std::span<const Interval> results)
      : set_(set),
        request_(request),
        solver_(solver),
        referee_(model.referee().solver(model.assumptions().noise)),
        settings_(settings),
        visit_(visit),
        results_(results) {
    idle_.push_back(hire());  // which checks the options
  }

  void solve_block(std::span<const Index> block) {
    Worker worker = hire();
    const auto referee = [&]() -> Solver& {
      if (!worker.referee) worker.referee = referee_.instantiate({});
      return *worker.referee;
    };
    Meter meter(settings_.timing != nullptr || request_.trace);
    const double start = seconds_now();
    refine({*worker.solver, referee, solver_.name == referee_.name, meter}, block);
    const double seconds = seconds_now() - start;
    const std::scoped_lock lock(mutex_);
    idle_.push_back(std::move(worker));
    if (Timing* timing = settings_.timing) {
      timing->solver_seconds += meter.solver_seconds();
      timing->core_seconds += seconds - meter.solver_seconds();
    }
    if (settings_.progress) settings_.progress(std::ssize(block));
  }

 private:
  enum class Attempt : std::uint8_t { first, later, last };
  struct Unsolved {
    std::vector<Index> imprecise;  // worth another attempt
    std::vector<Index> postponed;  // those of them that the solver was spared
  };

  Worker hire() {
    std::unique_lock lock(mutex_);
    if (!idle_.empty()) {
      Worker worker = std::move(idle_.back());
      idle_.pop_back();
      return worker;
    }
    lock.unlock();
    const double start = seconds_now();
    Worker worker{solver_.instantiate(settings_.solver_options), nullptr};
    lock.lock();
    if (settings_.timing != nullptr) settings_.timing->setup_seconds += seconds_now() - start;
    return worker;
  }

  // Solves each query in the first attempt that can reach the tolerance, or else in the last.
  void refine(const Players& players, std::span<const Index> block) const {
    Unsolved left = attempt(*set_.batch(0, request_), players, block, Attempt::first);
    for (int next = 1; !left.imprecise.empty(); ++next) {
      if (const auto batch = set_.batch(next, request_)) {
        left = attempt(*batch, players, left.imprecise, Attempt::later);
        continue;
      }
      if (!left.postponed.empty())
        attempt(*set_.batch(next - 1, request_), players, left.postponed, Attempt::last);
      return;
    }
  }

  Unsolved attempt(PosedBatch& batch, const Players& players, std::span<const Index> queries,
                   Attempt which) const {
    Unsolved left;
    while (!queries.empty()) {
      const auto some = queries.first(std::min(std::ssize(queries), batch.capacity()));
      queries = queries.subspan(some.size());
      for (const Index query : some) request_.queries.prefetch(query);
      batch.solve(some, players, which == Attempt::last);
      for (Index i = 0; i < batch.size(); ++i) {
        if (i + kAhead < batch.size() && !results_.empty()) prefetch(results_[some[i + kAhead]]);
        if (batch.postponed(i) || batch.needs_precision(i)) left.imprecise.push_back(some[i]);
        if (batch.postponed(i)) {
          left.postponed.push_back(some[i]);
        } else {
          visit_(some[i], batch.problem(i, batch.symmetric() ? End::upper : End::lower),
                 batch.problem(i, End::upper), which != Attempt::first);
        }
      }
    }
    return left;
  }

  const FeasibleSet& set_;
  const Request& request_;
  const SolverInfo& solver_;
  const SolverInfo& referee_;
  const Settings& settings_;
  const Visitor& visit_;
  std::span<const Interval> results_;
  std::mutex mutex_;
  std::vector<Worker> idle_;
};

std::vector<Index> order_of(const Queries& queries, Index first, Index count) {
  if (!queries.k00()) return spatial_order(queries.rows(), first, count);
  std::vector<Index> order(count);
  std::iota(order.begin(), order.end(), first);
  return order;
}

}  // namespace

void sweep(const Model& model, const FeasibleSet& set, const Queries& queries,
           const Request& request, const SolverInfo& solver, const Settings& settings,
           const Visitor& visit, std::span<const Interval> results) {
  Sweep work(model, set, request, solver, settings, visit, results);
  for (Index first = 0; first < queries.size(); first += kOrderedAtOnce) {
    const Index count = std::min(kOrderedAtOnce, queries.size() - first);
    const std::vector<Index> order = order_of(queries, first, count);
    const Index size = set.block_size(count);
    const auto block = [&](Index at, Index length) {
      work.solve_block(std::span(order).subspan(at, length));
    };
    if (solver.thread_safe) {
      for_each_block(count, size, block);
    } else {
      for (Index at = 0; at < count; at += size) block(at, std::min(size, count - at));
    }
  }
}

}  // namespace hypercircle
