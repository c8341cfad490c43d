// The set of functions that fit the samples and the assumptions.
#pragma once

#include <cstdint>
#include <memory>
#include <string>
#include <string_view>

#include "hypercircle/basis.h"
#include "hypercircle/errors.h"
#include "hypercircle/execution.h"

namespace hypercircle {

enum class Noise : std::uint8_t {
  l2,      // the errors' Euclidean norm is at most epsilon
  linf,    // each error is at most epsilon
  normal,  // the errors are independent and normal, with a deviation of at most epsilon
};
[[nodiscard]] std::string_view name(Noise noise);

// What holds with the stated confidence, under normal noise.
enum class Scope : std::uint8_t {
  each,      // each interval by itself
  all,       // all the intervals of a call at once
  adaptive,  // every interval at every step, even if the inputs were chosen from earlier readings
};
[[nodiscard]] std::string_view name(Scope scope);

struct Assumptions {
  double delta = 0;    // ‖f − offset‖ ≤ delta
  double epsilon = 0;  // bounds the errors f(x) − y
  Noise noise = Noise::l2;
  double confidence = 0.95;  // these two are for normal noise alone
  Scope scope = Scope::each;
};

// What the intervals promise, in one plain sentence with no full stop.
[[nodiscard]] std::string guarantee(const Assumptions& assumptions, bool readings = false);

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
  Model(Basis basis, const Assumptions& assumptions, const Execution& execution,
        const Referee& referee);

  [[nodiscard]] const Basis& basis() const { return basis_; }
  [[nodiscard]] const Assumptions& assumptions() const { return assumptions_; }
  // The norm of the smallest function that fits the samples to within epsilon. Under normal
  // noise, the smallest that the readings do not refute.
  [[nodiscard]] Bracket delta_needed() const;
  // The same from above; infinite if no function is known to fit.
  [[nodiscard]] double smallest_delta() const { return delta_needed().high; }

  [[nodiscard]] const std::shared_ptr<const FeasibleSet>& feasible_set() const { return set_; }
  [[nodiscard]] const Referee& referee() const { return *referee_; }

 private:
  Basis basis_;
  Assumptions assumptions_;
  const Referee* referee_;
  std::shared_ptr<const FeasibleSet> set_;
};

}  // namespace hypercircle
