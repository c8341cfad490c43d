// What the core asks of the default solvers, since it holds no search of its own: functions that
// fit, proofs that none does, and witnesses. Their work is checked like anyone's.
#pragma once

#include <cstdint>
#include <span>

#include "hypercircle/solver.h"
#include "hypercircle/structure.h"

namespace hypercircle {

// Upper bounds for a function that the core has checked.
struct Checked {
  double norm = 0;
  double misfit = 0;
  double fitted_norm = 0;  // of it or a correction that certainly fits; infinite if neither does
};

// A model with no query, in spectral coordinates. The core keeps what each call proves.
class SpectralFit {
 public:
  virtual ~SpectralFit() = default;

  // Its `a` and `centre` are empty.
  [[nodiscard]] virtual SpectralData data() const = 0;
  // The largest certified misfit and norm that fit.
  [[nodiscard]] virtual double allowed_misfit() const = 0;
  [[nodiscard]] virtual double allowed_norm() const = 0;

  virtual Checked check(std::span<const double> w) = 0;
  // Makes w the centre. Searches will be told to start from this penalty.
  virtual void adopt_centre(std::span<const double> w, double penalty) = 0;
  // The least norm that z proves of any function within the model's epsilon.
  virtual double least_norm(std::span<const double> z) = 0;
  // Tries to prove with z that the least epsilon found so far is the least there is.
  virtual void refute_epsilon(std::span<const double> z) = 0;
};

// The same with kernel values. Its data have no `k`, and its proposals are only priced.
template <class T>
class KernelFit : public KernelForm<T> {
 public:
  struct Evidence {
    double least_norm;   // that c proves of any function within the ranges
    double norm;         // of the function −Σ c_j·K(t_j, ·), from above
    double fitted_norm;  // of it or a correction that certainly fits; infinite if neither does
    double excess;       // how far outside the ranges that were posed it may be, in radii
  };

  // Poses the ranges of this epsilon, each shrunk about its middle by a share. False if repeats
  // leave one empty.
  virtual bool pose(double epsilon, double shrink) = 0;
  // Checks c against the whole ranges of that epsilon. The core keeps what it proves.
  virtual Evidence check(const SparseProposal<T>& function) = 0;
  // Makes that function the centre, if it fits the model with room to spare.
  virtual bool adopt_centre(const SparseProposal<T>& function) = 0;
  // Searches will be told to start from it.
  virtual void adopt_start(const SparseProposal<T>& function) = 0;
};

struct KernelFits {
  KernelFit<double>& plain;
  KernelFit<DoubleDouble>* precise;  // null if the kernel has only doubles
  double delta;
  double epsilon;
  double ample_epsilon;  // at which every range holds the whole ball
};

class Referee {
 public:
  enum class Question : std::uint8_t {
    feasibility,    // find a centre, or prove that nothing fits
    least_delta,    // at the model's epsilon
    least_epsilon,  // at the model's delta
  };

  virtual ~Referee() = default;

  virtual void examine(SpectralFit& fit, Question question) const = 0;
  virtual void examine(const KernelFits& fits, Question question) const = 0;
  // A solver that offers a witness for every problem under this noise.
  [[nodiscard]] virtual const SolverInfo& solver(Noise noise) const = 0;
};

}  // namespace hypercircle
