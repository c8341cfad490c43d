// The functions whose values lie in a box.
#include "core/problem/feasible_set.h"
#include "core/problem/kernel_batch.h"
#include "core/problem/pricer.h"

namespace hypercircle {
namespace {

// What the referee has proven, in either precision.
struct Findings {
  BoxModel model;
  double model_epsilon;
  Bracket delta{0, kInfinity}, epsilon{0, kInfinity};
  Vector weights{};  // of each row, in the proof behind epsilon.low
};

SparseFunction negated(SparseFunction f) {
  for (DoubleDouble& c : f.c) c = -c;
  for (DoubleDouble& c : f.trend) c = -c;
  return f;
}

template <class T>
class Examination final : public KernelFit<T> {
 public:
  using Evidence = typename KernelFit<T>::Evidence;

  explicit Examination(Findings& found) : found_(found), model_(found.model) {}

  bool pose(double epsilon, double shrink) override {
    if (!pricer_) pricer_.emplace(design(), model_.memory / 4);
    if (std::exchange(epsilon_, epsilon) != epsilon && !at_model()) {
      other_.emplace(model_.dataset.readings(), epsilon);
      other_stiffness_ = other_->pinned == model_.upper.box.pinned
                             ? model_.stiffness
                             : interpolation_stiffness(design(), other_->pinned);
    }
    posed_ = whole().shrunk(shrink);
    const std::optional<Index> contradicted = whole().contradicted;
    if (contradicted && refute(kInfinity)) {
      found_.weights[whole().low_row[*contradicted]] =
          found_.weights[whole().high_row[*contradicted]] = 1;
    }
    return !contradicted;
  }

  [[nodiscard]] KernelData<T> data() const override {
    return pricer_->data(*posed_, model_.delta, model_.memory / 4);
  }
  std::span<const T> column(Index sample) override { return pricer_->column(sample); }
  [[nodiscard]] std::unique_ptr<SampleList<T>> list() const override { return pricer_->list(); }

  KernelVerdict<T> propose(const SparseProposal<T>& proposal) override {
    const auto g = pricer_->take(proposal, false);
    if (!g) return {};
    pricer_->price({}, *g);
    return pricer_->gauge(*posed_, 1);
  }

  Evidence check(const SparseProposal<T>& function) override {
    const auto g = pricer_->take(function, false);
    if (!g) return {0, kInfinity, kInfinity, kInfinity};
    const Measured measured = pricer_->price({}, *g);
    const Corrected f =
        corrected(whole(), model_.delta, at_model() ? model_.stiffness : other_stiffness_, measured,
                  pricer_->values(), 1);
    const Evidence evidence{least_norm(whole(), *g, measured.norm), measured.norm, fitted_norm(f),
                            excess(measured)};
    if (at_model()) found_.delta.high = std::min(found_.delta.high, evidence.fitted_norm);
    if (evidence.fitted_norm <= model_.delta)
      found_.epsilon.high = std::min(found_.epsilon.high, epsilon_);
    if (!refute(evidence.least_norm)) return evidence;
    for (std::size_t j = 0; j < g->c.size(); ++j) {
      const Index row = (lead(g->c[j]) > 0 ? whole().high_row : whole().low_row)[g->samples[j]];
      found_.weights[row] = std::abs(lead(g->c[j]));
    }
    return evidence;
  }

  bool adopt_centre(const SparseProposal<T>& function) override {
    constexpr double kMostDoubt = 0.5;
    const auto g = pricer_->take(function, false);
    if (!g) return false;
    Box& box = model_.upper.box;
    const Corrected f = corrected(box, model_.delta, model_.stiffness, pricer_->price({}, *g),
                                  pricer_->values(), 1);
    const double doubt = room_in_doubt(box, f, values());
    if (!(f.norm <= model_.delta && doubt < kMostDoubt)) return false;
    box.centre_on(values());
    model_.upper.centre = copy_of(*g);
    model_.centre = {f.norm, doubt};
    model_.centre_correction = f.correction;
    if (!box.missed) found_.delta.high = std::min(found_.delta.high, f.norm);
    return true;
  }

  void adopt_start(const SparseProposal<T>& function) override {
    if (const auto g = pricer_->take(function, false)) model_.upper.start = copy_of(*g);
  }

 private:
  [[nodiscard]] const Design& design() const { return model_.dataset.design(); }
  [[nodiscard]] bool at_model() const { return epsilon_ == found_.model_epsilon; }
  [[nodiscard]] const Box& whole() const { return at_model() ? model_.upper.box : *other_; }
  [[nodiscard]] Vector values() const {
    return Vector::NullaryExpr(design().size(),
                               [&](Index i) { return lead(pricer_->values()[i]); });
  }

  // The norm of f, or of its blend with the centre, if that certainly fits.
  double fitted_norm(const Corrected& f) {
    if (whole().missed || !(f.norm < kInfinity)) return kInfinity;
    if (room_in_doubt(whole(), f, values()) <= 1) return f.norm;
    if (!at_model() || !model_.centre) return kInfinity;
    const KernelVerdict<T> gauged = pricer_->gauge(whole(), 1);
    const double share =
        share_to_fit(whole(), *model_.centre, f, gauged.gauges, gauged.largest_gauge);
    return ((1 - share) * f.norm + share * model_.centre->norm) * (1 + 4 * kUnit);
  }

