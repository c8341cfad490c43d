#include "core/linf/feasibility.h"

#include "core/linalg/eigen.h"
#include "core/problem/noise_model.h"

namespace hypercircle {
namespace {

constexpr Index kMostPinned = 2048;

// The outcome of a search for the smallest function in a box.
struct Fit {
  std::vector<Contact> contacts;
  double least_norm = 0;  // no function in the box has a smaller norm
  bool found = false;     // the rest holds only then
  double norm = kInfinity;
  double mass = 0;
  double error = 0;   // of its value on a functional of scale 1
  double excess = 0;  // how far outside the box it may be, as a share of a radius
  double slope = 0;   // of half the squared norm, which is convex in the box's shrinkage
  Aligned<double> values;
};

template <class T>
class Fitter {
 public:
  Fitter(const Dataset& data, std::size_t bytes)
      : cache_(data, bytes / 2), set_(data, cache_, bytes / 2) {}

  Fit fit(const Box& box, double cap, std::span<const Contact> start) {
    set_.restart(box, start, 1);
    Fit out;
    out.found = set_.search({.delta = cap, .target = 1e-14});
    out.contacts = set_.contacts();
    const auto measure = set_.measure(set_.support(), set_.c());
    // For any f in the box, ‖f‖·‖Qᵀc‖ ≥ −c·f(t) ≥ −c·middle − Σ radius·|c|.
    T sum{};
    for (std::size_t j = 0; j < set_.c().size(); ++j) {
      const Index i = set_.support()[j];
      const T c = set_.c()[j];
      sum = sum - c * (as<T>(box.middle[i]) + as<T>(std::copysign(box.radius[i], lead(c))));
      out.slope += std::abs(lead(c)) * box.radius[i];
      sum = sum - as<T>(8 * kRoundoff<T> * std::abs(lead(c) * box.middle[i]));
    }
    const double norm = std::sqrt(std::max(measure.norm2, 0.0)) * (1 + 4 * kUnit);
    if (lead(sum) > 0) out.least_norm = lead(sum) / norm;
    if (!out.found) return out;
    out.norm = norm;
    out.mass = measure.mass;
    out.error = measure.error;
    Aligned<double> gauges = set_.gauges();
    for (const Index i : box.pinned) gauges[i] = 0;
    out.excess = std::max(std::ranges::max(gauges) - 1, 0.0) + measure.error * box.sensitivity;
    for (const T& value : set_.values()) out.values.push_back(lead(value));
    return out;
  }

 private:
  ColumnCache<T> cache_;
  ActiveSet<T> set_;
};

// Fits box after box, each from the last one's support, and in double-double where it must.
class SmallestFunction {
 public:
  SmallestFunction(const Dataset& data, std::size_t bytes)
      : data_(data), bytes_(bytes), plain_(data, bytes / 2) {}

  // Settles whether the norm is above `cap`, and if not finds the function to within `accuracy`.
  Fit operator()(const Box& box, double cap, double accuracy) {
    if (box.empty) return {.contacts = {}, .least_norm = kInfinity, .values = {}};
    Fit fit = plain_.fit(box, cap, start_);
    const bool settled = fit.least_norm > cap || (fit.found && fit.excess <= accuracy);
    // A large support means a rough kernel, which is not short of precision but of room.
    if (!settled && data_.kernel().precise && fit.contacts.size() < 1024) {
      if (!precise_) precise_ = std::make_unique<Fitter<DoubleDouble>>(data_, bytes_ / 2);
      fit = precise_->fit(box, cap, fit.found ? fit.contacts : start_);
    }
    if (fit.found) start_ = fit.contacts;
    return fit;
  }

