#include "core/problem/posed_batch.h"

#include <fmt/format.h>

namespace hypercircle {
namespace {

constexpr double kAllowedShare =
    0.98;  // of the tolerance; the rest is for rounding the ends outward
constexpr double kRefereeShare = 0.95;  // of that, so that another solver has room to reach it

}  // namespace

void PosedBatch::solve(std::span<const Index> queries, const Players& players, bool last) {
  players_ = &players;
  queries_ = queries;
  ++batches_;
  refereed_ = false;
  postponed_.clear();
  pose(queries);
  may_postpone_ = !last;
  if (!request_.assisted) consult_referee();  // which chooses the precision
  meter().run(true);
  players.solver.solve_batch(*this);
  meter().run(false);
  may_postpone_ = false;
  for (Index query = 0; query < size() && !players.same && !refereed_; ++query) {
    if (!solved(query)) consult_referee();
  }
}

EndProblem& PosedBatch::problem(Index query, End end) {
  if (query < 0 || query >= size()) {
    throw SolverError(fmt::format("a solver asked for query {} of a batch of {}", query, size()));
  }
  return *problems_[2 * query + (end == End::upper ? 1 : 0)];
}

void PosedBatch::consult_referee() {
  if (refereed_ || refereeing_) return;
  const CoreTime time(meter());
  ++consultations_;
  refereeing_ = true;
  players_->referee().solve_batch(*this);
  refereeing_ = false;
  refereed_ = true;
  for (Index query = 0; query < size() && may_postpone_; ++query)
    postponed_.push_back(needs_precision(query));
}

// Until the referee has run it is known only from below, which makes a solver's test stricter.
double PosedBatch::width(Index query) const {
  const Record &lower = record(query, 0), &upper = record(query, 1);
  const auto best = [](const Record& end) { return std::min(end.bound, end.reachable); };
  return std::max(refereed_ ? best(lower) + best(upper) : lower.inner + upper.inner, 0.0);
}

double PosedBatch::allowed_gap(Index query) const {
  return kAllowedShare * request_.tolerated(width(query), record(query, 0).size);
}

bool PosedBatch::within(Index query, double Record::*bound, double share) const {
  const Record &lower = record(query, 0), &upper = record(query, 1);
  const double width = std::max(lower.*bound + upper.*bound, 0.0);
  const double gap = std::min(std::max(lower.gap(lower.*bound), upper.gap(upper.*bound)), width);
  return gap <= share * kAllowedShare * request_.tolerated(width, lower.size);
}

bool PosedBatch::solved(Index query) const { return within(query, &Record::bound, 1); }

bool PosedBatch::needs_precision(Index query) const {
  return !solved(query) && !within(query, &Record::reachable, kRefereeShare);
}

}  // namespace hypercircle
