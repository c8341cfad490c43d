// The whitened Gram matrix as U·diag(s²)·Uᵀ, with bounds on everything that this leaves out.
//
// For a query and any c, write z = Uᵀc and c⊥ for the rest of c. The true ‖x0 − Qᵀc‖ is at most
//   sqrt(p² + |a − s∘z|² + spill·|c⊥|² + cross·|c|) + drift·|c| + the section's drift.
// Rounding in the kernel's values is already inside s and p, as a little white noise in f.
#pragma once

#include <span>
#include <vector>

#include "core/basis/kernel_sum.h"
#include "core/numeric/aligned.h"
#include "core/samples/functionals.h"

namespace hypercircle {

// One query in a Spectrum's coordinates. Arrays are padded with zeros.
struct Section {
  const double* a = nullptr;
  double p2 = 0;
  double k00 = 0;  // from above
  double cross = 0;
  double drift = 0;
  // For a function t·K(q, ·) − Σ α_i·K(t_i, ·): how far the true k, and k00, are from the model's.
  double coupling = 0;
  double rounding = 0;
  // A query at or near a sample is that sample's value plus a small functional, whose coordinates
  // are `rest`. Errors then grow with c's distance from that sample's unit vector, not with |c|.
  std::optional<Index> anchor{};
  const double* rest = nullptr;
  double anchor_norm = 0;
};

// Reusable room for a block of sections.
struct Sections {
  std::vector<Section> list;
  AlignedMatrix k;
  AlignedMatrix a;

  // Clears the list, and returns k and a to be filled.
  auto resize(Index count, Index k_rows, Index a_rows) {
    list.assign(count, {});
    return std::pair(k.reshape(k_rows, count), a.reshape(a_rows, count));
  }
};

class Spectrum {
 public:
  virtual ~Spectrum() = default;

  // With `anchored`, each query is taken relative to its nearest sample, which costs more.
  virtual void project(const Functionals& queries, std::span<const Index> which, bool anchored,
                       Sections& out) const = 0;
  [[nodiscard]] virtual bool can_anchor() const { return false; }
  // The function with these coordinates. It must not outlive the spectrum.
  [[nodiscard]] virtual std::unique_ptr<KernelSum> function(const Vector& w) const = 0;
  // Brings a function's coefficients, which were found in double, to the factor's own precision.
  // It has the coordinates w.
  virtual void refine(const Functionals& /*queries*/, Index /*query*/, const Vector& /*w*/,
                      Expansion& /*function*/) const {}
  // U, with a row for each sample.
  [[nodiscard]] virtual const Matrix& vectors() const = 0;

  Index rank = 0;
  // One more than the rank if U is thin: the last coordinate is the part of d outside the factor.
  Index dimension = 0;
  Vector s;                // padded with ones
  Vector gamma;            // Uᵀd, padded with zeros
  Vector unspilt;          // s without the spill
  double largest = 0;      // of s
  double spill = 0;        // bounds the part of the Gram matrix that a thin factor leaves out
  double defect = 0;       // bounds the distance between the model's Gram matrix and the true one
  double drift = 0;        // bounds the error of the factor itself
  double value_drift = 0;  // bounds the error of gamma
  double lowest = 0;       // a lower bound on the true Gram matrix's eigenvalues
  double decay = 0;        // a thin factor's residual falls as this power of its rank
  bool thin = false;
  bool truncated = false;  // it stopped at a limit, not at rounding level

 protected:
  void set_coordinates(const Vector& values, const Vector& data) {
    dimension = values.size();
    s.setOnes(padded(dimension));
    gamma.setZero(padded(dimension));
    unspilt = values;
    s.head(dimension) = (values.array().square() + spill).sqrt();
    gamma.head(dimension) = data;
    largest = s.head(dimension).maxCoeff();
  }
};

// Throws if a query's p² is negative beyond rounding, which only a user's own values can cause.
void check_consistent(double p2, double k00, Index query);

}  // namespace hypercircle
