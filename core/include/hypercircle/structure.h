// What a specialised solver can read of a problem, and how it answers. Everything here is a view
// for the solver: the core certifies from numbers of its own.
#pragma once

#include <cstddef>
#include <memory>
#include <optional>
#include <span>

#include "hypercircle/double_double.h"
#include "hypercircle/types.h"

namespace hypercircle {

struct Certificate {
  double bound = 0;  // V at c, or at 0 if that is smaller, with rounding added
  double gap = 0;    // how far above the true end the bound can be
  bool ok = false;   // the gap is within the tolerance
};

// Under a Euclidean noise bound, the Gram matrix's eigenvectors make V diagonal:
//   V(z) = delta·sqrt(p2 + |a − s∘z|²) + epsilon·|z| + d·z.
// A function is a pair (w, t). Its squared norm is |w|² + t²·p2, its misfit is |s∘w − d|, and its
// value at the query is a·w + t·p2. A trend's terms are coordinates whose s is so large that they
// cost no norm, and the core sets z = a/s there.
struct SpectralData {
  // Each can be read on to a multiple of 8 entries, where s is 1 and the others are 0. Only `a`
  // belongs to the query: the others are the same for the same end throughout a batch.
  std::span<const double> s, d, a;
  double p2 = 0;
  double delta = 0;
  double epsilon = 0;
  // The w of a function with t = 0 that fits with room to spare, if any does.
  std::span<const double> centre;
  double centre_norm = 0;
  double centre_misfit = 0;
  double penalty = 0;  // a ridge penalty to start from
};

struct SpectralVerdict {
  Certificate certificate;
  // By how much the witness may pass delta and epsilon, once rounding is counted. The core blends
  // it with the centre until it fits, which costs some of its value.
  double norm_excess = 0;
  double misfit_excess = 0;
};

class SpectralForm {
 public:
  virtual ~SpectralForm() = default;

  [[nodiscard]] virtual SpectralData data() const = 0;
  // Proposes z, the witness (w, t), or both; an empty span is left out. The lowest bound and the
  // highest witness of all proposals count.
  virtual SpectralVerdict propose(std::span<const double> z, std::span<const double> w,
                                  double t) = 0;
};

// Under a bound on each reading, the best c has few entries, and the Gram matrix G is never formed:
//   V(c) = delta·sqrt(k00 − 2·c·k + cᵀGc) + Σ radius_i·|c_i| + middle·c.
// T is double or DoubleDouble. Arrays by sample can be read on to a multiple of 8 entries.
template <class T>
struct KernelData {
  std::span<const T> k;
  T k00{};
  double delta = 0;
  std::span<const double> middle, radius;
  std::optional<Index> own{};  // the sample whose value the query is

  // A kernel value is within a rounding error times the scales of its two functionals.
  double scale = 0;
  std::span<const double> scales;
  // A value's gauge is its distance from a function that fits, as a share of the room on that side.
  double least_room = 1;   // as a share of the radius
  double sensitivity = 0;  // the largest gauge of an error of one scale

  // A trend adds the constraint that c reproduces each of its terms at the query. The core charges
  // trend_size for each unit of the distance from that.
  std::span<const T* const> trend_at_samples{};
  std::span<const T> trend_at_query{};
  double trend_size = 0;

  // Where to start: the c of the smallest function that fits, −Σ c_j·K(t_j, ·).
  std::span<const Index> start_samples;
  std::span<const DoubleDouble> start_c;
  std::size_t memory = 0;         // the bytes that a search may take for this end
  bool prefers_no_query = false;  // the witness will be written out, where small terms are best
};

// The function (x0 − Σ c_j·K(t_j, ·) + a trend)/tau, where x0 is the query's kernel section or else
// 0.
template <class T>
struct SparseProposal {
  std::span<const Index> samples;
  std::span<const T> c;
  double tau = 0;              // 0 offers no witness
  bool with_query = true;      // false offers only a witness
  std::span<const T> trend{};  // its coefficients, if there is one
};

// Without a witness, only the certificate is set. The arrays hold until the next call of any kind.
template <class T>
struct KernelVerdict {
  Certificate certificate;
  std::span<const T> values;       // of tau times the witness, at every sample
  std::span<const double> gauges;  // at most 1 where it fits
  double largest_gauge = 0;
};

// A few samples in numbered slots, whose kernel values come faster than a whole column.
template <class T>
class SampleList {
 public:
  virtual ~SampleList() = default;

  // Replaces a slot's sample, or adds the next slot.
  virtual void put(Index slot, Index sample) = 0;
  // Writes K(t_sample, ·) at each slot, and anything on to a multiple of 8 entries.
  virtual void row(Index sample, T* out) const = 0;
};

template <class T>
class KernelForm {
 public:
  virtual ~KernelForm() = default;

  [[nodiscard]] virtual KernelData<T> data() const = 0;
  // A column of G, which holds until the next call of any kind.
  [[nodiscard]] virtual std::span<const T> column(Index sample) = 0;
  // An empty list, which serves for as long as batches continue one another.
  [[nodiscard]] virtual std::unique_ptr<SampleList<T>> list() const = 0;
  // The lowest bound and the highest witness of all proposals count. A witness costs a sum over its
  // samples at every sample, whose results a search can use.
  virtual KernelVerdict<T> propose(const SparseProposal<T>& proposal) = 0;
};

}  // namespace hypercircle
