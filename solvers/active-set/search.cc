#include "solvers/active-set/search.h"

#include <tuple>

#include "core/support/parallel.h"

namespace hypercircle {
namespace {

constexpr Index kLargestSupport = 4096;
constexpr Index kFewestAdmitted = 24;
constexpr Index kFewestOpen = 200;  // slots on the list beyond the support
// Samples this close to their limit are listed along with the violators, since they are next.
constexpr double kNearlyTight = 0.8;
constexpr double kBytesPerEntry =
    16;  // of a support's square: its factor, its list, and room to grow

}  // namespace

template <class T>
ActiveSet<T>::ActiveSet(const KernelForm<T>& form)
    : data_(form.data()),
      most_(std::clamp<Index>(static_cast<Index>(std::sqrt(static_cast<double>(data_.memory) /
                                                           (kBytesPerEntry * sizeof(T)))),
                              16, kLargestSupport)),
      list_(form.list(), data_),
      close_(data_.middle.size()) {}

// Each functional is taken to carry a little white noise, which keeps G_S positive definite when
// the support passes the kernel's rank.
template <class T>
double ActiveSet<T>::nugget(double scale) const {
  return 4 * kRoundoff<T> * square(scale);
}

template <class T>
double ActiveSet<T>::mass() const {
  double sum = data_.scale;
  for (Index j = 0; j < size(); ++j) sum += std::abs(lead(c_[j])) * data_.scales[samples_[j]];
  return sum;
}

// About what the core will allow for rounding in τ·f, on a functional of scale 1.
template <class T>
double ActiveSet<T>::value_error() const {
  return (1.2 + static_cast<double>(column_sum_depth(size() + 1)) / 5) * kRoundoff<T> * mass_;
}

// Without a query: true once the nugget does much of the fitting.
template <class T>
bool ActiveSet<T>::beyond_precision() const {
  double noise = 0;
  for (Index j = 0; j < size(); ++j) noise += nugget(lead(c_[j]) * data_.scales[samples_[j]]);
  return noise > 1e-2 * norm2_;
}

template <class T>
void ActiveSet<T>::restart(const KernelForm<T>& form, std::span<const Index> samples,
                           std::span<const DoubleDouble> c, double factor) {
  data_ = form.data();
  trend_.restart(data_);
  factor_ = {};
  samples_.clear();
  signs_.clear();
  for (auto* array : {&c_, &k_solved_, &y_solved_, &work_}) array->assign(kPadding, T{});
  std::vector<Index> no_spare;
  for (std::size_t j = 0; j < c.size() && size() < most_; ++j) {
    if (j % 64 == 0) checkpoint();
    if (c[j].hi == 0) continue;
    add(listed(samples[j]) ? list_.slot_of(samples[j]) : admit(samples[j], no_spare),
        c[j].hi > 0 ? 1 : -1);
    c_[size() - 1] = as<T>(c[j]) * as<T>(factor);
  }
}

template <class T>
std::optional<Aligned<T>> ActiveSet<T>::interpolant() const {
  if (p2_ > 4 * value_error() * mass_) return std::nullopt;
  Aligned<T> c = y_solved_;
  for (T& entry : c) entry = -entry;
  loops_.backward(factor_.view(), c.data());
  return c;
}

template <class T>
void ActiveSet<T>::add(Index slot, double sign) {
  const Index at = size();
  const Index sample = list_.sample(slot);
  for (auto* array : {&c_, &k_solved_, &y_solved_, &work_}) array->resize(padded(at + 1));
  const T* column = list_.column(slot);
  for (Index j = 0; j < at; ++j) work_[j] = column[list_.slot_of(samples_[j])];
  std::fill(work_.begin() + at, work_.end(), T{});
  loops_.forward(factor_.view(), work_.data());

  const double noise = nugget(data_.scales[sample]);
  const T left = column[slot] + as<T>(noise) - loops_.dot(work_.data(), work_.data(), at);
  const T diagonal = sqrt(lead(left) > noise ? left : as<T>(noise));
  const T y = as<T>(data_.middle[sample]) + as<T>(sign * data_.radius[sample]);
  k_solved_[at] = (list_.k[slot] - loops_.dot(work_.data(), k_solved_.data(), at)) / diagonal;
  y_solved_[at] = (y - loops_.dot(work_.data(), y_solved_.data(), at)) / diagonal;
  trend_.add(data_, sample, work_.data(), diagonal, at);
  c_[at] = T{};
  factor_.append(work_.data(), diagonal);
  samples_.push_back(sample);
  signs_.push_back(sign);
  list_.close(slot);
}

template <class T>
void ActiveSet<T>::drop(Index position) {
  // A lone newcomer that leaves unmoved is at the level of rounding; reopened, it would cycle.
  const auto unmoved = [&](Index j) { return j >= 0 && lead(c_[j]) == 0; };
  const bool futile = position + 1 == size() && unmoved(position) && !unmoved(position - 1);
  if (!futile && samples_[position] != data_.own) {
    list_.open(list_.slot_of(samples_[position]), data_);
  }
  std::copy(c_.begin() + position + 1, c_.begin() + size(), c_.begin() + position);
  solved_ = {k_solved_.data(), y_solved_.data()};
  trend_.list_solved(solved_);
  factor_.remove(position, solved_);
  samples_.erase(samples_.begin() + position);
  signs_.erase(signs_.begin() + position);
}

template <class T>
bool ActiveSet<T>::aim() {
  const Index n = size();
  T p2 = data_.k00 - loops_.dot(k_solved_.data(), k_solved_.data(), n), norm2{};
  const T *k = k_solved_.data(), *y = y_solved_.data();
  if (!data_.trend_at_samples.empty()) {
    const auto [more_p2, more_norm2] =
        trend_.absorb(data_, n, work_ = k_solved_, y_work_ = y_solved_);
    std::tie(p2, norm2, k, y) = std::tuple(p2 + more_p2, more_norm2, work_.data(), y_work_.data());
  }
  norm2 = norm2 + loops_.dot(y, y, n);
  std::tie(p2_, norm2_) = std::pair(lead(p2), lead(norm2));

  const double slack = lead(as<T>(data_.delta) * as<T>(data_.delta) - norm2);
  const bool bounded = !has_query() || slack > 0;
  // The certificate's allowance is set aside, so that f is certainly in the ball.
  if (has_query() && bounded)
    tau_ = std::sqrt((std::max(p2_, 0.0) + 2 * value_error() * mass_) / slack);
  const T tau = as<T>(tau_);
  for (Index j = 0; j < padded(n); ++j) work_[j] = bounded ? k[j] - tau * y[j] : -y[j];
  loops_.backward(factor_.view(), work_.data());
  trend_.find_coefficients(tau);
  return bounded;
}

template <class T>
typename ActiveSet<T>::Move ActiveSet<T>::move() {
  ++steps_;
  const Index n = size();
  const bool bounded = aim();
  double length = bounded ? 1 : kInfinity;
  std::optional<Index> blocker;
  for (Index j = 0; j < n; ++j) {
    if (!(lead(work_[j]) * signs_[j] < 0)) continue;
    const double reach = -lead(c_[j]) / lead(bounded ? work_[j] - c_[j] : work_[j]);
    if (reach < length || (!blocker && bounded)) {
      length = std::clamp(reach, 0.0, length);
      blocker = j;
    }
  }
  if (!blocker) {
    if (!bounded) return Move::unbounded;
    std::copy_n(work_.begin(), n, c_.begin());
    return Move::arrived;
  }
  for (Index j = 0; j < n; ++j) {
    if (j != *blocker) c_[j] = c_[j] + as<T>(length) * (bounded ? work_[j] - c_[j] : work_[j]);
  }
  drop(*blocker);
  return Move::dropped;
}

template <class T>
double ActiveSet<T>::worst_listed() {
  columns_.resize(size());
  for (Index j = 0; j < size(); ++j) columns_[j] = list_.column(list_.slot_of(samples_[j]));
  loops_.subtract_columns(list_.k.data(), columns_, c_.data(), list_.size(), list_.values.data());
  if (!list_.trend.empty()) {
    columns_.clear();
    weights_.clear();
    for (const Aligned<T>& term : list_.trend) columns_.push_back(term.data());
    for (const T& coefficient : trend_.coefficients()) weights_.push_back(-coefficient);
    loops_.subtract_columns(list_.values.data(), columns_, weights_.data(), list_.size(),
                            list_.values.data());
  }
  return loops_.gauge(list_.values.data(), 1 / tau_, list_.middle.data(),
                      list_.inverse_radius.data(), list_.inverse_radius.data(), list_.size(),
                      list_.gauges.data());
}

template <class T>
Index ActiveSet<T>::admit(Index sample, std::vector<Index>& spare) {
  Index slot = list_.size();
  if (!spare.empty()) {
    slot = spare.back();
    spare.pop_back();
  }
  list_.put(slot, sample);
  list_.open(slot, data_);
  list_.k[slot] = k_at(sample);
  return slot;
}

template <class T>
bool ActiveSet<T>::admit_violators(std::span<const double> gauges, double threshold) {
  const Index n = std::ssize(gauges);
  std::vector<Index> wanted;
  bool violated = false;
  Index found = 0;
  for (Index i = 0; i < n; ++i) {  // without a branch, which could not be predicted
    close_[found] = static_cast<std::int32_t>(i);
    found += gauges[i] > kNearlyTight ? 1 : 0;
  }
  for (const Index i : std::span(close_.data(), found)) {
    if (listed(i) || i == data_.own) continue;
    wanted.push_back(i);
    violated = violated || gauges[i] > threshold;
  }
  if (!violated) return false;
  const Index count = std::min(std::ssize(wanted), std::max(kFewestAdmitted, size() / 4));
  std::ranges::nth_element(wanted, wanted.begin() + count - 1, {},
                           [&](Index i) { return -gauges[i]; });

  // Once the list is long enough, the newcomers replace its slackest open samples.
  std::vector<Index> spare;
  for (Index slot = 0; slot < list_.size(); ++slot) {
    if (list_.inverse_radius[slot] != 0) spare.push_back(slot);
  }
  const Index surplus = list_.size() + count - (size() + std::max(kFewestOpen, size() / 2));
  const Index evicted = std::clamp<Index>(surplus, 0, std::min(count, std::ssize(spare)));
  std::ranges::nth_element(spare, spare.begin() + evicted, {},
                           [&](Index slot) { return list_.gauges[slot]; });
  spare.resize(evicted);
  for (Index i = 0; i < count; ++i) admit(wanted[i], spare);
  return true;
}

// On a large support the worst few samples seldom affect each other, and adding them together saves
// a solve and a pricing for each.
template <class T>
bool ActiveSet<T>::add_worst(double worst, double threshold) {
  const Index most = std::min(most_, size() + 1 + size() / 28);
  const double least = std::max(std::min(worst, threshold), 1 + 0.3 * (worst - 1));
  const std::span gauges = std::span(list_.gauges).first(list_.size());
  do {
    const Index slot = std::ranges::find(gauges, worst) - gauges.begin();
    if (slot == list_.size()) return false;
    gauges[slot] = 0;
    add(slot, lead(list_.values[slot]) / tau_ > list_.middle[slot] ? 1 : -1);
    if (size() == most) break;
    worst = Eigen::Map<const Vector>(gauges.data(), list_.size()).maxCoeff();
  } while (worst >= least);
  return true;
}

// Prices the short list, and only if f fits that has the core price every sample.
template <class T>
typename ActiveSet<T>::Pricing ActiveSet<T>::extend(KernelForm<T>& form, double target) {
  const double noise = value_error() / tau_ * data_.sensitivity;
  const double threshold = 1 + std::max(target, std::min(noise, 1e-3));
  double worst = worst_listed();
  if (!(worst > 1 + (threshold - 1) * data_.least_room)) {
    const KernelVerdict<T> verdict = form.propose(function());
    if (verdict.gauges.empty()) return Pricing::stuck;
    if (verdict.certificate.ok || verdict.largest_gauge <= threshold ||
        !admit_violators(verdict.gauges, threshold)) {
      return Pricing::fits;
    }
    worst = worst_listed();
  }
  return size() < most_ && worst > 0 && add_worst(worst, threshold) ? Pricing::extended
                                                                    : Pricing::stuck;
}

template <class T>
void ActiveSet<T>::take_query() {
  for (Index slot = 0; slot < list_.size(); ++slot) {
    list_.k[slot] = k_at(list_.sample(slot));
    list_.open(slot, data_);
  }
  for (Index j = 0; j < size(); ++j) {
    list_.close(list_.slot_of(samples_[j]));
    k_solved_[j] = k_at(samples_[j]);
  }
  loops_.forward(factor_.view(), k_solved_.data());
  // A query's own sample would make the support singular. The core's blend holds f to its range.
  if (data_.own && listed(*data_.own)) {
    list_.close(list_.slot_of(*data_.own));
    const Index position = std::ranges::find(samples_, *data_.own) - samples_.begin();
    if (position < size()) drop(position);
  }
}

template <class T>
bool ActiveSet<T>::search(KernelForm<T>& form, double target, double cap) {
  data_ = form.data();
  steps_ = 0;
  tau_ = 1;
  mass_ = mass();
  take_query();
  while (steps_ < 5000 + 100 * size()) {
    if (steps_ % 64 == 63) checkpoint();
    const Move outcome = move();
    if (outcome == Move::unbounded) break;
    if (outcome == Move::dropped) continue;
    if (!has_query() && (norm2_ > square(cap) || beyond_precision())) break;

    const double assumed = std::exchange(mass_, mass());
    const bool set_aside_too_little =
        mass_ > 1.25 * assumed && value_error() * mass_ > 1e-9 * square(tau_ * data_.delta);
    if (has_query() && set_aside_too_little) continue;

    const Pricing pricing = extend(form, target);
    if (pricing == Pricing::fits) return true;
    if (pricing == Pricing::stuck) break;
  }
  if (has_query()) form.propose(function());
  return false;
}

template class ActiveSet<double>;
template class ActiveSet<DoubleDouble>;

}  // namespace hypercircle
