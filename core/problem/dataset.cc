#include "core/problem/dataset.h"

#include <fmt/format.h>

namespace hypercircle {
namespace {

template <class Space>
std::shared_ptr<const Dataset> make_dataset(Samples samples, Space space, const Limits& limits) {
  check_readings(samples.y, samples.offset);
  std::ranges::sort(samples.log);
  samples.log.erase(std::unique(samples.log.begin(), samples.log.end()), samples.log.end());
  const Layout layout{samples.y.size(), samples.x,          samples.x_low, samples.log,
                      samples.sigma,    samples.covariance, samples.trend};
  auto factors = std::make_shared<const Factors>(Design(layout, std::move(space)), limits);
  return std::make_shared<const Dataset>(std::make_shared<const Samples>(std::move(samples)),
                                         std::move(factors));
}

}  // namespace

Dataset::Dataset(std::shared_ptr<const Samples> samples, std::shared_ptr<const Factors> factors)
    : samples_(std::move(samples)),
      factors_(std::move(factors)),
      readings_(design(), samples_->y, samples_->offset) {}

const Spectrum* Dataset::spectrum(int level) const {
  if (level == Factors::kLevels || (level > 0 && spectrum(level - 1) == nullptr)) return nullptr;
  Level& own = levels_.at(level);
  // Outside this level's Once, so that waiting threads help to factorise.
  const Factor* factor = factors_->at(level, readings_.whitened, own.projected);
  if (factor == nullptr) return nullptr;
  own.spectrum_once([&] {
    own.spectrum.emplace(*factor,
                         own.projected ? *own.projected : factor->project(readings_.whitened));
  });
  return &*own.spectrum;
}

const Matrix& Dataset::vectors(int level) const {
  const Spectrum& of = *spectrum(level);
  Level& own = levels_.at(level);
  own.vectors_once([&] { own.vectors = of.factor.vectors(readings_.whitened, of.dimension); });
  return *own.vectors;
}

std::shared_ptr<const Dataset> Dataset::coarsened(const Coarsening& coarsening) const {
  const std::scoped_lock lock(mutex_);
  if (!coarser_ || coarser_->design().coarsening() != coarsening) {
    coarser_ = std::make_shared<const Dataset>(
        samples_, std::make_shared<const Factors>(design().coarsened(coarsening),
                                                  Limits{factors_->max_memory()}));
  }
  return coarser_;
}

Basis::Basis(Samples samples, const Kernel& kernel, const Limits& limits)
    : dataset_(make_dataset(std::move(samples), kernel, limits)) {}

Basis::Basis(Samples samples, Gram gram, const Limits& limits)
    : dataset_(make_dataset(std::move(samples), std::move(gram), limits)) {}

Basis Basis::with_values(Vector y, double offset) const {
  if (y.size() != samples().y.size()) {
    throw InputError(
        fmt::format("there are {} points but {} values", samples().y.size(), y.size()));
  }
  check_readings(y, offset);
  auto other = std::make_shared<Samples>(samples());
  other->y = std::move(y);
  other->offset = offset;
  return Basis(std::make_shared<const Dataset>(std::move(other), dataset_->factors()));
}

const Samples& Basis::samples() const { return dataset_->samples(); }
Index Basis::distinct() const { return dataset_->design().size(); }
Index Basis::rank() const { return dataset_->factors()->largest_rank(); }

}  // namespace hypercircle
