// Both ends of query after query under linf noise, with their certificates.
#pragma once

#include <array>

#include "core/linf/feasibility.h"
#include "core/problem/end_problem.h"
#include "core/samples/functionals.h"

namespace hypercircle {

// One end, whatever its precision. c is the problem's: that of the upper end for ±d.
class BoxEnd {
 public:
  virtual ~BoxEnd() = default;

  [[nodiscard]] virtual const EndProblem::Facts& facts() const = 0;
  [[nodiscard]] virtual int steps() const = 0;
  virtual void minimiser(Vector& c) const = 0;
  // An upper bound on the true V(c); nothing if c reaches beyond the samples that are at hand.
  virtual std::optional<double> outer(const Vector& c) = 0;
  [[nodiscard]] virtual std::optional<Expansion> witness() const = 0;
};

class BoxSearch {
 public:
  virtual ~BoxSearch() = default;
  // The lower and upper ends, which hold until the next call.
  virtual std::array<BoxEnd*, 2> search(const Functionals& queries, Index query, double target) = 0;
};

// T is double or DoubleDouble. `bytes` limits its caches and supports.
template <class T>
std::unique_ptr<BoxSearch> box_search(const Dataset& data, const Feasibility& feasibility,
                                      double delta, std::size_t bytes);

}  // namespace hypercircle
