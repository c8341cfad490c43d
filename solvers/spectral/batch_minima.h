// Where a batch of queries' curves have their minima, estimated for all at once.
//
// An end is the minimum over λ of ±fit + sqrt(β²·P²). All three are smooth in log λ, and are linear
// in a or in its squares, so two matrix products give their polynomials on a window of log λ.
#pragma once

#include "core/linalg/packed.h"
#include "hypercircle/dual_problem.h"
#include "solvers/spectral/lambda_search.h"

namespace hypercircle {

// Between restarts, it serves batches that continue one another.
class BatchMinima {
 public:
  void restart() {
    abandoned_ = false;
    beta2_.resize(0);
  }
  // The window follows the batches. Once it misses most of one, there are no more estimates.
  void estimate(Batch& batch);
  [[nodiscard]] std::optional<CurvePoint> at(Index query, End end) const;

 private:
  void gather(Batch& batch);
  void place_window();
  void minimise();

  SpectralData shared_;  // of the upper end
  double middle_ = 0;    // of the window, in log λ
  bool ready_ = false;
  bool abandoned_ = false;
  bool has_readings_ = true;  // normal noise leaves them out, and then the fit is 0
  // A row for each power of the position in the window, which runs from −1 to 1.
  PackedMatrix fit_of_a_;
  PackedMatrix power_of_squares_;
  Vector beta2_;

  AlignedMatrix a_, squares_;  // a column for each query
  Vector p2_;
  Matrix terms_;
  Matrix polynomials_;  // a row for each query: its fit's coefficients, then those of P²
  Matrix minima_;       // a row for each query: each end's position and t
};

}  // namespace hypercircle
