#include "core/samples/exact_readings.h"

#include "core/linalg/eigen.h"

namespace hypercircle {

double interpolation_stiffness(const Dataset& data, const std::vector<Index>& samples) {
  constexpr Index kMostSamples = 2048;  // whose spectrum takes about a second
  const Index count = std::ssize(samples);
  if (count == 0) return 0;
  if (count > kMostSamples) return kInfinity;
  const PointSet points = data.points().rows(samples);
  Matrix gram(padded(count), count);
  for (Index j = 0; j < count; ++j) data.row(samples[j], points.view(), gram.col(j).data());
  const Eigensystem system = symmetric_eigen(gram.topRows(count));
  const double lowest = system.values[0] - system.residual -
                        (kUnit + 2 * data.displacement()) * data.scales()(samples).squaredNorm();
  return lowest > 0 ? 1 / std::sqrt(lowest) : kInfinity;
}

ExactReadings::ExactReadings(const Dataset& data) : sigma(data.coarsening().least_sigma) {
  if (sigma == 0) return;
  const Samples& rows = data.rows();
  std::vector<Index> samples;
  Vector values = Vector::Constant(data.size(), NAN);
  bool agree = true;
  for (Index row = 0; row < rows.y.size(); ++row) {
    const Index i = data.sample_of(row);
    if (data.sigma(row) >= sigma) {
      spread = std::hypot(spread, data.scales()[i] / data.sigma(row));
    } else if (std::isnan(values[i])) {
      samples.push_back(i);
      values[i] = rows.y[row];
      const double value = rows.y[row] - rows.offset;
      bias = std::hypot(bias, std::abs(value - data.mean(i)) + 2 * kUnit * std::abs(value));
    } else {
      agree = agree && values[i] == rows.y[row];
    }
  }
  count = std::ssize(samples);
  stiffness = agree ? interpolation_stiffness(data, samples) : kInfinity;
}

// The exact rows' part of Qᵀr is at most pull + spread·misfit, and their kernels' weight is
// 1/sigma.
double ExactReadings::correction(double pull, double misfit, double error) const {
  if (count == 0) return 0;
  const double residual = std::min(misfit, sigma * stiffness * (pull + spread * misfit)) + error;
  return stiffness * (sigma * residual + bias);
}

}  // namespace hypercircle
