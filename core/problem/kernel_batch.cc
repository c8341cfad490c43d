#include "core/problem/kernel_batch.h"

#include <deque>

#include "core/problem/dense_end.h"
#include "core/problem/pricer.h"

namespace hypercircle {
namespace {

constexpr std::size_t kMostCacheBytes = 160 << 20;  // more columns are seldom used again
constexpr Index kMostSparseEntries = 512;           // past which a c is certified through a factor

// What the problems of one end share.
template <class T>
struct SharedEnd {
  SharedEnd(const BoxModel& model, const BoxEnd& end, Pricer<T>& pricer)
      : model(model), end(end), pricer(pricer) {
    for (const DoubleDouble& c : end.centre.c) centre_c.push_back(as<T>(c));
    for (const DoubleDouble& c : end.centre.trend) centre_trend.push_back(as<T>(c));
  }

  const BoxModel& model;
  const BoxEnd& end;
  Pricer<T>& pricer;
  std::vector<T> centre_c, centre_trend;
  std::optional<DenseEnd> dense;
};

template <class T>
class KernelProblem final : public EndProblem, public KernelForm<T> {
 public:
  KernelProblem(PosedBatch& batch, Index query, double sign, SharedEnd<T>& shared)
      : EndProblem(batch, query, sign),
        shared_(shared),
        model_(shared.model),
        box_(shared.end.box) {}

  void pose(Index index, const KernelQuery<T>& query, std::optional<Index> own) {
    index_ = index;
    trend_ = batch().request().queries.trend(index);
    rounded_trend_.clear();
    for (const DoubleDouble& value : trend_) rounded_trend_.push_back(as<T>(value));
    query_ = query;
    query_.trend = trend_;
    own_ = own;
    kept_ = {};
    best_ = {};
    centre_value_ = -kInfinity;
    if (model_.centre) {
      centre_value_ =
          least_value(design(), query_,
                      {shared_.end.centre.samples, shared_.centre_c, false, shared_.centre_trend}) -
          model_.centre_correction * query.scale;
    }
    const double k00 = lead(query.k00) + 2 * kRoundoff<T> * square(query.scale);
    const double trend =
        trend_.empty() ? 0 : box_.trend_size.at(model_.delta) * rounded(trend_).norm();
    reset((model_.delta * std::sqrt(k00) + trend) * (1 + 4 * kUnit), centre_value_);
  }

  [[nodiscard]] Index dimension() const override { return design().size(); }
  KernelForm<double>* kernel_form() override { return dynamic_form<double>(); }
  KernelForm<DoubleDouble>* precise_kernel_form() override { return dynamic_form<DoubleDouble>(); }

  [[nodiscard]] KernelData<T> data() const override {
    KernelData<T> out = shared_.pricer.data(box_, model_.delta, model_.memory / 4);
    out.k = {query_.k, out.middle.size()};
    out.k00 = query_.k00;
    out.scale = query_.scale;
    out.own = own_;
    out.trend_at_query = rounded_trend_;
    out.start_samples = shared_.end.start.samples;
    out.start_c = shared_.end.start.c;
    out.prefers_no_query = batch().request().keep_witnesses;
    return out;
  }
  std::span<const T> column(Index sample) override { return shared_.pricer.column(sample); }
  [[nodiscard]] std::unique_ptr<SampleList<T>> list() const override {
    return shared_.pricer.list();
  }

  using EndProblem::propose;
  KernelVerdict<T> propose(const SparseProposal<T>& proposal) override {
    const CoreTime time(batch().meter());
    const double tau = proposal.tau;
    const auto g = shared_.pricer.take(proposal, proposal.with_query);
    if (!g) return {accept(kInfinity, std::nullopt), {}, {}};
    if (!(tau >= 1e-120 && tau <= 1e120))
      return {accept(noted(*g, sparse_outer(*g)), std::nullopt), {}, {}};

    const Measured measured = price(*g);
    KernelVerdict<T> verdict = shared_.pricer.gauge(box_, tau);
    const Inner inner = inner_value(measured, tau, verdict);
    if (batch().request().keep_witnesses) keep_witness(*g, tau, inner);
    const double bound =
        g->with_query ? outer_bound(box_, model_.delta, query_, *g, measured.norm) : kInfinity;
    verdict.certificate = accept(noted(*g, bound), inner.value);
    return verdict;
  }

  // On the first factor whose rounding leaves room to reach the tolerance.
  SpectrumForm& cone_form() override {
    if (shared_.dense && shared_.dense->holder == this) return shared_.dense->form();
    const CoreTime time(batch().meter());
    if (!shared_.dense)
      shared_.dense.emplace(model_.dataset, model_.delta, model_.upper.box.term(),
                            batch().request().queries, sign());
    batch().consult_referee();
    const double room = 0.1 * batch().allowed_gap(query());
    Vector c = Vector::Zero(dimension());
    for (std::size_t j = 0; j < best_.c.size(); ++j) c[best_.samples[j]] += best_.c[j].hi;
    shared_.dense->pose(index_, c, std::min(record().bound, record().reachable) + room,
                        evaluations());
    shared_.dense->holder = this;
    return shared_.dense->form();
  }

  [[nodiscard]] std::optional<Expansion> witness() const override {
    if (!model_.centre) return std::nullopt;
    Expansion out{.samples = std::vector<DoubleDouble>(dimension()),
                  .value = std::max(kept_.inner.value, centre_value_)};
    const auto add = [&](const SparseFunction& f, DoubleDouble weight) {
      for (std::size_t j = 0; j < f.c.size(); ++j)
        out.samples[f.samples[j]] = out.samples[f.samples[j]] - weight * f.c[j];
    };
    const DoubleDouble weight = (widened(1.0) - widened(kept_.inner.share)) / widened(kept_.tau);
    add(shared_.end.centre, widened(kept_.inner.share));
    add(kept_.function, weight);
    if (kept_.with_query) out.query = weight;
    return out;
  }

