// linf noise: each sample has a range, the intersection of its repeats' ranges.
#pragma once

#include <vector>

#include "core/noise/noise_set.h"

namespace hypercircle {

class Box final : public NoiseSet {
 public:
  Box(const Readings& readings, double epsilon);

  [[nodiscard]] NoiseTerm term() const override;
  // With each range shrunk about its middle by a share. It serves searches only.
  [[nodiscard]] Box shrunk(double share) const;
  // For the negated readings.
  [[nodiscard]] Box negated() const;
  // Measures the gauge from these values, which must lie strictly inside the ranges.
  void centre_on(const Vector& values);

  const Design* design;
  std::optional<Index> contradicted;     // a sample whose repeats certainly contradict each other
  bool missed = false;                   // some repeats contradict each other, if only by rounding
  std::vector<Index> low_row, high_row;  // the rows that set each range's ends
  Vector middle;                         // padded, as the radius is
  Vector radius;                         // certainly no less than the true one
  Vector slop;                           // and no more than this above it
  TrendSize trend_size;
  // With a trend, solvers are given at least this ball, in which no value moves by 1e-9 of its
  // room.
  double negligible_norm = 0;
  // Samples whose ranges leave no room. A function can only be made to fit them by interpolation.
  std::vector<Index> pinned;

  // The gauge of a value is its distance from the centre, as a share of the room on that side: the
  // value fits if that is at most 1. These arrays are padded with zeros.
  Vector centre;
  Vector up;  // 1/room
  Vector down;
  double least_room = 1;   // as a share of the radius
  double sensitivity = 0;  // the largest gauge of an error of one scale, pinned samples aside
};

}  // namespace hypercircle
