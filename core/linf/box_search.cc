#include "core/linf/box_search.h"

#include "core/basis/spectrum.h"

namespace hypercircle {
namespace {

// The lower end is minus the upper end of the negated query, so both ends share one box. The
// search's c is then minus the problem's.
template <class T>
class End final : public BoxEnd {
 public:
  End(const Dataset& data, const Feasibility& feasibility, ColumnCache<T>& cache, double sign,
      std::size_t bytes)
      : data_(data), feasibility_(feasibility), sign_(sign), set_(data, cache, bytes) {}

  void search(const Goal<T>& goal, Index query) {
    goal_ = goal;
    const double k00 = lead(goal.k00) + 2 * kRoundoff<T> * square(goal.scale);
    facts_ = {.size = goal.delta * std::sqrt(k00) * (1 + 4 * kUnit)};
    if (!found_) {
      // τ is about this where the samples are dense, and the start matters little otherwise.
      set_.restart(feasibility_.box, feasibility_.contacts,
                   1e-2 * std::sqrt(k00) / (goal.delta + 1e-100));
    }
    found_ = facts_.size > 0 && set_.search(goal);
    facts_.reachable = facts_.size;
    at_own_limit_ = false;
    if (facts_.size > 0) {
      const auto measure = set_.measure(set_.support(), set_.c());
      if (!data_.precise()) check_consistent(measure.norm2, k00, query);
      const double own = goal.own ? own_limit() : kInfinity;
      const double searched = bound(set_.support(), set_.c(), measure.norm2);
      at_own_limit_ = goal.own && own <= searched;
      facts_.reachable =
          std::min({facts_.size, own, std::isfinite(searched) ? searched : kInfinity});
      blend(measure);
    } else {
      blend({});
    }
  }

  [[nodiscard]] const EndProblem::Facts& facts() const override { return facts_; }
  [[nodiscard]] int steps() const override { return set_.steps(); }

  void minimiser(Vector& c) const override {
    c.setZero(data_.size());
    if (at_own_limit_) {
      c[*goal_.own] = 1;
      return;
    }
    for (std::size_t j = 0; j < set_.c().size(); ++j)
      c[set_.support()[j]] = sign_ * lead(set_.c()[j]);
  }

  std::optional<double> outer(const Vector& c) override {
    if (facts_.size == 0) return 0;
    samples_.clear();
    entries_.clear();
    for (Index i = 0; i < c.size(); ++i) {
      if (c[i] == 0) continue;
      if (i == goal_.own && c[i] == 1 && (c.array() != 0).count() == 1) return own_limit();
      if (!set_.listed(i) || samples_.size() > set_.c().size()) return std::nullopt;
      samples_.push_back(i);
      entries_.push_back(as<T>(sign_ * c[i]));
    }
    return bound(samples_, entries_, set_.measure(samples_, entries_).norm2);
  }

  [[nodiscard]] std::optional<Expansion> witness() const override {
    if (!feasibility_.centre) return std::nullopt;
    Expansion out{.samples = std::vector<DoubleDouble>(data_.size()), .value = facts_.inner};
    for (const Contact& contact : feasibility_.centre->contacts) {
      out.samples[contact.sample] = widened(-sign_ * share_) * contact.c;
    }
    if (share_ == 1) return out;
    const DoubleDouble rest = widened(1.0) - widened(share_);
    const auto interpolant = set_.interpolant();
    if (!interpolant) out.query = rest / widened(set_.tau());
    for (std::size_t j = 0; j < set_.c().size(); ++j) {
      DoubleDouble& coefficient = out.samples[set_.support()[j]];
      coefficient =
          coefficient + widened(sign_) * (interpolant ? rest * widened((*interpolant)[j])
                                                      : -out.query * widened(set_.c()[j]));
    }
    return out;
  }

 private:
  // V at the unit vector of the query's own sample.
  [[nodiscard]] double own_limit() const {
    return sign_ * feasibility_.box.middle[*goal_.own] + feasibility_.box.radius[*goal_.own];
  }

