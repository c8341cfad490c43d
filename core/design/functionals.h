// Queries as the core sees them: each is its inner products with the samples and with itself.
#pragma once

#include <optional>
#include <vector>

#include "core/design/design.h"
#include "core/support/parallel.h"
#include "hypercircle/queries.h"

namespace hypercircle {

// T is double or DoubleDouble. Threads may share an instance.
class Functionals {
 public:
  // Throws InputError for queries that do not suit the samples or the kernel.
  Functionals(const Design& design, const Queries& queries);

  [[nodiscard]] Index size() const { return queries_.size(); }
  [[nodiscard]] bool point_values() const;

  // Queries are visited out of order, so each would otherwise wait for memory.
  void prefetch(Index j) const;

  // k, at every sample or at some. Writes up to the padded number of entries.
  template <class T>
  void row(Index j, T* out) const;
  template <class T>
  void row(Index j, const Subset& subset, T* out) const;
  // k00.
  template <class T>
  [[nodiscard]] T self(Index j) const;
  // Its values on the trend's terms.
  [[nodiscard]] std::vector<DoubleDouble> trend(Index j) const;
  // What Design::scales() is to a sample.
  [[nodiscard]] double scale(Index j) const { return scales_[scales_.size() == 1 ? 0 : j]; }
  // The sample whose value this query is, if any.
  [[nodiscard]] std::optional<Index> sample(Index j) const;
  // Σ|w|·sqrt(K(q,q)) for a weighted sum, and otherwise 0.
  [[nodiscard]] double terms() const { return terms_; }
  // The query's value on the constant function 1, which carries the offset.
  [[nodiscard]] DoubleDouble on_constant() const { return on_constant_; }
  [[nodiscard]] double constant_error() const { return constant_error_; }
  // Σ|w| for a weighted sum, and otherwise 0.
  [[nodiscard]] double total_weight() const {
    return queries_.weights() ? queries_.weights()->lpNorm<1>() : 0;
  }
  // A bound on the distance between query j as it is computed and the user's.
  [[nodiscard]] double displacement(Index j) const { return displacement_ * scale(j); }

 private:
  // A term is one row of the queries: a query itself, or a part of the weighted sum.
  [[nodiscard]] const Vector& point(Index term) const;
  template <class T>
  [[nodiscard]] T factor(Index term) const;
  template <class T>
  void term_row(Index term, const PointsView& points, T* out) const;
  template <class T>
  [[nodiscard]] T term_self(Index term) const;
  template <class T>
  void row_at(Index j, const PointsView& points, const Index* samples, T* out) const;
  template <class T>
  [[nodiscard]] std::vector<DoubleDouble> weighted_row(const PointsView& points, Index first,
                                                       Index count) const;
  template <class T>
  [[nodiscard]] T weighted_self() const;
  [[nodiscard]] std::vector<DoubleDouble> term_trend(Index term) const;
  void check_sections() const;
  void measure_terms();

  const Design& design_;
  const Queries& queries_;
  std::optional<Index> derivative_;
  bool chain_rule_ = false;  // the derivative is in an input whose logarithm the kernel sees
  std::optional<DoubleDouble> stationary_self_;
  Vector scales_;
  double terms_ = 0;
  double displacement_ = 0;
  std::vector<DoubleDouble> weighted_trend_;
  DoubleDouble on_constant_{};
  double constant_error_ = 0;
  mutable DoubleDouble weighted_selves_[2]{};  // from double, and from double-double
  Once weighted_once_[2];
};

}  // namespace hypercircle