 private:
  struct Kept {
    Inner inner;
    SparseFunction function;
    double tau = 1;
    bool with_query = false;
  };

  [[nodiscard]] const Design& design() const { return *box_.design; }

  template <class U>
  KernelForm<U>* dynamic_form() {
    if constexpr (std::is_same_v<T, U>) return this;
    return nullptr;
  }

  Measured price(const Combination<T>& g) {
    const Measured measured = shared_.pricer.price(query_, g);
    if (!design().precise()) check_consistent(measured.norm2, lead(query_.k00), index_);
    return measured;
  }

  // At the unit vector of the query's own sample, the first term of V is exactly 0.
  double sparse_outer(const Combination<T>& g) {
    if (!g.with_query) return kInfinity;
    const bool own = g.c.size() == 1 && g.samples[0] == own_ && lead(g.c[0] - as<T>(1.0)) == 0;
    return own ? box_.middle[*own_] + box_.radius[*own_]
               : outer_bound(box_, model_.delta, query_, g, price(g).norm);
  }

  double outer(const Vector& c) override {
    if (!shared_.dense && trend_.empty() && (c.array() != 0).count() <= kMostSparseEntries) {
      std::vector<Index> samples;
      std::vector<T> entries;
      for (Index i = 0; i < c.size(); ++i) {
        if (c[i] == 0) continue;
        samples.push_back(i);
        entries.push_back(as<T>(c[i]));
      }
      const auto g = shared_.pricer.take({samples, entries}, true);
      return g ? sparse_outer(*g) : kInfinity;
    }
    cone_form();
    return shared_.dense->outer(c);
  }

  // Remembers the referee's best c, by which cone_form() chooses its factor.
  double noted(const Combination<T>& g, double bound) {
    const bool wanted = batch().refereeing() || batch().request().keep_witnesses;
    if (wanted && bound < (batch().refereeing() ? record().reachable : record().bound))
      best_ = copy_of(g);
    return bound;
  }

  Inner inner_value(const Measured& g, double tau, const KernelVerdict<T>& gauged) const {
    if (!model_.centre) return {};
    const Corrected f =
        corrected(box_, model_.delta, model_.stiffness, g, shared_.pricer.values(), tau);
    const double share =
        std::max(blend_share(f.norm - model_.delta, model_.delta - model_.centre->norm),
                 share_to_fit(box_, *model_.centre, f, gauged.gauges, gauged.largest_gauge));
    const double value = g.value / tau;
    return blended(value - 4 * kUnit * std::abs(value) - f.error * query_.scale, centre_value_,
                   share);
  }

  // One without the query's term has no huge coefficients, which is worth a little of its value.
  void keep_witness(const Combination<T>& g, double tau, const Inner& inner) {
    const double leeway = g.with_query ? 0 : 0.1 * batch().allowed_gap(query());
    if (inner.share < 1 && inner.value + leeway > kept_.inner.value)
      kept_ = {inner, copy_of(g), tau, g.with_query};
  }

  SharedEnd<T>& shared_;
  const BoxModel& model_;
  const Box& box_;
  Index index_ = 0;
  KernelQuery<T> query_;
  std::vector<DoubleDouble> trend_;
  std::vector<T> rounded_trend_;
  std::optional<Index> own_;
  double centre_value_ = 0;
  SparseFunction best_;
  Kept kept_;
};

template <class T>
class KernelBatch final : public PosedBatch {
 public:
  KernelBatch(const BoxModel& model, const Request& request)
      : PosedBatch(request),
        stride_(padded(model.dataset.design().size())),
        pricer_(model.dataset.design(), std::min(model.memory / 2, kMostCacheBytes)),
        lower_(model, model.lower, pricer_),
        upper_(model, model.upper, pricer_) {}

  // Their kernel values stay in the processor's cache.
  [[nodiscard]] Index capacity() const override { return std::clamp<Index>(8192 / stride_, 1, 16); }

 private:
  void pose(std::span<const Index> which) override {
    const Functionals& queries = request().queries;
    k_.resize(stride_ * which.size());
    for (auto* shared : {&lower_, &upper_}) {
      if (shared->dense) shared->dense->holder = nullptr;
    }
    for (Index i = 0; i < std::ssize(which); ++i) {
      if (2 * i == std::ssize(ends_)) {
        add(ends_.emplace_back(*this, i, -1, lower_));
        add(ends_.emplace_back(*this, i, 1, upper_));
      }
      queries.row(which[i], &k_[i * stride_]);
      const KernelQuery<T> query{&k_[i * stride_], queries.self<T>(which[i]),
                                 queries.scale(which[i])};
      const std::optional<Index> own = queries.sample(which[i]);
      ends_[2 * i].pose(which[i], query, own);
      ends_[2 * i + 1].pose(which[i], query, own);
    }
  }

  Index stride_;
  Pricer<T> pricer_;
  SharedEnd<T> lower_, upper_;
  Aligned<T> k_;
  std::deque<KernelProblem<T>> ends_;
};

}  // namespace

template <class T>
std::unique_ptr<PosedBatch> kernel_batch(const BoxModel& model, const Request& request) {
  return std::make_unique<KernelBatch<T>>(model, request);
}

template std::unique_ptr<PosedBatch> kernel_batch<double>(const BoxModel&, const Request&);
template std::unique_ptr<PosedBatch> kernel_batch<DoubleDouble>(const BoxModel&, const Request&);

}  // namespace hypercircle
