#include "apps/tune/fit/shape.h"

#include <algorithm>
#include <cmath>
#include <utility>

#include "apps/tune/rounding.h"

namespace hypercircle::tuning {
namespace {

constexpr double kShortestShare = 0.005;
constexpr double kLongestShare = 20;
// An input that acts linearly has an infinite scale.
constexpr double kLongestExactShare = 1000;
constexpr int kDigits = 3;

// Places in Shape::parameters. All but the cycles are logarithms.
enum Place : Index { kEta, kScales, kWeight, kRoughness, kCycles, kEnvelope, kPeriodicSize };

// `shorten` receives each number, and how many significant digits of it matter.
template <class Shorten>
Kernel assemble(const Shape& shape, const Vector& ranges, double amplitude, Shorten shorten) {
  const auto number = [&](Index place, double unit) {
    return shorten(unit * std::exp(shape.parameters[place]), kDigits);
  };
  std::vector<double> scales(ranges.size());
  for (Index input = 0; input < ranges.size(); ++input) {
    scales[input] = number(kScales + input, ranges[input]);
  }
  Kernel slow = shorten(amplitude, kDigits) * Kernel::family(shape.family, std::move(scales));
  if (!shape.periodic) {
    return slow;
  }
  // An error in the period adds up over the cycles.
  const double cycles = shape.parameters[kCycles];
  const double period = shorten(ranges[0] / cycles, kDigits + static_cast<int>(std::log10(cycles)));
  return slow + number(kWeight, amplitude) * periodic(number(kRoughness, 1), period) *
                    gaussian(number(kEnvelope, ranges[0]));
}

}  // namespace

Shape::Shape(std::string_view family, std::vector<Index> log, Index inputs, double share,
             double eta)
    : family(family),
      log(std::move(log)),
      parameters(Vector::Constant(kScales + inputs, std::log(share))),
      lower(Vector::Constant(kScales + inputs, std::log(kShortestShare))),
      upper(Vector::Constant(kScales + inputs, std::log(kLongestShare))) {
  parameters[kEta] = std::log(eta);
  lower[kEta] = std::log(kLeastEta);
  upper[kEta] = std::log(kGreatestEta);
}

void Shape::add_period(double cycles) {
  periodic = true;
  for (Vector* numbers : {&parameters, &lower, &upper}) {
    numbers->conservativeResize(kPeriodicSize);
  }
  const auto set = [&](Place place, double least, double start, double greatest) {
    lower[place] = least;
    parameters[place] = start;
    upper[place] = greatest;
  };
  set(kWeight, std::log(1e-6), 0, std::log(1e4));
  set(kRoughness, std::log(0.2), std::log(1.5), std::log(5));
  set(kCycles, cycles - 0.5, cycles, cycles + 0.5);
  // A pattern that fades within two cycles is no period.
  set(kEnvelope, std::log(2 / cycles), std::log(2), std::log(kLongestShare));
}

void Shape::lengthen_period(int harmonic) {
  const Vector before = parameters;
  add_period(cycles() / harmonic);
  parameters[kWeight] = before[kWeight];
  parameters[kRoughness] = std::min(before[kRoughness], 0.0) - std::log(harmonic) / 2;
}

double Shape::cycles() const { return parameters[kCycles]; }

void Shape::shrink(double steps) {
  parameters.segment(kScales, periodic ? 1 : parameters.size() - kScales).array() -= steps;
  parameters[kEta] += 2 * steps;
  if (periodic) parameters[kWeight] += 2 * steps;
  parameters = parameters.cwiseMax(lower).cwiseMin(upper);
}

void Shape::allow_exactness() {
  if (upper[kEta] == lower[kEta]) upper[kEta] = std::log(kFaintestEta);
  lower[kEta] = std::log(kFaintestEta);
  if (!periodic) upper.tail(upper.size() - kScales).setConstant(std::log(kLongestExactShare));
}

Kernel Shape::kernel(const Vector& ranges) const {
  return assemble(*this, ranges, 1, [](double value, int /*digits*/) { return value; });
}

Kernel Shape::final_kernel(const Vector& ranges, double amplitude, double stretch) const {
  Shape cautious = *this;
  cautious.parameters.segment(kScales, ranges.size()).array() += std::log(stretch);
  return assemble(cautious, ranges, amplitude, rounded);
}

double Shape::eta() const { return std::exp(parameters[kEta]); }

}  // namespace hypercircle::tuning