  double excess(const Measured& g) {
    Vector gauges =
        Eigen::Map<const Vector>(pricer_->gauge(*posed_, 1).gauges.data(), design().size());
    gauges(posed_->pinned).setZero();
    return std::max(gauges.maxCoeff() - 1, 0.0) + g.error * posed_->sensitivity;
  }

  // Keeps the proof that the posed epsilon needs this norm. True if that is the largest refuted,
  // where only the worst rows are left to refute it; their weights are then to be set.
  bool refute(double least_norm) {
    if (at_model()) found_.delta.low = std::max(found_.delta.low, least_norm);
    if (!(least_norm > model_.delta) || epsilon_ < found_.epsilon.low) return false;
    if (epsilon_ == found_.epsilon.low && found_.weights.size() > 0) return false;
    found_.epsilon.low = epsilon_;
    found_.weights.setZero(design().rows());
    return true;
  }

  Findings& found_;
  BoxModel& model_;
  std::optional<Pricer<T>> pricer_;
  double epsilon_ = NAN;
  std::optional<Box> other_, posed_;
  double other_stiffness_ = 0;
};

Findings nothing_found(const Setting& setting) {
  const Dataset& dataset = setting.dataset;
  const Box box(dataset.readings(), setting.assumptions.epsilon);
  // Results must not depend on the cores, and supports seldom come near this on many at once.
  const std::size_t memory = dataset.factors()->max_memory() / 4;
  return {{dataset,
           setting.assumptions.delta,
           memory,
           {box},
           {box},
           interpolation_stiffness(dataset.design(), box.pinned)},
          setting.assumptions.epsilon};
}

void examine(const Referee& referee, Findings& found, Referee::Question question) {
  const Design& design = found.model.dataset.design();
  const Readings& readings = found.model.dataset.readings();
  double ample = 0;
  for (Index row = 0; row < design.rows(); ++row) {
    const double reach = std::abs(lead(readings.value(row))) +
                         found.model.delta * design.scales()[design.sample_of(row)];
    if (design.sigma(row) > 0) ample = std::max(ample, 2 * reach / design.sigma(row));
  }
  Examination<double> plain(found);
  Examination<DoubleDouble> precise(found);
  referee.examine({plain, design.precise() ? &precise : nullptr,
                   std::max(found.model.delta, found.model.upper.box.negligible_norm),
                   found.model_epsilon, ample},
                  question);
}

// `delta` is what is known of the least delta.
Infeasible refusal_of(const Referee& referee, Findings& found, Bracket delta) {
  examine(referee, found, Referee::Question::least_epsilon);
  return make_refusal({std::max(delta.low, found.model.delta), delta.high},
                      {std::max(found.epsilon.low, found.model_epsilon), found.epsilon.high},
                      found.weights);
}

class BoxSet final : public FeasibleSet {
 public:
  explicit BoxSet(const Setting& setting)
      : referee_(setting.referee), found_(nothing_found(setting)) {
    examine(referee_, found_, Referee::Question::feasibility);
    if (found_.delta.low > model().delta) throw refusal();
    const BoxEnd& upper = model().upper;
    found_.model.lower = {upper.box.negated(), negated(upper.centre), negated(upper.start)};
  }

  [[nodiscard]] const Dataset& dataset() const override { return model().dataset; }
  [[nodiscard]] bool feasible() const override {
    return model().centre && !model().upper.box.missed;
  }
  [[nodiscard]] Bracket delta_needed() const override { return found_.delta; }

  [[nodiscard]] Infeasible refusal() const override {
    Findings found = found_;
    examine(referee_, found, Referee::Question::least_delta);
    return refusal_of(referee_, found, found.delta);
  }

  [[nodiscard]] double reading_margin(double /*length*/, double scale) const override {
    return found_.model_epsilon * scale * (1 + 2 * kUnit);
  }

  // Each block pays for one cold start.
  [[nodiscard]] Index block_size(Index count) const override {
    return std::clamp<Index>(count / 16, 16, 1024);
  }

  [[nodiscard]] std::unique_ptr<PosedBatch> batch(int attempt,
                                                  const Request& request) const override {
    // With no centre, a large support means a rough kernel, which is short of room and not of
    // precision.
    const bool refinable = model().dataset.design().precise() &&
                           (model().centre || model().upper.start.c.size() < 256);
    // Only double-double can tell whether a witness needs the query's own term.
    if (refinable && request.keep_witnesses) ++attempt;
    if (attempt == 0) return kernel_batch<double>(model(), request);
    return attempt == 1 && refinable ? kernel_batch<DoubleDouble>(model(), request) : nullptr;
  }

 private:
  [[nodiscard]] const BoxModel& model() const { return found_.model; }

  const Referee& referee_;
  Findings found_;
};

}  // namespace

std::unique_ptr<FeasibleSet> box_set(const Setting& setting) {
  const Design& design = setting.dataset.design();
  if (!design.whitening().diagonal()) {
    throw InputError("a covariance goes with l2 noise; under linf, give each row a scale instead");
  }
  if (!design.has_points())
    (void)setting.dataset.spectrum(0);  // checks that it is positive semidefinite
  if (setting.assumptions.epsilon > 0) return std::make_unique<BoxSet>(setting);
  // With no noise the two norms agree, and a ball is the faster.
  try {
    return ball_set(setting);
  } catch (const Infeasible& error) {
    Findings found = nothing_found(setting);
    throw refusal_of(setting.referee, found, error.delta_needed);
  }
}

}  // namespace hypercircle
