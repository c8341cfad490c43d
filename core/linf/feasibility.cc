#include "core/linf/feasibility.h"

#include "core/problem/noise_model.h"
#include "core/samples/exact_readings.h"

namespace hypercircle {
namespace {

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
    std::vector<T> terms;
    for (std::size_t j = 0; j < set_.c().size(); ++j) {
      const Index i = set_.support()[j];
      const T c = set_.c()[j];
      terms.push_back(
          -c * (as<T>(box.middle[i]) + as<T>(std::copysign(box.radius[i], lead(c)))) -
          as<T>(16 * kRoundoff<T> * std::abs(lead(c)) * (std::abs(box.middle[i]) + box.radius[i])));
      out.slope += std::abs(lead(c)) * box.radius[i];
    }
    const T sum = pairwise_sum(terms.data(), std::ssize(terms));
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
    if (box.contradicted) return {.contacts = {}, .least_norm = kInfinity, .values = {}};
    Fit fit = plain_.fit(box, cap, start_);
    const bool settled = fit.least_norm > cap || (fit.found && fit.excess <= accuracy);
    // A large support means a rough kernel, which is not short of precision but of room.
    if (!settled && data_.precise() && fit.contacts.size() < 1024) {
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

double stiffness_of(const Dataset& data, const Box& box) {
  return std::sqrt(static_cast<double>(box.pinned.size())) *
         interpolation_stiffness(data, box.pinned);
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

// The norm of a function that certainly fits a box, from a fit to one that is `shrink` smaller.
double certain_norm(const Dataset& data, const Box& box, const Fit& fit, double shrink) {
  if (!fit.found || box.missed) return kInfinity;
  const Feasibility pins{
      .box = box, .centre = {}, .contacts = {}, .stiffness = stiffness_of(data, box)};
  const double correction = pinned_correction(pins, data, fit.values, 1, fit.error);
  return fit.excess + correction * box.sensitivity <= shrink ? fit.norm + correction : kInfinity;
}

Bracket delta_bracket(const Dataset& data, double epsilon, std::size_t bytes) {
  SmallestFunction smallest(data, bytes);
  Bracket out{smallest(Box(data, epsilon), kLargest, 1e-9).least_norm, kInfinity};
  for (const double shrink : {1e-9, 1e-6, 1e-3}) {
    if (std::isfinite(out.high)) break;
    const Box box(data, epsilon, shrink);
    out.high = certain_norm(data, box, smallest(box, kLargest, shrink / 2), shrink);
  }
  return out;
}

// Each row's weight in the proof that a box holds no function of some norm.
Vector weights_in_proof(const Dataset& data, const Box& box, const Fit& fit) {
  Vector weights = Vector::Zero(data.rows().y.size());
  if (const auto i = box.contradicted) weights[box.low_row[*i]] = weights[box.high_row[*i]] = 1;
  for (const auto& [sample, sign, c] : fit.contacts) {
    weights[(sign > 0 ? box.high_row : box.low_row)[sample]] = std::abs(c.hi);
  }
  return weights;
}

}  // namespace

// The rows come from the largest epsilon that is refuted, where only the worst are left to refute
// it.
void refuse_box(const Dataset& data, double delta, double epsilon, Bracket delta_needed,
                std::size_t bytes) {
  constexpr double kShrink = 1e-8;  // so that the function found is certainly inside
  const Samples& rows = data.rows();
  Bracket needed{epsilon, kInfinity};
  double high = 0;  // f = 0 fits all but exact readings
  for (Index row = 0; row < rows.y.size(); ++row) {
    const double value =
        std::abs(rows.y[row] - rows.offset) + delta * data.scales()[data.sample_of(row)];
    if (data.sigma(row) > 0) high = std::max(high, 2 * value / data.sigma(row));
  }
  SmallestFunction smallest(data, bytes);
  const Box given(data, epsilon);
  Vector weights = epsilon > 0 ? weights_in_proof(data, given, smallest(given, delta, kShrink))
                               : Vector::Zero(rows.y.size());
  const double floor = 1e-15 * high;
  for (double low = epsilon; high - low > 1e-7 * high + floor;) {
    // Coming down from above keeps each support close to the last one.
    const double middle = (low + high) / 2;
    const Box box(data, middle, kShrink);
    const Fit fit = smallest(box, delta, kShrink / 2);
    if (fit.norm <= delta && certain_norm(data, box, fit, kShrink) <= delta) {
      needed.high = high = middle;
      continue;
    }
    low = middle;
    if (!(fit.least_norm > delta)) continue;
    needed.low = std::max(epsilon, middle * (1 - 2 * kShrink));
    weights = weights_in_proof(data, box, fit);
  }
  throw Infeasible({std::max(delta, delta_needed.low), suggestion(delta_needed.high)},
                   {needed.low, suggestion(needed.high)}, heaviest_rows(weights));
}

void refuse_box(const Dataset& data, double delta, double epsilon, std::size_t bytes) {
  refuse_box(data, delta, epsilon, delta_bracket(data, epsilon, bytes), bytes);
}

Feasibility check_feasible(const Dataset& data, double delta, double epsilon, std::size_t bytes) {
  Feasibility out{.box = Box(data, epsilon), .centre = {}, .contacts = {}};
  SmallestFunction smallest(data, bytes);
  const Fit tight = smallest(out.box, delta * (1 + 1e-12), 1e-8);
  if (tight.least_norm > delta) refuse_box(data, delta, epsilon, bytes);
  out.contacts = tight.contacts;
  out.stiffness = stiffness_of(data, out.box);
  out.delta_needed = {tight.least_norm, kInfinity};
  if (!(tight.found && tight.norm <= delta)) return out;
  const double correction = pinned_correction(out, data, tight.values, 1, tight.error);
  const double excess = tight.excess + correction * out.box.sensitivity;
  find_centre(out, data, smallest, tight, delta, epsilon);
  if (!out.centre || out.box.missed) return out;
  // The smallest function, blended with the centre until it certainly fits.
  const double share = blend_share((1 + excess / out.box.least_room) * out.centre->margin - 1, 1);
  out.delta_needed.high = std::min(
      out.centre->norm, (1 - share) * (tight.norm + correction) + share * out.centre->norm);
  return out;
}

}  // namespace hypercircle