 private:
  const Dataset& data_;
  std::size_t bytes_;
  Fitter<double> plain_;
  std::unique_ptr<Fitter<DoubleDouble>> precise_;
  std::vector<Contact> start_;
};

double stiffness_of(const Dataset& data, const std::vector<Index>& pinned) {
  const Index count = std::ssize(pinned);
  if (count == 0) return 0;
  if (count > kMostPinned) return kInfinity;
  Subset subset;
  for (Index j = 0; j < count; ++j) subset.set(j, pinned[j], data.points());
  Matrix gram(padded(count), count);
  for (Index j = 0; j < count; ++j) data.row(pinned[j], subset.points.view(), gram.col(j).data());
  const Eigensystem system = symmetric_eigen(gram.topRows(count));
  const double lowest =
      system.values[0] - system.residual - kUnit * data.scales()(pinned).squaredNorm();
  return lowest > 0 ? std::sqrt(static_cast<double>(count) / lowest) : kInfinity;
}

// Makes a fit the centre, if it is certainly inside the box and the ball.
bool adopt(Feasibility& out, const Dataset& data, const Fit& fit, double delta) {
  const double correction = pinned_correction(out, data, fit.values, 1, fit.error);
  if (!(fit.norm + correction <= delta)) return false;
  const Eigen::Map<const Vector> values(fit.values.data(), data.size());
  const Box& box = out.box;
  const Vector room = box.radius - (values - box.middle).cwiseAbs();
  Vector doubt = ((fit.error + correction) * data.scales() + 2 * box.slop).cwiseQuotient(room);
  doubt(box.pinned).setZero();
  if (!(doubt.minCoeff() >= 0 && doubt.maxCoeff() < 0.5)) return false;
  out.centre = {fit.contacts, fit.norm + correction, fit.mass, correction,
                1 / (1 - doubt.maxCoeff())};
  out.box.centre_on(values, data);
  return true;
}

// The centre is the smallest function in a smaller box, which uses up about half of the ball's
// slack.
void find_centre(Feasibility& out, const Dataset& data, SmallestFunction& smallest,
                 const Fit& tight, double delta, double epsilon) {
  const double cap = tight.norm + 0.75 * (delta - tight.norm);

  double shrink = std::min(0.5, 0.35 * (square(cap) - square(tight.norm)) / (tight.slope + 1e-300));
  while (shrink > 1e-14) {
    const Box smaller(data, epsilon, shrink);
    const Fit fit = smallest(smaller, cap, 1e-8 * shrink);
    if (fit.found && adopt(out, data, fit, delta)) return;
    shrink /= fit.least_norm <= cap ? 16 : 2;
  }
  if (tight.contacts.empty()) adopt(out, data, tight, delta);
}

double certain_delta(const Dataset& data, double epsilon, std::size_t bytes) {
  constexpr double kShrink = 1e-9;  // so that the function found is certainly inside
  const Box box(data, epsilon, kShrink);
  const Fit fit = SmallestFunction(data, bytes)(box, kLargest, kShrink);
  return fit.found && fit.excess <= kShrink ? fit.norm : kInfinity;
}

}  // namespace

double certain_epsilon(const Dataset& data, double delta, std::size_t bytes) {
  const Samples& rows = data.rows();
  double high = 0;  // f = 0 fits
  for (Index row = 0; row < rows.y.size(); ++row) {
    high = std::max(high, std::abs(rows.y[row] - rows.offset) / data.sigma(row));
  }
  SmallestFunction smallest(data, bytes);
  const double floor = 1e-15 * high;
  for (double low = 0; high - low > 1e-7 * high + floor;) {
    // Coming down from above keeps each support close to the last one.
    const double middle = low == 0 ? high / 2 : (low + high) / 2;
    const Box box(data, middle);
    const Fit fit = smallest(box, delta, 1e-8);
    (fit.found && fit.excess <= 1e-8 && fit.norm <= delta ? high : low) = middle;
  }
  return high;
}

Feasibility check_feasible(const Dataset& data, double delta, double epsilon, std::size_t bytes) {
  Feasibility out{.box = Box(data, epsilon), .centre = {}, .contacts = {}};
  SmallestFunction smallest(data, bytes);
  const Fit tight = smallest(out.box, delta * (1 + 1e-12), 1e-8);
  if (tight.least_norm > delta) {
    throw Infeasible(suggestion(certain_delta(data, epsilon, bytes)),
                     suggestion(certain_epsilon(data, delta, bytes)));
  }
  out.contacts = tight.contacts;
  out.smallest_delta =
      std::min(delta, std::sqrt(square(tight.norm) + 4 * tight.excess * tight.slope));
  out.stiffness = stiffness_of(data, out.box.pinned);
  if (tight.found && tight.norm <= delta) find_centre(out, data, smallest, tight, delta, epsilon);
  return out;
}

}  // namespace hypercircle
