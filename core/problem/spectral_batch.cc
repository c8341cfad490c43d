#include "core/problem/spectral_batch.h"

#include <deque>

namespace hypercircle {
namespace {

class SpectralProblem;

// What the problems of one end share.
struct SharedEnd {
  const SpectralLevel& level;
  const Request& request;
  SpectralData data;
  std::optional<NoiseTerm> in_samples{};  // set if c has an entry for each sample
  std::unique_ptr<SpectrumForm> form{};
  const SpectralProblem* form_holder = nullptr;
};

class SpectralProblem final : public EndProblem, public SpectralForm {
 public:
  SpectralProblem(PosedBatch& batch, Index query, double sign, SharedEnd& shared)
      : EndProblem(batch, query, sign), shared_(shared), model_(shared.level.model) {}

  void pose(Index index, const ProjectedQuery& query, double centre_value) {
    index_ = index;
    query_ = &query;
    kept_ = {};
    centre_ = valued(model_, query, shared_.level.centre, sign() * centre_value);
    reset(trivial_bound(model_, query), fits(model_, centre_) ? centre_.value : -kInfinity);
    if (blind() && model_.spectrum.factor.trend_terms > 0) keep_estimate(estimate_at({}));
    const auto sample =
        model_.ball.has_exact_values() ? shared_.request.queries.sample(index) : std::nullopt;
    if (const auto value = sample ? model_.ball.exact_value(*sample) : std::nullopt) {
      const auto error = [](const Ball& ball, double x) {
        return 2 * kUnit * std::abs(x) + ball.readings.fitted_error;
      };
      know(sign() * *value, error(model_.ball, *value), shared_.level.feasible());
      if (!blind()) return;
      const double seen = shared_.level.seen_ball->exact_value(*sample).value_or(0);
      keep_estimate({seen, error(*shared_.level.seen_ball, seen), 0});
    }
  }

  [[nodiscard]] Index dimension() const override {
    return shared_.in_samples ? shared_.in_samples->d.size() : model_.spectrum.dimension;
  }
  SpectralForm* spectral_form() override { return this; }

  [[nodiscard]] SpectralData data() const override {
    SpectralData out = shared_.data;
    out.a = {query_->a, out.s.size()};
    out.p2 = query_->p2;
    return out;
  }

  using EndProblem::propose;
  SpectralVerdict propose(std::span<const double> z, std::span<const double> w, double t) override {
    const CoreTime time(batch().meter());
    const auto [bound, f] = examine(model_, *query_, sign(), z, w, t);
    if (blind() && improves(bound)) keep_estimate(estimate_at(z));
    if (w.empty()) return {accept(bound, std::nullopt)};
    SpectralVerdict verdict{offer(bound, inner_value(model_, f, centre_), w, t),
                            f.norm - model_.delta, f.misfit - model_.ball.inner_radius};
    if (verdict.certificate.ok || !model_.repairable) return verdict;
    const double weights = interpolation_weights(model_, *query_);
    const Inner mended =
        inner_value(model_, repaired(model_, f, weights), repaired(model_, centre_, weights));
    verdict.certificate = offer(bound, mended, w, t);
    return verdict;
  }

  SpectrumForm& cone_form() override {
    if (shared_.form_holder == this) return *shared_.form;
    const CoreTime time(batch().meter());
    if (!shared_.form && shared_.in_samples) {
      shared_.form = std::make_unique<SampleForm>(model_.spectrum, vectors(), model_.wide_delta,
                                                  *shared_.in_samples, sign());
    } else if (!shared_.form) {
      shared_.form = std::make_unique<DiagonalForm>(model_.spectrum, model_.wide_delta,
                                                    model_.wide_epsilon, sign());
    }
    shared_.form_holder = this;

    shared_.form->set_query(*query_, evaluations());
    return *shared_.form;
  }

  [[nodiscard]] std::optional<Expansion> witness() const override {
    if (!shared_.level.feasible()) return std::nullopt;
    const double share = kept_.inner.share;
    Vector w = share * model_.spectrum.view(shared_.data.centre.data());
    if (share < 1) w += (1 - share) * kept_.w;
    return expand(shared_.level, shared_.request.queries, index_, *query_, w,
                  share < 1 ? (1 - share) * kept_.t : 0, record().inner - centre_.value);
  }

