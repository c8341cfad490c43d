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

  // The samples that the set works on, whose smallest scales it may have raised. A trend's basis
  // and its fit depend on the scales, so queries must be expressed in this dataset's.
  [[nodiscard]] virtual const Dataset& dataset() const = 0;

  // The set that answers a call of so many intervals, if that is not this one.
  [[nodiscard]] virtual std::shared_ptr<const FeasibleSet> for_call(Index /*intervals*/,
                                                                    bool /*readings*/) const {
    return nullptr;
  }
  // What a new reading of this scale adds to each end, whose c has this length. Throws InputError
  // if the noise says nothing of one.
  [[nodiscard]] virtual double reading_margin(double length, double scale) const = 0;
  // Whether an interval is c·d ± V, for a solver that is not shown d.
  [[nodiscard]] virtual bool blind() const { return false; }

  // How many of `count` neighbouring queries are best solved in one run of batches.
  [[nodiscard]] virtual Index block_size(Index count) const = 0;
  // The ways to pose these queries, from attempt 0 on, each more precise and more costly than the
  // last. Null once there are no more.
  [[nodiscard]] virtual std::unique_ptr<PosedBatch> batch(int attempt,
                                                          const Request& request) const = 0;
};

// What a feasible set is made from. The dataset and the referee must outlive it.
struct Setting {
  const Dataset& dataset;
  Assumptions assumptions;
  const Referee& referee;
};

// A ball is certified in a factor's coordinates, and a box from kernel values. Each throws
// Infeasible.
std::unique_ptr<FeasibleSet> ball_set(const Setting& setting);
std::unique_ptr<FeasibleSet> box_set(const Setting& setting);

// Normal noise comes down to a ball.
std::unique_ptr<FeasibleSet> normal_set(const Setting& setting);

// For that: a dataset whose smallest scales are raised as whitening needs, or null if it needs
// none.
std::shared_ptr<const Dataset> with_raised_scales(const Setting& setting);
struct BallOptions {
  double doubt = 0;                        // bounds the error of epsilon², as a share of it
  const Dataset* seen = nullptr;           // for a blind set, the readings that estimates come from
  std::shared_ptr<const Dataset> owner{};  // of the setting's dataset
  std::function<double(double length, double scale)> reading_margin{};
};
std::unique_ptr<FeasibleSet> exact_ball_set(const Setting& setting, BallOptions options);

// x rounded up to six digits, with a margin.
double suggestion(double x);
// A refusal, with the values that work rounded up so that they still do when typed back. `weights`
// has each row's weight in the proof.
Infeasible make_refusal(Bracket delta, Bracket epsilon, const Vector& weights);

}  // namespace hypercircle
