#include "core/l2/l2_model.h"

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
  [[nodiscard]] std::optional<Expansion> witness() override { return curve_.witness(data_); }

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
  Rung(const Ladder& ladder, const Spectrum& spectrum, double delta, double epsilon)
      : frame(ladder.data(), spectrum, delta, epsilon), ladder_(ladder), epsilon_(epsilon) {}

  [[nodiscard]] const Rung* next() const {
    // Outside this rung's Once, so that waiting threads help to factorise.
    const Spectrum* spectrum = ladder_.after(frame.spectrum());
    if (spectrum == nullptr) return nullptr;
    once_([&] { next_ = std::make_unique<Rung>(ladder_, *spectrum, frame.true_delta, epsilon_); });
    return next_.get();
  }

  Frame frame;

 private:
  const Ladder& ladder_;
  double epsilon_;
  Once once_;
  mutable std::unique_ptr<Rung> next_;
};

class L2Model final : public NoiseModel {
 public:
  L2Model(const Ladder& ladder, double delta, double epsilon)
      : ladder_(ladder),
        exact_data_(epsilon == 0),
        lowest_(ladder, ladder.first(), delta, epsilon) {
    while (!start_->frame.feasible && !start_->frame.infeasible && start_->next() != nullptr) {
      start_ = start_->next();
    }
    if (start_->frame.infeasible) refuse();
  }

  [[nodiscard]] double smallest_delta() const override {
    return std::min(start_->frame.certain_delta(), start_->frame.true_delta);
  }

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
        if (const auto sample = exact_data_ ? queries.sample(batch[i]) : std::nullopt) {
          lower.know(-ladder_.data().mean(*sample));
          upper.know(ladder_.data().mean(*sample));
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

  [[noreturn]] void refuse() const {
    double delta = kInfinity, epsilon = kInfinity;
    for (const Rung* rung = start_; rung != nullptr; rung = rung->next()) {
      const Frame& frame = rung->frame;
      delta = std::min(delta, frame.certain_delta());
      epsilon = std::min(epsilon, frame.certain_epsilon());
      const bool sharp = delta <= frame.model_delta() * (1 + 1e-6) &&
                         epsilon <= frame.model_epsilon() * (1 + 1e-6);
      if (sharp || !ladder_.quick_to_climb()) break;
    }
    throw Infeasible(suggestion(delta), suggestion(epsilon));
  }

  const Ladder& ladder_;
  bool exact_data_;
  Rung lowest_;
  const Rung* start_ = &lowest_;
};

}  // namespace

std::unique_ptr<NoiseModel> l2_model(const Ladder& ladder, double delta, double epsilon) {
  return std::make_unique<L2Model>(ladder, delta, epsilon);
}

}  // namespace hypercircle
