#include "core/l2/l2_model.h"

#include <map>

#include "core/l2/curve.h"
#include "core/problem/forms.h"

namespace hypercircle {
namespace {

class L2Problem final : public EndProblem {
 public:
  L2Problem(const Dataset& data, const Frame& frame, double sign, bool in_samples)
      : data_(data), frame_(frame), sign_(sign), in_samples_(in_samples), curve_(frame, sign) {}

  void pose(const Section& section, double tolerance, const std::optional<Guess>& guess) {
    section_ = &section;
    form_is_current_ = false;
    reset(curve_.search(section, tolerance / 8, guess));
  }

  [[nodiscard]] Index dimension() const override {
    return in_samples_ ? data_.size() : frame_.spectrum().dimension;
  }
  [[nodiscard]] Vector start() override {
    return cone_form().ridge_weights(square(frame_.epsilon / frame_.delta));
  }
  [[nodiscard]] std::optional<Expansion> witness(const Functionals& queries, Index query) override {
    return curve_.witness(data_, queries, query);
  }

  void minimise(Vector& c) override {
    count_evaluations(curve_.passes());
    if (in_samples_) {
      c = frame_.spectrum().vectors() * curve_.minimiser();
    } else {
      c.resize(dimension());
      std::copy_n(curve_.minimiser().data(), c.size(), c.data());  // on wider vectors than Eigen's
    }
  }

  SpectrumForm& cone_form() override {
    if (!form_) {
      if (in_samples_) {
        form_ = std::make_unique<SampleForm>(frame_.spectrum(), Vector::Ones(data_.size()));
        form_->d = sign_ * data_.values();
      } else {
        form_ = std::make_unique<DiagonalForm>(frame_.spectrum());
        form_->d = curve_.gamma();
      }
      form_->delta = frame_.delta;
      form_->epsilon = frame_.epsilon;
    }
    if (!std::exchange(form_is_current_, true)) form_->set_section(*section_, *this);
    return *form_;
  }

 private:
  double outer(const Vector& c) override {
    return in_samples_ ? static_cast<SampleForm&>(cone_form()).outer(c) : curve_.outer(c.data());
  }

  const Dataset& data_;
  const Frame& frame_;
  double sign_;
  bool in_samples_;
  Curve curve_;
  const Section* section_ = nullptr;
  std::unique_ptr<SpectrumForm> form_;
  bool form_is_current_ = false;
};

// A Frame, and the one on the next Spectrum of the ladder once that is needed.
class Rung {
 public:
  Rung(const Ladder& ladder, const ExactReadings& exact, const Spectrum& spectrum, double delta,
       double epsilon)
      : frame(ladder.data(), exact, spectrum, delta, epsilon),
        ladder_(ladder),
        exact_(exact),
        epsilon_(epsilon) {}

  [[nodiscard]] const Rung* next() const {
    // Outside this rung's Once, so that waiting threads help to factorise.
    const Spectrum* spectrum = ladder_.after(frame.spectrum());
    if (spectrum == nullptr) return nullptr;
    once_([&] {
      next_ = std::make_unique<Rung>(ladder_, exact_, *spectrum, frame.true_delta, epsilon_);
    });
    return next_.get();
  }

  Frame frame;

 private:
  const Ladder& ladder_;
  const ExactReadings& exact_;
  double epsilon_;
  Once once_;
  mutable std::unique_ptr<Rung> next_;
};

// Null unless some scales are so far below the others that whitening must raise them. The others
// are those whose noise is above rounding and below the size of the function.
std::shared_ptr<const Ladder> with_raised_scales(const Ladder& ladder, double delta,
                                                 double epsilon) {
  const Dataset& data = ladder.data();
  const Vector& sigma = data.rows().sigma;
  if (sigma.size() == 0 || epsilon == 0) return nullptr;
  const double size = delta * data.scales().maxCoeff() / epsilon;
  const double least = kLeastSigmaShare * typical_sigma(sigma, 1e-12 * size, size);
  if (least <= std::max(sigma.minCoeff(), 2 * data.coarsening().least_sigma)) return nullptr;
  return ladder.coarsened({least, data.coarsening().least_ulps});
}

class L2Model final : public NoiseModel {
 public:
  L2Model(const Ladder& ladder, double delta, double epsilon)
      : raised_(with_raised_scales(ladder, delta, epsilon)),
        ladder_(raised_ ? *raised_ : ladder),
        epsilon_(epsilon),
        exact_(epsilon > 0 ? ExactReadings(ladder_.data()) : ExactReadings()),
        lowest_(ladder_, exact_, ladder_.first(), delta, epsilon) {
    for (Index row = 0; row < ladder_.data().rows().sigma.size(); ++row) {
      if (ladder_.data().sigma(row) == 0) exact_rows_[ladder_.data().sample_of(row)] = row;
    }
    while (!start_->frame.feasible && !start_->frame.infeasible && start_->next() != nullptr) {
      start_ = start_->next();
    }
    if (start_->frame.infeasible) refuse();
  }

  [[nodiscard]] Bracket delta_needed() const override {
    const Frame& frame = start_->frame;
    return {std::min(frame.model_delta(), frame.true_delta),
            std::min(frame.certain_delta(), frame.feasible ? frame.true_delta : kInfinity)};
  }
  [[nodiscard]] bool feasible() const override { return start_->frame.feasible; }

