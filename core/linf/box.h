// What linf noise allows at each sample: a range, from the intersection of its repeats' ranges.
#pragma once

#include <vector>

#include "core/samples/dataset.h"

namespace hypercircle {

struct Box {
  // The ranges for this epsilon, each shrunk about its middle by a share.
  Box(const Dataset& data, double epsilon, double shrink = 0);

  // Measures the gauge from these values, which must lie strictly inside the ranges.
  void centre_on(const Vector& values, const Dataset& data);

  std::optional<Index> contradicted;     // a sample whose repeats certainly contradict each other
  bool missed = false;                   // they contradict each other, if only by rounding
  std::vector<Index> low_row, high_row;  // the rows that set each range's ends
  Vector middle;
  Vector radius;  // certainly no less than the true one
  Vector slop;    // and no more than this above it
  // Samples whose repeats leave no room. A function can only be made to fit them by interpolation.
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