  [[nodiscard]] double bound(std::span<const Index> samples, std::span<const T> c,
                             double norm2) const {
    const Box& box = feasibility_.box;
    double noise = 0, linear = 0, magnitudes = 0;
    for (std::size_t j = 0; j < c.size(); ++j) {
      const double entry = lead(c[j]);
      noise += std::abs(entry) * box.radius[samples[j]];
      linear += entry * box.middle[samples[j]];
      magnitudes += std::abs(entry * box.middle[samples[j]]);
    }
    return rounded_up(goal_.delta * std::sqrt(std::max(norm2, 0.0)), noise, linear, magnitudes,
                      std::ssize(c));
  }

  // Blends the search's function with the centre until it certainly fits.
  void blend(const typename ActiveSet<T>::Measure& measure) {
    share_ = 1;
    if (!feasibility_.centre) return;
    const Centre& centre = *feasibility_.centre;
    const Box& box = feasibility_.box;
    entries_.clear();
    for (const Contact& contact : centre.contacts)
      entries_.push_back(as<T>(contact.c) * goal_.k[contact.sample]);
    const T sum = -pairwise_sum(entries_.data(), std::ssize(entries_));
    const double rounding = kernel_sum_error<T>(std::ssize(entries_) + 1);
    const double centre_value = lead(sum) - 2 * kUnit * std::abs(lead(sum)) -
                                (rounding * centre.mass + centre.correction) * goal_.scale;
    facts_.inner = centre_value;
    if (!found_) return;

    const double tau = set_.tau();
    const double correction =
        pinned_correction(feasibility_, data_, set_.values(), tau, measure.error / tau);
    const double error = measure.error / tau + correction;
    double gauge = set_.largest_gauge();
    if (!box.pinned.empty()) {
      Vector gauges = Eigen::Map<const Vector>(set_.gauges().data(), data_.size());
      gauges(box.pinned).setZero();
      gauge = gauges.maxCoeff();
    }
    const double norm =
        std::sqrt(std::max(measure.norm2, 0.0)) / tau * (1 + 8 * kUnit) + correction;
    const double share =
        std::max(blend_share(norm - goal_.delta, goal_.delta - centre.norm),
                 blend_share((gauge + error * box.sensitivity) * centre.margin - 1, 1));
    const double value =
        measure.value / tau - error * goal_.scale - 8 * kUnit * std::abs(measure.value / tau);
    if (!(share < 1 && value > centre_value)) return;
    share_ = share;
    facts_.inner = value + share * (centre_value - value) - 2 * kUnit * std::abs(value);
  }

  const Dataset& data_;
  const Feasibility& feasibility_;
  double sign_;
  ActiveSet<T> set_;
  Goal<T> goal_;
  bool found_ = false;
  bool at_own_limit_ = false;
  double share_ = 1;
  EndProblem::Facts facts_;
  std::vector<Index> samples_;
  Aligned<T> entries_;
};

template <class T>
class BothEnds final : public BoxSearch {
 public:
  BothEnds(const Dataset& data, const Feasibility& feasibility, double delta, std::size_t bytes)
      : delta_(delta),
        cache_(data, std::min<std::size_t>(bytes / 2, 160 << 20)),
        lower_(data, feasibility, cache_, -1, bytes / 4),
        upper_(data, feasibility, cache_, 1, bytes / 4),
        k_(padded(data.size())),
        negated_(k_.size()) {}

  std::array<BoxEnd*, 2> search(const Functionals& queries, Index query, double target) override {
    queries.row(query, k_.data());
    std::ranges::transform(k_, negated_.begin(), [](T x) { return -x; });
    Goal<T> goal{
        k_.data(), queries.self<T>(query), queries.scale(query), queries.sample(query), delta_,
        target};
    upper_.search(goal, query);
    goal.k = negated_.data();
    lower_.search(goal, query);
    return {&lower_, &upper_};
  }

 private:
  double delta_;
  ColumnCache<T> cache_;
  End<T> lower_;
  End<T> upper_;
  Aligned<T> k_;
  Aligned<T> negated_;
};

}  // namespace

template <class T>
std::unique_ptr<BoxSearch> box_search(const Dataset& data, const Feasibility& feasibility,
                                      double delta, std::size_t bytes) {
  return std::make_unique<BothEnds<T>>(data, feasibility, delta, bytes);
}

template std::unique_ptr<BoxSearch> box_search<double>(const Dataset&, const Feasibility&, double,
                                                       std::size_t);
template std::unique_ptr<BoxSearch> box_search<DoubleDouble>(const Dataset&, const Feasibility&,
                                                             double, std::size_t);

}  // namespace hypercircle
