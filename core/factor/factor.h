// The whitened Gram matrix as U·diag(s²)·Uᵀ, with bounds on everything that this leaves out.
// docs/proof.md derives each of them.
//
// For a query and any c, write z = Uᵀc and c⊥ for the rest of c. The true ‖x0 − Qᵀc‖ is at most
//   sqrt(p² + |a − s∘z|² + omitted·|c⊥|² + omitted_cross·|c|) + factor_error·|c| + a_error.
// Rounding in the kernel's values is already inside s and p, as a little white noise in f.
//
// With a trend, all this is on the part of c that the trend's terms do not see, and x0 is less the
// smallest c that reproduces them. That c's coordinates follow those of the rank.
#pragma once

#include <span>
#include <vector>

#include "core/design/functionals.h"
#include "core/factor/kernel_sum.h"
#include "core/numeric/aligned.h"

namespace hypercircle {

// Each bounds a spectral norm.
struct FactorErrors {
  double omitted = 0;       // of the part of the Gram matrix that a thin factor leaves out
  double gram_error = 0;    // of U·diag(s²)·Uᵀ less the true Gram matrix
  double factor_error = 0;  // of the rounding in the factor itself, and in the samples' places
  double trend_error = 0;   // of the trend's columns, as the coordinates take them to be
};

// One query in a Factor's coordinates. Arrays are padded with zeros.
struct ProjectedQuery {
  const double* a = nullptr;
  double p2 = 0;
  double k00 = 0;            // from above
  double k00_error = 0;      // the white noise that p2 holds for the query's rounding
  double k_error = 0;        // bounds the distance of U·(s∘a) from the true whitened k
  double a_error = 0;        // bounds the rounding of a
  double omitted_cross = 0;  // twice the query's inner product with what is omitted, for |c| = 1
  // A query at or near a sample is that sample's value plus a small functional, whose coordinates
  // are `rest`. Errors then grow with c's distance from that sample's unit vector, not with |c|.
  std::optional<Index> anchor{};
  const double* rest = nullptr;
  double anchor_norm = 0;  // of that unit vector, whitened
  double trend_norm = 0;   // of the c that reproduces the trend
};

// Reusable room for a batch of them.
struct ProjectedQueries {
  std::vector<ProjectedQuery> list;
  AlignedMatrix k;
  AlignedMatrix a;

  // Clears the list, and returns k and a to be filled.
  auto resize(Index count, Index k_rows, Index a_rows) {
    list.assign(count, {});
    return std::pair(k.reshape(k_rows, count), a.reshape(a_rows, count));
  }
};

// Whitened readings d in a Factor's coordinates.
struct ProjectedReadings {
  Vector d;  // Uᵀd with the trend's part, and then the norm of the rest of d if there is any
  double error = 0;
};

class Factor {
 public:
  virtual ~Factor() = default;

  // With `anchored`, each query is taken relative to its nearest sample, which costs more. The
  // trend's coordinates are multiplied by their s.
  virtual void project(const Functionals& queries, std::span<const Index> which, bool anchored,
                       double trend_s, ProjectedQueries& out) const = 0;
  [[nodiscard]] virtual bool can_anchor() const { return false; }
  [[nodiscard]] virtual ProjectedReadings project(const Vector& readings) const = 0;
  // The function with these coordinates. It must not outlive the factor.
  [[nodiscard]] virtual std::unique_ptr<KernelSum> function(const Vector& w) const = 0;
  // Brings a function's coefficients, which were found in double, to the factor's own precision.
  // It has the coordinates w.
  virtual void refine(const Functionals& /*queries*/, Index /*query*/, const Vector& /*w*/,
                      Expansion& /*function*/) const {}
  // U, with a row for each sample. The trend's columns follow, and then any for the rest of the
  // readings.
  [[nodiscard]] virtual std::shared_ptr<const Matrix> vectors(const Vector& readings,
                                                              Index columns) const = 0;

  Vector bare;  // the singular values; s² is their square plus `omitted`
  FactorErrors errors;
  double least_eigenvalue = 0;  // of the true Gram matrix, from below
  Index rank = 0;
  Index trend_terms = 0;
  double decay = 0;  // a thin factor's residual falls as this power of its rank
  bool thin = false;
  bool truncated = false;  // it stopped at a limit, not at rounding level
};

// A new factor, and the readings that were carried through its making.
struct Factorised {
  std::unique_ptr<Factor> factor;
  ProjectedReadings readings;
};

// What the trend's error adds to the factor's and to the readings'. A function's trend is no larger
// at the samples than the rest of it and the readings together.
inline double trend_factor_error(const Design& design, double trend_error) {
  return trend_error * design.spread();
}
inline double trend_reading_error(const Vector& readings, double trend_error) {
  return 2 * trend_error * readings.norm();
}

// Throws if a query's p² is negative beyond rounding, which only a user's own values can cause.
void check_consistent(double p2, double k00, Index query);

}  // namespace hypercircle