 private:
  [[nodiscard]] const Matrix& vectors() const {
    return shared_.level.dataset.vectors(shared_.level.index);
  }

  [[nodiscard]] bool blind() const { return shared_.level.seen != nullptr; }
  [[nodiscard]] Estimate estimate_at(std::span<const double> z) const {
    return estimate(model_.spectrum, *shared_.level.seen, shared_.level.seen_ball->readings,
                    *query_, z);
  }

  void chosen(const Vector& c) override {
    if (!blind()) return;
    keep_estimate(shared_.in_samples ? estimate(model_.spectrum, vectors(),
                                                shared_.level.seen_ball->readings, *query_, c)
                                     : estimate_at({c.data(), shared_.data.s.size()}));
  }

  double outer(const Vector& c) override {
    if (!shared_.in_samples)
      return examine(model_, *query_, sign(), {c.data(), shared_.data.s.size()}, {}, 0).bound;
    return outer_bound(model_.spectrum, vectors(), model_.delta, *shared_.in_samples, *query_,
                       sign(), c);
  }

  Certificate offer(double bound, const Inner& inner, std::span<const double> w, double t) {
    if (shared_.request.keep_witnesses && inner.share < 1 && inner.value > kept_.inner.value) {
      kept_ = {inner, model_.spectrum.view(w.data()), t};
    }
    return accept(bound, inner.value);
  }

  struct Kept {
    Inner inner;
    Vector w;
    double t = 0;
  };

  SharedEnd& shared_;
  const SpectralModel& model_;
  Index index_ = 0;
  const ProjectedQuery* query_ = nullptr;
  Certified centre_;
  Kept kept_;
};

class SpectralBatch final : public PosedBatch {
 public:
  SpectralBatch(const SpectralLevel& level, const Request& request, bool anchored)
      : PosedBatch(request, level.seen != nullptr),
        level_(level),
        anchored_(anchored),
        at_zero_(std::ranges::all_of(level.centre_w, [](double w) { return w == 0; })),
        lower_{level, request, level.data(-1)},
        upper_{level, request, level.data(1)} {
    if (request.coordinates == Coordinates::sample)
      lower_.in_samples = upper_.in_samples = level.model.ball.term();
  }

  // Enough queries for a product to run at full speed, and few enough to stay in the cache.
  [[nodiscard]] Index capacity() const override { return 192; }

 private:
  void pose(std::span<const Index> queries) override {
    const Spectrum& spectrum = level_.model.spectrum;
    spectrum.factor.project(request().queries, queries, anchored_, spectrum.trend_s, projected_);
    lower_.form_holder = upper_.form_holder = nullptr;
    for (Index i = 0; i < std::ssize(queries); ++i) {
      if (2 * i == std::ssize(ends_)) {
        add(ends_.emplace_back(*this, i, -1, lower_));
        add(ends_.emplace_back(*this, i, 1, upper_));
      }
      const ProjectedQuery& query = projected_.list[i];
      const double centre_value =
          at_zero_ ? 0
                   : loops<double>().dot(query.a, level_.centre_w.data(), std::ssize(spectrum.s));
      ends_[2 * i].pose(queries[i], query, centre_value);
      ends_[2 * i + 1].pose(queries[i], query, centre_value);
    }
  }

  const SpectralLevel& level_;
  bool anchored_;
  bool at_zero_;  // the centre is 0, as it is where the readings are left out
  SharedEnd lower_, upper_;
  ProjectedQueries projected_;
  std::deque<SpectralProblem> ends_;
};

}  // namespace

SpectralData SpectralLevel::data(double sign) const {
  const Spectrum& spectrum = model.spectrum;
  const auto some = [&](const Aligned<double>& all) {
    return std::span(all).first(all.empty() ? 0 : spectrum.dimension);
  };
  return {.s = some(spectrum.s),
          .d = some(spectrum.signed_d(sign)),
          .a = {},
          .delta = model.wide_delta,
          .epsilon = model.wide_epsilon,
          .centre = some(sign > 0 ? centre_w : minus_centre_w),
          .centre_norm = centre_norm,
          .centre_misfit = centre_misfit,
          .penalty = penalty};
}

std::unique_ptr<PosedBatch> spectral_batch(const SpectralLevel& level, const Request& request,
                                           bool anchored) {
  return std::make_unique<SpectralBatch>(level, request, anchored);
}

}  // namespace hypercircle
