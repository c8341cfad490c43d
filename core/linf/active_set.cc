#include "core/linf/active_set.h"

#include "core/support/parallel.h"

namespace hypercircle {
namespace {

constexpr Index kLargestSupport = 4096;
constexpr Index kFewestAdmitted = 24;
constexpr Index kFewestOpen = 200;  // slots on the list beyond the support
// Samples this close to their limit are listed along with the violators, since they are next.
constexpr double kNearlyTight = 0.8;

}  // namespace

template <class T>
ActiveSet<T>::ActiveSet(const Dataset& data, ColumnCache<T>& cache, std::size_t bytes)
    : data_(data),
      cache_(cache),
      most_(std::clamp<Index>(
          static_cast<Index>(std::sqrt(static_cast<double>(bytes) / (16.0 * sizeof(T)))), 16,
          kLargestSupport)),
      list_(data),
      values_(padded(data.size())),
      gauges_(padded(data.size())),
      close_(data.size()) {}

// Each functional is taken to carry a little white noise, which keeps G_S positive definite when
// the support passes the kernel's rank. It steers the search only: measure() does without it.
template <class T>
double ActiveSet<T>::nugget(double scale) const {
  return 4 * kRoundoff<T> * square(scale);
}

template <class T>
double ActiveSet<T>::mass(std::span<const Index> samples, std::span<const T> c) const {
  double sum = goal_.scale;
  for (std::size_t j = 0; j < c.size(); ++j)
    sum += std::abs(lead(c[j])) * data_.scales()[samples[j]];
  return sum;
}

template <class T>
double ActiveSet<T>::value_error(double mass) const {
  return kernel_sum_error<T>(size() + 1) * mass;
}

// Without a query: true once the nugget does much of the fitting.
template <class T>
bool ActiveSet<T>::beyond_precision() const {
  double noise = 0;
  for (Index j = 0; j < size(); ++j) noise += nugget(lead(c_[j]) * data_.scales()[samples_[j]]);
  return noise > 1e-2 * lead(loops_.dot(y_solved_.data(), y_solved_.data(), size()));
}

template <class T>
void ActiveSet<T>::restart(const Box& box, std::span<const Contact> contacts, double factor) {
  box_ = &box;
  goal_ = {};
  factor_ = {};
  samples_.clear();
  signs_.clear();
  for (auto* array : {&c_, &k_solved_, &y_solved_, &work_}) array->assign(kPadding, T{});
  std::vector<Index> no_spare;
  for (const Contact& contact : contacts.first(std::min(std::ssize(contacts), most_))) {
    if (size() % 64 == 0) checkpoint();
    add(listed(contact.sample) ? list_.slot_of(contact.sample) : admit(contact.sample, no_spare),
        contact.sign);
    c_[size() - 1] = as<T>(contact.c) * as<T>(factor);
  }
}

template <class T>
std::vector<Contact> ActiveSet<T>::contacts() const {
  std::vector<Contact> all;
  for (Index j = 0; j < size(); ++j) all.push_back({samples_[j], signs_[j], widened(c_[j])});
  return all;
}

template <class T>
std::optional<Aligned<T>> ActiveSet<T>::interpolant() const {
  const double p2 = lead(goal_.k00 - loops_.dot(k_solved_.data(), k_solved_.data(), size()));
  if (p2 > 4 * value_error(mass_) * mass_) return std::nullopt;
  Aligned<T> weights = y_solved_;
  loops_.backward(factor_.view(), weights.data());
  return weights;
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

  const double noise = nugget(data_.scales()[sample]);
  const T left = column[slot] + as<T>(noise) - loops_.dot(work_.data(), work_.data(), at);
  const T diagonal = sqrt(lead(left) > noise ? left : as<T>(noise));
  const T y = as<T>(box_->middle[sample]) + as<T>(sign * box_->radius[sample]);
  k_solved_[at] = (list_.k[slot] - loops_.dot(work_.data(), k_solved_.data(), at)) / diagonal;
  y_solved_[at] = (y - loops_.dot(work_.data(), y_solved_.data(), at)) / diagonal;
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
  if (!futile && samples_[position] != goal_.own) {
    list_.open(list_.slot_of(samples_[position]), *box_);
  }
  std::copy(c_.begin() + position + 1, c_.begin() + size(), c_.begin() + position);
  factor_.remove(position, {k_solved_.data(), y_solved_.data()});
  samples_.erase(samples_.begin() + position);
  signs_.erase(signs_.begin() + position);
}

template <class T>
typename ActiveSet<T>::Move ActiveSet<T>::move() {
  ++steps_;
  const Index n = size();
  const double slack = lead(as<T>(goal_.delta) * as<T>(goal_.delta) -
                            loops_.dot(y_solved_.data(), y_solved_.data(), n));
  const bool bounded = goal_.k == nullptr || slack > 0;
  if (goal_.k != nullptr && bounded) {
    // The certificate's allowance is set aside, so that f is certainly in the ball.
    const double noise = 2 * value_error(mass_) * mass_;
    const double p2 = lead(goal_.k00 - loops_.dot(k_solved_.data(), k_solved_.data(), n));
    tau_ = std::sqrt((std::max(p2, 0.0) + noise) / slack);
  }
  const T tau = as<T>(tau_);
  for (Index j = 0; j < padded(n); ++j) {
    work_[j] = bounded ? k_solved_[j] - tau * y_solved_[j] : -y_solved_[j];
  }
  loops_.backward(factor_.view(), work_.data());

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
void ActiveSet<T>::price_list(std::span<const Index> samples, std::span<const T> c) {
  columns_.resize(samples.size());
  for (std::size_t j = 0; j < samples.size(); ++j)
    columns_[j] = list_.column(list_.slot_of(samples[j]));
  loops_.subtract_columns(list_.k.data(), columns_, c.data(), list_.size(), list_.values.data());
}

template <class T>
Index ActiveSet<T>::admit(Index sample, std::vector<Index>& spare) {
  Index slot = list_.size();
  if (!spare.empty()) {
    slot = spare.back();
    spare.pop_back();
  }
  list_.put(slot, sample);
  list_.open(slot, *box_);
  list_.k[slot] = goal_.k != nullptr ? goal_.k[sample] : T{};
  return slot;
}

template <class T>
bool ActiveSet<T>::admit_violators(double threshold) {
  const Index n = data_.size();
  if (goal_.k == nullptr) zeros_.resize(padded(n));
  cache_.subtract(goal_.k != nullptr ? goal_.k : zeros_.data(), samples_, c_.data(),
                  values_.data());
  largest_gauge_ = loops_.gauge(values_.data(), 1 / tau_, box_->centre.data(), box_->up.data(),
                                box_->down.data(), n, gauges_.data());
  if (largest_gauge_ <= threshold) return false;

  std::vector<Index> wanted;
  bool violated = false;
  Index found = 0;
  for (Index i = 0; i < n; ++i) {  // without a branch, which could not be predicted
    close_[found] = static_cast<std::int32_t>(i);
    found += gauges_[i] > kNearlyTight ? 1 : 0;
  }
  for (const Index i : std::span(close_.data(), found)) {
    if (listed(i) || i == goal_.own) continue;
    wanted.push_back(i);
    violated = violated || gauges_[i] > threshold;
  }
  if (!violated) return false;
  const Index count = std::min(std::ssize(wanted), std::max(kFewestAdmitted, size() / 4));
  std::ranges::nth_element(wanted, wanted.begin() + count - 1, {},
                           [&](Index i) { return -gauges_[i]; });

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

template <class T>
bool ActiveSet<T>::search(const Goal<T>& goal) {
  goal_ = goal;
  steps_ = 0;
  tau_ = 1;
  mass_ = mass(samples_, c());
  for (Index slot = 0; slot < list_.size(); ++slot) {
    list_.k[slot] = goal.k != nullptr ? goal.k[list_.sample(slot)] : T{};
    list_.open(slot, *box_);
  }
  for (Index j = 0; j < size(); ++j) {
    list_.close(list_.slot_of(samples_[j]));
    k_solved_[j] = list_.k[list_.slot_of(samples_[j])];
  }
  loops_.forward(factor_.view(), k_solved_.data());
  if (goal.own && listed(*goal.own)) {
    list_.close(list_.slot_of(*goal.own));
    const Index position = std::ranges::find(samples_, *goal.own) - samples_.begin();
    if (position < size()) drop(position);
  }

  while (steps_ < 5000 + 100 * size()) {
    if (steps_ % 64 == 63) checkpoint();
    const Move outcome = move();
    if (outcome == Move::unbounded) return false;
    if (outcome == Move::dropped) continue;
    if (goal.k == nullptr &&
        (lead(loops_.dot(y_solved_.data(), y_solved_.data(), size())) > square(goal.delta) ||
         beyond_precision())) {
      return false;
    }

    const double assumed = std::exchange(mass_, mass(samples_, c()));
    if (goal.k != nullptr && mass_ > 1.25 * assumed &&
        value_error(mass_) * mass_ > 1e-9 * square(tau_ * goal.delta)) {
      continue;  // too little was set aside
    }

    const double noise = value_error(mass_) / tau_ * box_->sensitivity;
    const double threshold = 1 + std::max(goal.target, std::min(noise, 1e-3));
    const auto worst_listed = [&] {
      price_list(samples_, c());
      return loops_.gauge(list_.values.data(), 1 / tau_, list_.middle.data(),
                          list_.inverse_radius.data(), list_.inverse_radius.data(), list_.size(),
                          list_.gauges.data());
    };
    double worst = worst_listed();
    if (!(worst > 1 + (threshold - 1) * box_->least_room)) {
      if (!admit_violators(threshold)) return std::isfinite(tau_) && tau_ > 0;
      worst = worst_listed();
    }
    if (size() == most_) return false;
    if (!(worst > 0) || !add_worst(worst, threshold)) return false;
  }
  return false;
}

// ‖x0 − Qᵀc‖² = (k00 − c·k) − c·(k − Gc)
template <class T>
typename ActiveSet<T>::Measure ActiveSet<T>::measure(std::span<const Index> samples,
                                                     std::span<const T> c) {
  price_list(samples, c);
  const Index count = std::ssize(c);
  terms_.resize(2 * count);
  for (Index j = 0; j < count; ++j) {
    const Index slot = list_.slot_of(samples[j]);
    terms_[j] = c[j] * list_.k[slot];
    terms_[count + j] = c[j] * list_.values[slot];
  }
  const T value = goal_.k00 - pairwise_sum(terms_.data(), count);
  const T rest = pairwise_sum(terms_.data() + count, count);
  const double total = mass(samples, c);
  const double error = value_error(total);
  const double norm2 = lead(value - rest) + error * total;
  if (data_.displacement() == 0) return {norm2, lead(value), error, total};
  const double norm = std::sqrt(std::max(norm2, 0.0));
  return {square(norm + data_.displacement() * total), lead(value),
          error + data_.displacement() * norm, total};
}

template class ActiveSet<double>;
template class ActiveSet<DoubleDouble>;

}  // namespace hypercircle
