#include "hypercircle/queries.h"

#include <fmt/format.h>

#include "core/design/design.h"
#include "hypercircle/errors.h"

namespace hypercircle {

Queries::Queries(Matrix points)
    : owned_(std::make_shared<const Matrix>(std::move(points))),
      rows_(std::make_shared<const MatrixView>(owned_->data(), owned_->rows(), owned_->cols(),
                                               AnyStride(owned_->rows(), 1))) {}

Queries Queries::view(const MatrixView& points) {
  Queries queries;
  queries.rows_ = std::make_shared<const MatrixView>(points);
  return queries;
}

Queries Queries::sections(Matrix k, Vector k00, double ulps) {
  check_ulps(ulps);
  if (k.rows() != k00.size()) {
    throw InputError(fmt::format("k has {} rows, but k00 has {} entries", k.rows(), k00.size()));
  }
  Queries queries(std::move(k));
  queries.k00_ = std::move(k00);
  queries.ulps_ = ulps;
  return queries;
}

Queries Queries::with_low_parts(Matrix low) const {
  Queries queries = *this;
  if (low.size() == 0) return queries;
  if (k00_) throw InputError("only points have low parts");
  check_low_parts(rows().rows(), rows().cols(), low);
  if (!low.isZero(0)) queries.low_ = std::make_shared<const Matrix>(std::move(low));
  return queries;
}

Queries Queries::derivative(Index input) const {
  if (k00_ || derivative_ || weights_ || reading_scales_) {
    throw InputError("only values at points can be differentiated");
  }
  if (input < 0 || input >= rows().cols()) {
    throw InputError(fmt::format("the derivative is in input {}, of {}", input, rows().cols()));
  }
  Queries queries = *this;
  queries.derivative_ = input;
  return queries;
}

Queries Queries::readings(Vector scales) const {
  if (derivative_ || weights_)
    throw InputError("a new reading is a value, not a derivative or a sum");
  if (scales.size() > 1 && scales.size() != size()) {
    throw InputError(fmt::format("there are {} queries and {} scales", size(), scales.size()));
  }
  for (Index j = 0; j < scales.size(); ++j) {
    if (scales[j] >= 0 && scales[j] <= 1e30) continue;
    throw RowError(RowError::Table::queries, j,
                   fmt::format("the scale {} is not a number from 0 to 1e30", scales[j]));
  }
  Queries queries = *this;
  queries.reading_scales_ = std::move(scales);
  return queries;
}

Queries Queries::weighted(Vector weights) const {
  if (k00_ || derivative_ || weights_ || reading_scales_) {
    throw InputError("a weighted sum takes values at points, not derivatives or other sums");
  }
  if (weights.size() != size() || size() == 0) {
    throw InputError(fmt::format("there are {} queries and {} weights", size(), weights.size()));
  }
  for (Index j = 0; j < size(); ++j) {
    if (!(std::abs(weights[j]) <= 1e30)) {
      throw RowError(RowError::Table::queries, j,
                     fmt::format("the weight {} is not a number from -1e30 to 1e30", weights[j]));
    }
  }
  const double largest = weights.cwiseAbs().maxCoeff();
  if (largest > 0 && largest < 1e-30) throw InputError("every weight is below 1e-30");
  Queries queries = *this;
  queries.weights_ = std::move(weights);
  return queries;
}

}  // namespace hypercircle
