// Estimates of the kernel, delta and epsilon. No data can prove them, so they carry no guarantee.
#pragma once

#include <optional>
#include <string>
#include <vector>

#include "hypercircle/basis.h"
#include "hypercircle/execution.h"
#include "hypercircle/kernel.h"
#include "hypercircle/model.h"

namespace hypercircle {

// What the user knows, which is kept. So are the samples' scales, covariance and logarithms.
struct Known {
  Noise noise = Noise::l2;
  std::optional<Kernel> kernel{};
  std::optional<double> delta{};
  std::optional<double> epsilon{};
  // Replaces Samples::offset. A kernel and a delta without an offset speak of f itself, so then it
  // is 0; otherwise it is fitted.
  std::optional<double> offset{};
  // Inputs whose logarithm is not to be tried, because some query is not positive there.
  std::vector<Index> never_log{};
  double confidence = 0.95;  // these two are for normal noise alone
  Scope scope = Scope::each;
  // Replaces Samples::trend. If neither gives one, a trend is taken where it clearly helps, unless
  // the kernel, delta or the offset is known or the scope is adaptive. Trend::none rules that out.
  std::optional<Trend> trend{};
};

// Fitted values have few digits, and read back exactly from their shortest decimal form.
struct Tuning {
  Kernel kernel;
  Basis basis;              // its samples have the chosen offset, trend and logarithms
  Assumptions assumptions;  // feasible on all the rows
  double deviation = 0;   // the largest plausible noise deviation, in units of the samples' scales
  Vector residuals;       // of the most likely fit, in the data's own units
  double leverage = 0;    // that fit's mean weight on a row's own value: 1 if it interpolates
  Index fitted_rows = 0;  // how many rows the likelihood saw
  double misfit = 0;      // the norm of those residuals, as epsilon measures it
  bool capped = false;    // a known epsilon held the noise below what the likelihood allows
  bool fine_detail = false;  // only runs of neighbouring rows showed the length scale
  Known known{};             // what was given
  // The same kernel under normal noise. Only if the noise is l2 and epsilon was not given.
  std::optional<Assumptions> if_normal{};
  // Whole sentences, which every front end must show. They are those of review().
  std::vector<std::string> warnings{};

  [[nodiscard]] Trend trend() const { return basis.samples().trend; }
  // Tuning itself seldom needs the factorisation that this does.
  [[nodiscard]] Model model(const Execution& execution = {}) const {
    return {basis, assumptions, execution};
  }
};

// Throws InputError, or Infeasible if what is known leaves no function that fits. The result does
// not depend on the number of threads.
[[nodiscard]] Tuning tune(Samples samples, const Known& known = {}, const Limits& limits = {},
                          const Execution& execution = {});
// The same without the warnings, for a caller that runs review() itself.
[[nodiscard]] Tuning tune_unreviewed(Samples samples, const Known& known, const Limits& limits,
                                     const Execution& execution);

// Some rows are bounded from the others alone. Epsilon is estimated again without them, or if it
// was given, everything else is.
// Passing is weak evidence: say "not refuted".
struct HeldOut {
  Index rows = 0;
  double distance = 0;  // the norm of the rows' distances from their intervals
  double allowed = 0;   // what noise alone can explain: a given l2 or linf epsilon, in its own norm
  [[nodiscard]] bool refuted() const { return distance > allowed; }
};

struct Residual {
  Index row = 0;     // from 0
  double value = 0;  // the row's value minus the fit, in the data's own units
};

// What the data say about tuned values, and what the user should be told.
struct Review {
  double median_width = 0;  // between the samples; under Scope::all, for a call of 400 intervals
  Index width_rows = 0;  // the rows that gave it: not all of a large table, whose band is narrower
  std::optional<double> normal_width{};  // the same under Tuning::if_normal
  std::optional<HeldOut> held_out{};     // none with too few rows, or if nothing was estimated
  std::vector<Residual> largest_residuals{};
  std::vector<std::string> warnings{};  // whole sentences
};

[[nodiscard]] Review review(const Tuning& tuning, const Limits& limits = {},
                            const Execution& execution = {});

}  // namespace hypercircle
