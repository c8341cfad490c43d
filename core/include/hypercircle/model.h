// The set of functions that fit the samples and the assumptions.
#pragma once

#include <cstdint>
#include <memory>
#include <string_view>

#include "hypercircle/basis.h"
#include "hypercircle/errors.h"
#include "hypercircle/execution.h"

namespace hypercircle {

enum class Noise : std::uint8_t { l2, linf };
[[nodiscard]] std::string_view name(Noise noise);

struct Assumptions {
  double delta = 0;    // ‖f − offset‖ ≤ delta
  double epsilon = 0;  // ‖f(x) − y‖ ≤ epsilon, in the norm below
  Noise noise = Noise::l2;
};

class FeasibleSet;
class Referee;

// Immutable, cheap to copy, and safe to share between threads. The constructors throw InputError,
// or Infeasible if no function fits.
class Model {
 public:
  Model(Samples samples, const Kernel& kernel, const Assumptions& assumptions);
  // Models made from one Basis share its factorisation.
  Model(Basis basis, const Assumptions& assumptions, const Execution& execution = {});
  // The others ask the default solvers for a function that fits. This one asks a referee of your
  // own, which must outlive the model.
  Model(Basis basis, const Assumptions& assumptions, const Execution& execution, const Referee& referee);

  [[nodiscard]] const Basis& basis() const { return basis_; }
  [[nodiscard]] const Assumptions& assumptions() const { return assumptions_; }
  // The norm of the smallest function that fits the samples to within epsilon.
  [[nodiscard]] Bracket delta_needed() const;
  // The same from above; infinite if no function is known to fit.
  [[nodiscard]] double smallest_delta() const { return delta_needed().high; }

  [[nodiscard]] const FeasibleSet& feasible_set() const { return *set_; }
  [[nodiscard]] const Referee& referee() const { return *referee_; }

 private:
  Basis basis_;
  Assumptions assumptions_;
  const Referee* referee_;
  std::shared_ptr<const FeasibleSet> set_;
};

}  // namespace hypercircle
