// Queries posed through kernel values, with no factorisation unless a solver asks for V itself.
#pragma once

#include "core/certify/kernel.h"
#include "core/problem/dataset.h"
#include "core/problem/posed_batch.h"

namespace hypercircle {

// The function −Σ c_j·K(t_j, ·), and a trend.
struct SparseFunction {
  std::vector<Index> samples;
  std::vector<DoubleDouble> c;
  std::vector<DoubleDouble> trend{};
};

template <class T>
SparseFunction copy_of(const Combination<T>& g) {
  SparseFunction out{{g.samples.begin(), g.samples.end()}, {}};
  for (const T& c : g.c) out.c.push_back(widened(c));
  for (const T& c : g.trend) out.trend.push_back(widened(c));
  return out;
}

// A box and a centre for one end. The lower end's are the negatives of the upper end's.
struct BoxEnd {
  Box box;  // centred on the centre, if there is one
  SparseFunction centre{};
  SparseFunction start{};  // which only steers searches
};

// A dataset under a model, with the centre that the referee found.
struct BoxModel {
  const Dataset& dataset;
  double delta;
  std::size_t memory;  // for one thread's search and columns
  BoxEnd lower, upper;
  double stiffness = 0;                  // of the pinned samples
  std::optional<KernelCentre> centre{};  // none if feasibility is too close to call
  double centre_correction = 0;
};

// T is double or DoubleDouble.
template <class T>
std::unique_ptr<PosedBatch> kernel_batch(const BoxModel& model, const Request& request);

}  // namespace hypercircle
