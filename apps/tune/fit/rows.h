// The rows that the likelihood sees.
#pragma once

#include <limits>
#include <span>
#include <vector>

#include "hypercircle/basis.h"

namespace hypercircle::tuning {

// Over a smaller ratio of its ends, the logarithm of an input is nearly a straight line.
inline constexpr double kLeastLogRatio = 3;

// Up to `most` of the rows 0 … n − 1 in a random order that depends on n alone.
[[nodiscard]] std::vector<Index> random_rows(Index n, Index most);
[[nodiscard]] Samples subset(const Samples& samples, std::span<const Index> rows);
[[nodiscard]] Matrix with_logarithms(Matrix points, const std::vector<Index>& log);
// The sides of the box between two rows of limits. One that is 0 counts as the size of its input.
[[nodiscard]] Vector extents(const Matrix& limits);
// The samples for a kernel that sees only differences, in plain doubles: an input that has low
// parts is counted from its least value, unless its logarithm may be taken. An input that varies
// only by rounding becomes constant.
[[nodiscard]] Samples shifted(Samples samples);
[[nodiscard]] bool has_exact_rows(const Samples& samples);
// The deviation of each row's noise, up to a common factor. It is positive: an exact row gets a
// small share of the least of the others.
[[nodiscard]] Vector noise_scales(const Samples& samples);

// A subsample of distinct rows, in units that make its values and noise about 1. Some value
// must differ from the offset.
struct Rows {
  Rows(const Samples& samples, const std::vector<Index>& chosen);
  Rows(const Samples& samples, Index most) : Rows(samples, random_rows(samples.y.size(), most)) {}

  [[nodiscard]] Index size() const { return d.size(); }
  // The first rows, which are a subsample of the same kind.
  [[nodiscard]] Rows head(Index count) const;
  // What a kernel sees, given the inputs whose logarithm is taken.
  [[nodiscard]] Matrix points(const std::vector<Index>& log) const;
  // The extent of each of those coordinates over all the samples. It is positive.
  [[nodiscard]] Vector ranges(const std::vector<Index>& log) const;
  // The gap in each coordinate that a random point falls in, on average, as a share of its range.
  [[nodiscard]] Vector gaps(const std::vector<Index>& log) const;
  [[nodiscard]] Matrix polynomials(Trend trend, const std::vector<Index>& log) const;

  Matrix x;
  Matrix limits;         // each input's least and greatest value, over all the samples
  Vector d;              // (y − offset)/value_unit
  Matrix noise;          // the covariance of the noise, divided by noise_unit²
  double run_share = 0;  // if the rows come in runs, the share of the range that one spans
  double value_unit = 1;
  double noise_unit = 1;
  // The largest noise variance, as a multiple of `noise`, that a known epsilon allows.
  double variance_cap = std::numeric_limits<double>::infinity();
};

}  // namespace hypercircle::tuning
