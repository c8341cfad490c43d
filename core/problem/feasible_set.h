// The functions that fit a model: what is proven of them, and how queries about them are posed.
#pragma once

#include "core/problem/dataset.h"
#include "core/problem/posed_batch.h"
#include "hypercircle/referee.h"

namespace hypercircle {

class FeasibleSet {
 public:
  virtual ~FeasibleSet() = default;

  // Whether some function is known to fit.
  [[nodiscard]] virtual bool feasible() const = 0;
  [[nodiscard]] virtual Bracket delta_needed() const = 0;
  // What to throw, once there is a proof that nothing fits.
  [[nodiscard]] virtual Infeasible refusal() const = 0;

  // How many of `count` neighbouring queries are best solved in one run of batches.
  [[nodiscard]] virtual Index block_size(Index count) const = 0;
  // The ways to pose these queries, from attempt 0 on, each more precise and more costly than the
  // last. Null once there are no more.
  [[nodiscard]] virtual std::unique_ptr<PosedBatch> batch(int attempt, const Request& request) const = 0;
};

// What a feasible set is made from. The dataset and the referee must outlive it.
struct Setting {
  const Dataset& dataset;
  Assumptions assumptions;
  const Referee& referee;
};

// A ball is certified in a factor's coordinates, and a box from kernel values. Each throws Infeasible.
std::unique_ptr<FeasibleSet> ball_set(const Setting& setting);
std::unique_ptr<FeasibleSet> box_set(const Setting& setting);

// A refusal, with the values that work rounded up so that they still do when typed back. `weights`
// has each row's weight in the proof.
Infeasible make_refusal(Bracket delta, Bracket epsilon, const Vector& weights);

}  // namespace hypercircle
