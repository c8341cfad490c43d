// Where a batch of queries' curves have their minima, found for all at once.
//
// An end is the minimum over λ of ±fit + sqrt(β²·P²). All three are smooth in log λ, and are linear
// in a or in its squares, so two matrix products give their polynomials on a window of log λ. A
// forecast is only a guess: the Curve checks it, and searches if it is off.
#pragma once

#include "core/l2/frame.h"
#include "core/linalg/packed.h"

namespace hypercircle {

struct Guess {
  double lambda;
  double t;
  double beta2;
};

class Forecast {
 public:
  explicit Forecast(const Frame& frame) : frame_(frame), middle_(std::log(frame.home)) {}

  // The window follows the batches. Once it misses most of one, there are no more guesses.
  void prepare(const Sections& sections);
  // `sign` is 1 for the upper end, and −1 for the lower.
  [[nodiscard]] std::optional<Guess> guess(Index i, double sign) const;

 private:
  void place_window();
  void solve(const Sections& sections);

  const Frame& frame_;
  double middle_;  // of the window, in log λ
  bool ready_ = false;
  bool abandoned_ = false;
  // A row for each power of the position in the window, which runs from −1 to 1.
  PackedMatrix fit_of_a_;
  PackedMatrix power_of_squares_;
  Vector beta2_;

  AlignedMatrix squares_;
  Matrix terms_;
  Matrix polynomials_;  // a row for each query: its fit's coefficients, then those of P²
  Matrix minima_;       // a row for each query: each end's position, t and β²
};

}  // namespace hypercircle
