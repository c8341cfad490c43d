// V through a factor, for solvers that evaluate it at any c when queries are posed by kernel
// values.
#pragma once

#include "core/certify/spectral.h"
#include "core/problem/dataset.h"
#include "core/problem/end_problem.h"

namespace hypercircle {

// One serves all problems of one end.
class DenseEnd {
 public:
  DenseEnd(const Dataset& dataset, double delta, NoiseTerm term, const Functionals& queries,
           double sign)
      : dataset_(dataset), delta_(delta), term_(std::move(term)), queries_(queries), sign_(sign) {}

  // On the first level whose rounding keeps V(c) within `wanted`, or else on the last.
  void pose(Index query, const Vector& c, double wanted, int& evaluations) {
    const double misfit = term_.radii.cwiseQuotient(term_.units).norm();
    const double delta = solvers_delta(dataset_.design(), delta_, misfit);
    for (level_ = 0;; ++level_) {
      if (!spectra_.at(level_))
        spectra_.at(level_).emplace(dataset_.spectrum(level_)->with_stiff_trend(misfit / delta));
      const Factor& factor = spectrum().factor;
      factor.project(queries_, {&query, 1}, factor.can_anchor() && queries_.point_values(),
                     spectrum().trend_s, projected_);
      if (outer(c) <= wanted || dataset_.spectrum(level_ + 1) == nullptr) break;
    }
    if (!forms_.at(level_))
      forms_.at(level_).emplace(spectrum(), dataset_.vectors(level_), delta, term_, sign_);
    form().set_query(projected_.list[0], evaluations);
  }
  SpectrumForm& form() { return *forms_.at(level_); }
  [[nodiscard]] double outer(const Vector& c) const {
    return outer_bound(spectrum(), dataset_.vectors(level_), delta_, term_, projected_.list[0],
                       sign_, c);
  }

  const EndProblem* holder = nullptr;

 private:
  [[nodiscard]] const Spectrum& spectrum() const { return *spectra_.at(level_); }

  const Dataset& dataset_;
  double delta_;
  NoiseTerm term_;
  const Functionals& queries_;
  double sign_;
  int level_ = 0;
  ProjectedQueries projected_;
  std::array<std::optional<Spectrum>, Factors::kLevels> spectra_;
  std::array<std::optional<SampleForm>, Factors::kLevels> forms_;
};

}  // namespace hypercircle
