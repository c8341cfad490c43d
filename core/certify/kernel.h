// The proof from kernel values alone, for a c with few entries. T is double or DoubleDouble.
#pragma once

#include <span>

#include "core/certify/rounding.h"
#include "core/noise/box.h"

namespace hypercircle {

template <class T>
struct KernelQuery {
  const T* k = nullptr;  // at every sample
  T k00{};
  double scale = 0;
  std::span<const DoubleDouble> trend{};  // its values on the trend's terms; empty without a query
};

// The function g = x0 − Σ c_j·K(t_j, ·), or the same without x0, and a trend that its norm leaves
// out.
template <class T>
struct Combination {
  std::span<const Index> samples;
  std::span<const T> c;
  bool with_query = false;
  std::span<const T> trend{};
};

// Whether the rest of this file can take it: its samples exist, and its numbers are of sane size.
template <class T>
bool well_formed(const Design& design, const Combination<T>& g);

struct Measured {
  double norm = 0;   // of g, from above
  double value = 0;  // at the query, to within error·scale
  double error = 0;  // of g's computed value on a functional of scale 1
  double norm2 = 0;  // below 0 only if the kernel is not positive semidefinite
};
// `values` are g's at every sample without its trend, from Loops::subtract_columns.
template <class T>
Measured measure(const Design& design, const KernelQuery<T>& query, const Combination<T>& g,
                 const T* values);
// Adds the trend to those values and to the measure. `reach` has each term's largest value at a
// sample, as a share of that sample's scale.
template <class T>
void add_trend(const Design& design, const KernelQuery<T>& query, const Combination<T>& g,
               const Vector& reach, T* values, Measured& measured);
// Only its value at the query, from below.
template <class T>
double least_value(const Design& design, const KernelQuery<T>& query, const Combination<T>& g);

// Where c misses the trend's constraint, both of these charge for the largest trend that fits.

// The true V from above, at the c of a g that has this norm.
template <class T>
double outer_bound(const Box& box, double delta, const KernelQuery<T>& query,
                   const Combination<T>& g, double norm);
// No function within the box has a smaller norm. g has no x0.
template <class T>
double least_norm(const Box& box, const Combination<T>& g, double norm);

// The function g/tau, corrected by interpolation at the pinned samples, and scaled down into a ball
// that is smaller than the one that solvers were given.
struct Corrected {
  double norm = kInfinity;  // from above
  double error = 0;         // of g/tau as its value on a functional of scale 1
  double correction = 0;    // bounds the correction's norm
};
// `stiffness` is interpolation_stiffness() of the pinned samples.
template <class T>
Corrected corrected(const Box& box, double delta, double stiffness, const Measured& g,
                    const T* values, double tau);

// The largest share of any sample's room that the errors in these values may take up, pinned
// samples aside. The function certainly fits if that is at most 1.
double room_in_doubt(const Box& box, const Corrected& f, const Vector& values);

// A function that fits, on whose values the box is centred.
struct KernelCentre {
  double norm;
  double doubt;  // its room_in_doubt(), below 1
};
// The share of the centre that brings a function within the box, from its gauges there.
double share_to_fit(const Box& box, const KernelCentre& centre, const Corrected& f,
                    std::span<const double> gauges, double largest_gauge);

}  // namespace hypercircle
