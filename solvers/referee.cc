// The default solvers as the core's referee, and the Model that asks them.
#include "hypercircle/solvers.h"
#include "solvers/feasibility.h"

namespace hypercircle {
namespace {

class DefaultReferee final : public Referee {
 public:
  void examine(SpectralFit& fit, Question question) const override {
    hypercircle::examine(fit, question);
  }
  void examine(const KernelFits& fits, Question question) const override {
    hypercircle::examine(fits, question);
  }
  [[nodiscard]] const SolverInfo& solver(Noise noise) const override {
    return spectral_.accepts(noise, Coordinates::automatic) ? spectral_ : active_set_;
  }

 private:
  SolverInfo spectral_ = spectral_solver();
  SolverInfo active_set_ = active_set_solver();
};

}  // namespace

const Referee& default_referee() {
  static const DefaultReferee kReferee;
  return kReferee;
}

Model::Model(Basis basis, const Assumptions& assumptions, const Execution& execution)
    : Model(std::move(basis), assumptions, execution, default_referee()) {}

Model::Model(Samples samples, const Kernel& kernel, const Assumptions& assumptions)
    : Model(Basis(std::move(samples), kernel), assumptions) {}

}  // namespace hypercircle