  [[nodiscard]] Index block_size(Index count) const override {
    return std::clamp<Index>(padded(count / 32), 64, 4 * kBatch);
  }

  void pose(const Functionals& queries, std::span<const Index> which, const Request& request,
            const Visitor& visit) const override {
    std::vector<Index> waiting(which.begin(), which.end());
    for (const Rung* rung = start_;; rung = rung->next()) {
      const Frame& frame = rung->frame;
      waiting = attempt(frame, queries, waiting, Attempt::plain, request, visit);
      const bool anchored = frame.spectrum().can_anchor() && queries.point_values();
      if (anchored) waiting = attempt(frame, queries, waiting, Attempt::anchored, request, visit);
      if (waiting.empty()) return;
      if (rung->next() == nullptr) {
        attempt(frame, queries, waiting, Attempt::last, request, visit);
        return;
      }
    }
  }

 private:
  enum class Attempt : std::uint8_t { plain, anchored, last };

  // Enough queries for a product to run at full speed, and few enough to stay in the cache.
  static constexpr Index kBatch = 192;

  // Visits the queries that can reach the tolerance, and returns the others.
  std::vector<Index> attempt(const Frame& frame, const Functionals& queries,
                             std::span<const Index> which, Attempt kind, const Request& request,
                             const Visitor& visit) const {
    std::vector<Index> failed;
    if (which.empty()) return failed;
    const bool in_samples = request.coordinates == Coordinates::sample;
    L2Problem lower(ladder_.data(), frame, -1, in_samples);
    L2Problem upper(ladder_.data(), frame, 1, in_samples);
    Sections sections;
    Forecast forecast(frame);
    while (!which.empty()) {
      const auto batch = which.first(std::min(std::ssize(which), kBatch));
      which = which.subspan(batch.size());

      frame.spectrum().project(queries, batch, kind == Attempt::anchored, sections);
      if (kind == Attempt::plain) forecast.prepare(sections);
      for (std::size_t i = 0; i < batch.size(); ++i) {
        if (i < which.size()) queries.prefetch(which[i]);
        lower.pose(sections.list[i], request.tolerance, forecast.guess(static_cast<Index>(i), -1));
        upper.pose(sections.list[i], request.tolerance, forecast.guess(static_cast<Index>(i), 1));
        if (const auto value = exact_value(queries, batch[i])) {
          lower.know(-*value, frame.feasible);
          upper.know(*value, frame.feasible);
        }
        if (EndProblem::pair(lower, upper, request) || kind == Attempt::last) {
          visit(batch[i], lower, upper);
        } else {
          failed.push_back(batch[i]);
        }
      }
    }
    return failed;
  }

  // The query's value, if it is at a sample that was read exactly.
  [[nodiscard]] std::optional<double> exact_value(const Functionals& queries, Index query) const {
    const auto sample =
        epsilon_ == 0 || !exact_rows_.empty() ? queries.sample(query) : std::nullopt;
    if (!sample) return std::nullopt;
    const Dataset& data = ladder_.data();
    if (epsilon_ == 0) return data.mean(*sample);
    const auto found = exact_rows_.find(*sample);
    if (found == exact_rows_.end()) return std::nullopt;
    return data.rows().y[found->second] - data.rows().offset;
  }

  [[noreturn]] void refuse() const override {
    const Frame* frame = &start_->frame;
    Bracket delta{frame->true_delta, kInfinity}, epsilon{epsilon_, kInfinity};
    if (frame->repeats_disagree) delta.low = kInfinity;
    for (const Rung* rung = start_; rung != nullptr; rung = rung->next()) {
      frame = &rung->frame;
      const auto refuted = [&](double at_delta, double at_epsilon) {
        return Frame(ladder_.data(), exact_, frame->spectrum(), at_delta, at_epsilon).infeasible;
      };
      delta.high = std::min(delta.high, suggestion(frame->certain_delta()));
      epsilon.high = std::min(epsilon.high, suggestion(frame->certain_epsilon()));
      if (!delta.sharp() && refuted(std::min(kJustBelow * delta.high, kLargest), epsilon_))
        delta.low = std::min(kJustBelow * delta.high, kLargest);
      if (!epsilon.sharp() &&
          refuted(frame->true_delta, std::min(kJustBelow * epsilon.high, kLargest)))
        epsilon.low = std::min(kJustBelow * epsilon.high, kLargest);
      if ((delta.sharp() && epsilon.sharp()) || !ladder_.quick_to_climb()) break;
    }
    throw Infeasible(delta, epsilon, heaviest_rows(frame->residuals()));
  }

  static constexpr double kJustBelow = 1 - 2e-5;  // a suggestion's rounding, and as much again

  std::shared_ptr<const Ladder> raised_;
  const Ladder& ladder_;
  double epsilon_;
  ExactReadings exact_;
  std::map<Index, Index> exact_rows_;  // by sample
  Rung lowest_;
  const Rung* start_ = &lowest_;
};

}  // namespace

std::unique_ptr<NoiseModel> l2_model(const Ladder& ladder, double delta, double epsilon) {
  return std::make_unique<L2Model>(ladder, delta, epsilon);
}

}  // namespace hypercircle
