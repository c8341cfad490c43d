// The search in λ. The minimiser of V lies on a curve with one parameter:
//   β² = δ² + ε²/λ − Σ d²/(s² + λ),   P² = p² + Σ a²·λ/(s² + λ),   t = β/P,
// and the function at λ is the ridge fit plus t times the power function's direction. It is the
// best function in an ellipsoid around the true set, so once it nearly fits, it is nearly optimal.
#pragma once

#include "core/numeric/aligned.h"
#include "hypercircle/structure.h"
#include "solvers/spectral/sums.h"

namespace hypercircle {

struct CurvePoint {
  double lambda;
  double t;
};

// One end of query after query, each search starting from the last one's λ.
class LambdaSearch {
 public:
  void restart() { warm_ = warm_at_sample_ = 0; }
  // Proposes the minimiser and its witness, and returns the passes over the spectrum that it took.
  int solve(SpectralForm& form, double tolerance, const std::optional<CurvePoint>& guess);

 private:
  // The curve at one λ. Slopes are in log λ.
  struct Probe {
    double t, t_slope;
    double norm2, misfit2;
    double root, root_slope;  // of log(misfit/ε) − log(norm/δ), which is 0 at the minimiser
  };
  struct Outcome {
    CurvePoint at;
    SpectralVerdict verdict;
  };

  [[nodiscard]] Coordinatewise arrays() const;
  Probe probe(double lambda);
  Outcome propose(const CurvePoint& at);
  Outcome find_root(double start, double target);
  bool trade_norm_for_value(const Outcome& found);
  void move_toward_centre(const Outcome& found);

  SpectralForm* form_ = nullptr;
  SpectralData data_;
  int passes_ = 0;
  double warm_ = 0;
  double warm_at_sample_ = 0;  // where λ is often 0
  Aligned<double> w_, z_;
};

}  // namespace hypercircle
