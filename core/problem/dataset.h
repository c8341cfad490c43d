// What a Basis holds: the samples, their factors, and the readings in each factor's coordinates.
#pragma once

#include <array>
#include <mutex>

#include "core/certify/spectrum.h"
#include "core/factor/factors.h"
#include "core/noise/readings.h"

namespace hypercircle {

class Dataset {
 public:
  Dataset(std::shared_ptr<const Samples> samples, std::shared_ptr<const Factors> factors);

  [[nodiscard]] const Samples& samples() const { return *samples_; }
  [[nodiscard]] const std::shared_ptr<const Factors>& factors() const { return factors_; }
  [[nodiscard]] const Design& design() const { return factors_->design(); }
  [[nodiscard]] const Readings& readings() const { return readings_; }

  // One of Factors' levels; null past the last. There is always a level 0.
  [[nodiscard]] const Spectrum* spectrum(int level) const;
  // Its U, with a row for each sample.
  [[nodiscard]] const Matrix& vectors(int level) const;
  // The same for a coarser view of the samples. The latest one is kept.
  [[nodiscard]] std::shared_ptr<const Dataset> coarsened(const Coarsening& coarsening) const;

 private:
  struct Level {
    std::optional<ProjectedReadings> projected;
    std::optional<Spectrum> spectrum;
    std::shared_ptr<const Matrix> vectors;
    Once spectrum_once, vectors_once;
  };

  std::shared_ptr<const Samples> samples_;
  std::shared_ptr<const Factors> factors_;
  Readings readings_;
  mutable std::array<Level, Factors::kLevels> levels_;
  mutable std::mutex mutex_;
  mutable std::shared_ptr<const Dataset> coarser_;
};

}  // namespace hypercircle
