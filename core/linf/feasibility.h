// Whether any function fits under linf noise, and a centre that does with room to spare.
#pragma once

#include <optional>

#include "core/linf/active_set.h"

namespace hypercircle {

// The function −Σ c_j·K(t_j, ·), corrected by interpolation at the pinned samples.
struct Centre {
  std::vector<Contact> contacts;
  double norm = 0;        // from above
  double mass = 0;        // Σ |c_j|·scale_j
  double correction = 0;  // bounds the correction's norm
  // A value whose gauge is at most 1/margin certainly fits.
  double margin = 1;
};

struct Feasibility {
  Box box;                        // centred on the centre, if there is one
  std::optional<Centre> centre;   // none if feasibility is too close to call
  std::vector<Contact> contacts;  // of the smallest function that fits
  Bracket delta_needed{};
  // A function's errors at the pinned samples, each at most e, are interpolated by a function
  // whose norm is at most stiffness·e.
  double stiffness = 0;
};

// Throws Infeasible.
Feasibility check_feasible(const Dataset& data, double delta, double epsilon, std::size_t bytes);

// Throws Infeasible, with the values that would work. The second is told the delta that would.
[[noreturn]] void refuse_box(const Dataset& data, double delta, double epsilon, std::size_t bytes);
[[noreturn]] void refuse_box(const Dataset& data, double delta, double epsilon,
                             Bracket delta_needed, std::size_t bytes);

// The norm of the function that corrects f at the pinned samples. `values` holds f·tau.
template <class T>
double pinned_correction(const Feasibility& feasibility, const Dataset& data,
                         const Aligned<T>& values, double tau, double error) {
  double worst = 0;
  for (const Index i : feasibility.box.pinned) {
    worst = std::max(worst, std::abs(lead(values[i]) / tau - feasibility.box.middle[i]) +
                                error * data.scales()[i] + feasibility.box.slop[i]);
  }
  return worst == 0 ? 0 : worst * feasibility.stiffness;
}

}  // namespace hypercircle
