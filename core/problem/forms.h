// The two shapes of B: diagonal in spectral coordinates, and dense in sample coordinates.
#pragma once

#include <array>

#include "core/basis/spectrum.h"
#include "core/problem/end_problem.h"

namespace hypercircle {

// Solves with H as weight·BᵀB + diag(diagonal), corrected for each stretch by Sherman-Morrison.
class SpectrumForm : public ConeForm {
 public:
  bool factor(const Curvature& curvature) final;
  void solve(Vector& x) const final;

  // Each system that is factorised counts as one of the problem's evaluations.
  void set_section(const Section& section, EndProblem& problem);
  [[nodiscard]] const Spectrum& spectrum() const { return spectrum_; }
  // The weights of the ridge fit with this penalty.
  [[nodiscard]] virtual Vector ridge_weights(double penalty) const;

 protected:
  explicit SpectrumForm(const Spectrum& spectrum) : spectrum_(spectrum) {}
  [[nodiscard]] auto s() const { return spectrum_.s.head(spectrum_.dimension); }
  [[nodiscard]] const Section& section() const { return section_; }

  virtual bool factor_base(double weight, const Vector& diagonal) = 0;
  virtual void solve_base(Vector& x) const = 0;

 private:
  struct Correction {
    Vector solved;
    double factor = 0;
  };
  bool correct(const Vector& direction, double coefficient);

  const Spectrum& spectrum_;
  Section section_;
  std::array<Correction, 2> corrections_;
  int corrected_ = 0;
  EndProblem* problem_ = nullptr;
  Vector direction_;
};

// B = diag(s)
class DiagonalForm final : public SpectrumForm {
 public:
  explicit DiagonalForm(const Spectrum& spectrum)
      : SpectrumForm(spectrum), squares_(s().cwiseAbs2()) {}

  void apply(const Vector& c, Vector& product) const override { product = s().cwiseProduct(c); }
  void apply_transposed(const Vector& y, Vector& product) const override { apply(y, product); }
  [[nodiscard]] const Vector& squared_column_norms() const override { return squares_; }

 private:
  bool factor_base(double weight, const Vector& diagonal) override;
  void solve_base(Vector& x) const override { x.array() *= inverse_.array(); }

  Vector squares_;
  Vector inverse_;
};

// B = diag(s)·Uᵀ·diag(units), where units∘c is the whitened vector.
class SampleForm final : public SpectrumForm {
 public:
  SampleForm(const Spectrum& spectrum, Vector units);

  void apply(const Vector& c, Vector& product) const override;
  void apply_transposed(const Vector& y, Vector& product) const override;
  [[nodiscard]] const Vector& squared_column_norms() const override { return squares_; }
  [[nodiscard]] Vector ridge_weights(double penalty) const override;

  // An upper bound on the true V(c).
  [[nodiscard]] double outer(const Vector& c) const;

 private:
  bool factor_base(double weight, const Vector& diagonal) override;
  void solve_base(Vector& x) const override;
  [[nodiscard]] Vector to_spectral(const Vector& whitened) const;
  [[nodiscard]] Vector to_samples(const Vector& z) const;

  const Matrix& u_;
  Vector units_;
  Vector squares_;
  Vector inverse_;       // l2: of the base in spectral coordinates
  double outside_ = 0;   // l2: the same outside U
  Matrix b_, gram_, r_;  // linf: B, BᵀB, and the base's upper triangular factor
};

}  // namespace hypercircle
