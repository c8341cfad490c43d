// The two shapes of B: diagonal in spectral coordinates, and dense in sample coordinates. They are
// the solvers' copies of V, and no certificate rests on them.
#pragma once

#include <array>

#include "core/certify/spectrum.h"
#include "core/noise/noise_set.h"
#include "hypercircle/cone_form.h"

namespace hypercircle {

// Solves with H as weight·BᵀB + diag(diagonal), corrected for each stretch by Sherman-Morrison.
class SpectrumForm : public ConeForm {
 public:
  bool factor(const Curvature& curvature) final;
  void solve(Vector& x) const final;

  // Each system that is factorised counts as one of the evaluations.
  void set_query(const ProjectedQuery& query, int& evaluations);
  // The weights of the ridge fit whose penalty balances delta and the noise.
  [[nodiscard]] virtual Vector ridge_weights() const;
  // An upper triangular factor of H without its stretches, where one is worth its cost.
  [[nodiscard]] virtual bool has_dense_factor() const { return false; }
  virtual Matrix dense_factor(const Curvature& /*curvature*/) { return {}; }

 protected:
  // `sign` is 1 for the upper end, and −1 for the lower.
  SpectrumForm(const Spectrum& spectrum, double norm_bound, const NoiseTerm& term, double sign);
  [[nodiscard]] auto s() const { return spectrum_.view(spectrum_.s.data()); }

  virtual bool factor_base(double weight, const Vector& diagonal) = 0;
  virtual void solve_base(Vector& x) const = 0;

 private:
  struct Correction {
    Vector solved;
    double factor = 0;
  };
  bool correct(const Vector& direction, double coefficient);

  const Spectrum& spectrum_;
  double penalty_;
  std::array<Correction, 2> corrections_;
  int corrected_ = 0;
  int* evaluations_ = nullptr;
  Vector direction_;
};

// B = diag(s)
class DiagonalForm final : public SpectrumForm {
 public:
  DiagonalForm(const Spectrum& spectrum, double norm_bound, double radius, double sign);

  void apply(const Vector& c, Vector& product) const override { product = s().cwiseProduct(c); }
  void apply_transposed(const Vector& y, Vector& product) const override { apply(y, product); }
  [[nodiscard]] const Vector& squared_column_norms() const override { return squares_; }

 private:
  bool factor_base(double weight, const Vector& diagonal) override;
  void solve_base(Vector& x) const override { x.array() *= inverse_.array(); }

  Vector squares_;
  Vector inverse_;
};

// B = diag(s)·Uᵀ·diag(units)
class SampleForm final : public SpectrumForm {
 public:
  SampleForm(const Spectrum& spectrum, const Matrix& u, double norm_bound, const NoiseTerm& term,
             double sign);

  void apply(const Vector& c, Vector& product) const override;
  void apply_transposed(const Vector& y, Vector& product) const override;
  [[nodiscard]] const Vector& squared_column_norms() const override { return squares_; }
  [[nodiscard]] Vector ridge_weights() const override;
  [[nodiscard]] bool has_dense_factor() const override;
  Matrix dense_factor(const Curvature& curvature) override;

 private:
  bool factor_base(double weight, const Vector& diagonal) override;
  void solve_base(Vector& x) const override;
  // The base is then diagonal in spectral coordinates.
  [[nodiscard]] bool isotropic() const { return joint() && units_[0] == 1; }
  [[nodiscard]] Vector to_spectral(const Vector& whitened) const;
  [[nodiscard]] Vector to_samples(const Vector& z) const;

  const Matrix& u_;
  Vector units_;
  Vector squares_;
  Vector inverse_;       // if isotropic: of the base in spectral coordinates
  double outside_ = 0;   // and the same outside U
  Matrix b_, gram_, r_;  // otherwise: B, BᵀB, and the base's upper triangular factor
};

}  // namespace hypercircle
