// One way to pose queries, batch after batch: it hands them to a solver, and to the referee for any
// witnesses that the solver leaves out.
#pragma once

#include <functional>

#include "core/design/functionals.h"
#include "core/problem/end_problem.h"
#include "core/problem/meter.h"
#include "core/problem/smoothed.h"
#include "hypercircle/intervals.h"

namespace hypercircle {

struct Request {
  const Functionals& queries;
  double tolerance;
  Coordinates coordinates;
  // For a weighted sum, delta·Σ|w|·sqrt(K(q,q)): its terms' size, however much they cancel.
  double terms = 0;
  bool keep_witnesses = false;
  bool assisted = true;
  std::function<void(const TracePoint&)> trace{};

  // The largest gap that is ok, where `size` is delta·sqrt(k00).
  [[nodiscard]] double tolerated(double width, double size) const {
    return tolerance * width + 1e-13 * std::max(size, terms);
  }
};

struct Players {
  Solver& solver;
  std::function<Solver&()> referee;  // made on first need
  bool same;                         // they are one method, so a second run would find no more
  Meter& meter;
};

class PosedBatch : public Batch {
 public:
  // If it is `symmetric`, both ends are one problem, and only the upper one is wanted.
  explicit PosedBatch(const Request& request, bool symmetric = false)
      : request_(request), symmetric_(symmetric) {}

  [[nodiscard]] bool symmetric() const { return symmetric_; }

  // The most queries that solve() takes.
  [[nodiscard]] virtual Index capacity() const = 0;
  // Unless this is the `last` attempt, the solver is spared queries that need a more precise one.
  void solve(std::span<const Index> queries, const Players& players, bool last);

  [[nodiscard]] Index size() const final { return std::ssize(queries_); }
  [[nodiscard]] EndProblem& problem(Index query, End end) final;
  [[nodiscard]] bool continues() const final {
    return refereeing_ ? consultations_ > 1 : batches_ > 1;
  }

  // Whether a query's interval is within the tolerance.
  [[nodiscard]] bool solved(Index query) const;
  // After solve(): it is not, and the referee could do no better in this precision.
  [[nodiscard]] bool needs_precision(Index query) const;
  [[nodiscard]] bool postponed(Index query) const {
    return !postponed_.empty() && postponed_[query];
  }

  // For its problems.
  [[nodiscard]] const Request& request() const { return request_; }
  [[nodiscard]] Index index_of(Index query) const { return queries_[query]; }
  [[nodiscard]] Meter& meter() const { return players_->meter; }
  [[nodiscard]] Smoothed& smoothed() { return smoothed_; }
  [[nodiscard]] bool refereeing() const { return refereeing_; }
  void consult_referee();
  [[nodiscard]] double width(Index query) const;
  [[nodiscard]] double allowed_gap(Index query) const;

 protected:
  // Resets the first problems for these queries, after adding any that it lacks.
  virtual void pose(std::span<const Index> queries) = 0;
  // Each query's lower end, and then its upper one.
  void add(EndProblem& problem) { problems_.push_back(&problem); }

 private:
  [[nodiscard]] const Record& record(Index query, Index end) const {
    return problems_[2 * query + (symmetric_ ? 1 : end)]->record();
  }
  [[nodiscard]] bool within(Index query, double Record::*bound, double share) const;

  const Request& request_;
  bool symmetric_;
  std::vector<EndProblem*> problems_;
  Smoothed smoothed_;
  const Players* players_ = nullptr;
  std::span<const Index> queries_;
  Index batches_ = 0;
  Index consultations_ = 0;
  bool may_postpone_ = false;
  bool refereeing_ = false;
  bool refereed_ = false;
  std::vector<bool> postponed_;
};

}  // namespace hypercircle
