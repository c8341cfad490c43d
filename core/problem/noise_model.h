// What a noise model does for the rest of the core: it poses the two problems of each query.
#pragma once

#include <functional>
#include <span>

#include "core/problem/end_problem.h"
#include "core/samples/functionals.h"

namespace hypercircle {

using Visitor = std::function<void(Index query, EndProblem& lower, EndProblem& upper)>;

class NoiseModel {
 public:
  virtual ~NoiseModel() = default;

  [[nodiscard]] virtual Bracket delta_needed() const = 0;
  // Whether some function is known to fit.
  [[nodiscard]] virtual bool feasible() const = 0;
  // Throws Infeasible, for which there must be a proof.
  [[noreturn]] virtual void refuse() const = 0;
  // How many of `count` neighbouring queries are best posed in one call.
  [[nodiscard]] virtual Index block_size(Index count) const = 0;
  // Visits each query once, in the lowest precision that can reach the tolerance.
  virtual void pose(const Functionals& queries, std::span<const Index> which,
                    const Request& request, const Visitor& visit) const = 0;
};

// x rounded up to six digits, with a margin so that it works when typed back.
double suggestion(double x);

// The few rows whose weights stand out, heaviest first.
std::vector<std::ptrdiff_t> heaviest_rows(const Vector& weights);

}  // namespace hypercircle
