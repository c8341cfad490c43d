// Every certificate rests on the stated errors of kernel values. Here they meet 120-digit ones.
// Each --gtest_repeat draws new points, and the worst share of an allowance is printed.
#include <fmt/format.h>
#include <gtest/gtest.h>

#include <boost/math/constants/constants.hpp>
#include <boost/multiprecision/cpp_bin_float.hpp>
#include <random>

#include "core/design/functionals.h"
#include "core/numeric/scalar.h"
#include "core/problem/dataset.h"

namespace hypercircle::testing {
namespace {

namespace mp = boost::multiprecision;
using Exact = mp::number<mp::cpp_bin_float<120>, mp::et_off>;
using ExactPoint = std::vector<Exact>;
using Kind = KernelNode::Kind;

constexpr int kDraws = 40;
constexpr Index kSamples = 12;
// Of a central difference: its own error, and its cancellation, are far below double-double's.
constexpr double kStep = 1e-37;

// The integral of ((x − u)(y − u))^(order − 1) is taken term by term in u.
Exact exact_sobolev(int order, const Exact& x, const Exact& y) {
  std::vector<Exact> terms{1};
  Exact taylor = 1, factorial = 1;
  for (int j = 1; j < order; ++j) {
    factorial *= j;
    taylor += pow(x * y, j) / (factorial * factorial);
    for (const Exact& root : {x, y}) {
      terms.emplace_back(0);
      for (std::size_t i = terms.size() - 1; i > 0; --i) terms[i] = root * terms[i] - terms[i - 1];
      terms[0] *= root;
    }
  }
  Exact integral = 0;
  for (std::size_t i = terms.size(); i > 0; --i) {
    integral = (integral + terms[i - 1] / i) * std::min(x, y);
  }
  return taylor + integral / (factorial * factorial);
}

Exact exact_family(std::string_view name, Parameters p, const ExactPoint& x, const ExactPoint& y) {
  if (name == "constant") return 1;
  Exact sum = 0, product = 1;
  for (std::size_t j = 0; j < x.size(); ++j) {
    if (name == "sobolev") {
      const auto unit = [&](const Exact& at) {
        return p.size() == 1 ? at : (at - p[1]) / (Exact(p[2]) - p[1]);
      };
      product *= exact_sobolev(static_cast<int>(p[0]), unit(x[j]), unit(y[j]));
    } else if (name == "rational_quadratic") {
      sum += pow((x[j] - y[j]) / p[1 + j % (p.size() - 1)], 2);
    } else if (name == "periodic") {
      sum += pow(sin(boost::math::constants::pi<Exact>() * (x[j] - y[j]) / p[1]) / p[0], 2);
    } else if (name == "gaussian" || name.starts_with("matern")) {
      sum += pow((x[j] - y[j]) / p[j % p.size()], 2);
    } else {
      sum += x[j] * y[j];
    }
  }
  if (name == "sobolev") return product;
  if (name == "periodic") return exp(-2 * sum);
  if (name == "gaussian") return exp(-sum / 2);
  if (name == "rational_quadratic") return pow(1 + sum / (2 * Exact(p[0])), -Exact(p[0]));
  if (name == "linear") return 1 + sum;
  if (name == "polynomial") return pow(1 + sum, static_cast<int>(p[0]));
  if (name == "rational") return 1 / (1 - sum);
  if (name == "matern12") return exp(-sqrt(sum));
  if (name == "matern32") return (1 + sqrt(3 * sum)) * exp(-sqrt(3 * sum));
  if (name == "matern52") return (1 + sqrt(5 * sum) + 5 * sum / 3) * exp(-sqrt(5 * sum));
  throw std::logic_error(fmt::format("{} needs an exact formula here", name));
}

Exact exact(const KernelNode& node, const ExactPoint& x, const ExactPoint& y) {
  switch (node.kind) {
    case Kind::scaled:
      return node.parameters[0] * exact(*node.left, x, y);
    case Kind::sum:
      return exact(*node.left, x, y) + exact(*node.right, x, y);
    case Kind::product:
      return exact(*node.left, x, y) * exact(*node.right, x, y);
    default:
      return exact_family(families()[node.family].name, node.parameters, x, y);
  }
}

// f at x, or its derivative in the first input.
template <class Function>
Exact applied(bool slope, const ExactPoint& x, const Function& f) {
  if (!slope) return f(x);
  ExactPoint above = x, below = x;
  above[0] += kStep;
  below[0] -= kStep;
  return (f(above) - f(below)) / (2 * kStep);
}

// The last row is the query.
struct Draw {
  Kernel kernel;
  Matrix x;
  Matrix low{};

  [[nodiscard]] ExactPoint point(Index row) const {
    ExactPoint point(x.row(row).begin(), x.row(row).end());
    for (Index j = 0; j < low.cols(); ++j) point[j] += low(row, j);
    return point;
  }
};

class Drawing {
 public:
  Draw next(const std::string& family) {
    const int many = family == "gaussian" || family.starts_with("matern") ? 200 : 40;
    const Index inputs = std::array{1, 1, 2, 3, 8, 20, many}[engine_() % 7];
    Draw draw{kernel(family, inputs), points(family, inputs)};
    if (engine_() % 3 == 0) {
      draw.low = draw.x.unaryExpr([&](double x) { return x * uniform(-0.5, 0.5) * kUnit; });
    }
    return draw;
  }

 private:
  double uniform(double from, double to) {
    return std::uniform_real_distribution(from, to)(engine_);
  }
  double decades(double from, double to) { return std::pow(10, uniform(from, to)); }
  int order(int most) { return 1 + static_cast<int>(engine_() % (engine_() % 2 == 0 ? 3 : most)); }

  Kernel kernel(const std::string& family, Index inputs) {
    if (family == "composed") {
      return decades(-3, 3) * kernel("matern52", inputs) * kernel("periodic", inputs) +
             decades(-3, 3) * kernel("gaussian", inputs) * linear();
    }
    if (family == "periodic") return periodic(decades(-2, 2), decades(-2, 1));
    if (family == "polynomial") return polynomial(order(64));
    if (family == "rational_quadratic") return rational_quadratic(decades(-3, 4), decades(-2, 1));
    if (family == "sobolev" && engine_() % 2 == 0) {
      return Kernel::family(family,
                            {static_cast<double>(order(3)), -decades(-3, 1), decades(1, 2)});
    }
    if (family == "sobolev") return sobolev(order(inputs > 8 ? 3 : 16));
    if (family != "gaussian" && !family.starts_with("matern")) return Kernel::family(family);
    std::vector<double> scales(engine_() % 2 == 0 ? 1 : inputs);
    for (double& scale : scales) scale = decades(-1, 1);
    return Kernel::family(family, scales);
  }

  // From all but equal to far apart. Equal inputs give equal terms, which round the same way.
  Matrix points(const std::string& family, Index inputs) {
    const bool diagonal = engine_() % 3 == 0;
    const auto direction = [&]() -> Vector {
      if (diagonal) return Vector::Constant(inputs, uniform(-1, 1)).normalized();
      return Vector::NullaryExpr(inputs, [&] { return uniform(-1, 1); }).normalized();
    };
    const bool far = family == "periodic" || family == "linear";
    const Vector query = direction() * decades(-2, far ? 6 : 0.5);
    Matrix x(kSamples + 1, inputs);
    x.row(kSamples) = query;
    for (Index i = 0; i < kSamples; ++i) {
      x.row(i) = query + direction() * (i < 3 ? decades(-12, -2) : decades(-2, 0.6));
    }
    if (family == "rational") x *= (1 - decades(-10, 0)) / x.rowwise().norm().maxCoeff();
    return family == "sobolev" ? x.cwiseAbs() : x;
  }

  std::mt19937_64 engine_{1};  // NOLINT(cert-msc32-c,cert-msc51-cpp): the same points each run
};

// The largest error so far, as a share of what is stated.
struct Worst {
  double share = 0;
  std::string where;

  template <class T>
  void see(T computed, const Exact& truth, double stated, const Draw& draw, Index row) {
    const DoubleDouble parts = widened(computed);
    const auto error = static_cast<double>(abs(truth - parts.hi - parts.lo));
    if (error <= share * kRoundoff<T> * stated) return;
    share = error / (kRoundoff<T> * stated);
    where = fmt::format(
        "{:.60} on {} inputs{}, the first being {} and {}", draw.kernel.expression(), draw.x.cols(),
        draw.low.size() > 0 ? " with low parts" : "", draw.x(kSamples, 0), draw.x(row, 0));
  }
};

void measure(const Draw& draw, bool slope, Worst& in_double, Worst& in_twofold) {
  const KernelNode& kernel = *draw.kernel.root();
  Samples samples{draw.x.topRows(kSamples), Vector::Zero(kSamples)};
  Queries query(draw.x.bottomRows(1));
  if (draw.low.size() > 0) {
    samples.x_low = draw.low.topRows(kSamples);
    query = query.with_low_parts(draw.low.bottomRows(1));
  }
  if (slope) query = query.derivative(0);
  const Basis basis(samples, draw.kernel);
  const Design& data = basis.dataset().design();
  const Functionals functional(data, query);
  std::vector<double> doubles(padded(kSamples));
  std::vector<DoubleDouble> twofolds(padded(kSamples));
  functional.row(0, doubles.data());
  functional.row(0, twofolds.data());

  const ExactPoint q = draw.point(kSamples);
  const auto section = [&](const ExactPoint& y) {
    return applied(slope, q, [&](const ExactPoint& x) { return exact(kernel, x, y); });
  };
  for (Index i = 0; i < data.size(); ++i) {
    const Index row = data.first_row_of(i);
    const Exact truth = section(draw.point(row));
    const double stated = functional.scale(0) * data.scales()[i];
    in_double.see(doubles[i], truth, stated, draw, row);
    in_twofold.see(twofolds[i], truth, stated, draw, row);
  }
  const Exact self = applied(slope, q, section);
  const double stated = square(functional.scale(0));
  in_double.see(functional.self<double>(0), self, stated, draw, kSamples);
  in_twofold.see(functional.self<DoubleDouble>(0), self, stated, draw, kSamples);
}

void expect_within_stated_errors(const std::string& family, bool slope) {
  static Drawing drawing;
  Worst in_double, in_twofold;
  for (int done = 0; done < kDraws;) {
    const Draw draw = drawing.next(family);
    const Matrix values = draw.kernel(draw.x, draw.x);
    if (values.maxCoeff() > kLargest || (slope && !draw.kernel.root()->differentiable)) continue;
    measure(draw, slope, in_double, in_twofold);
    ++done;
  }
  for (const auto& [name, worst] : {std::pair("double", in_double), {"twofold", in_twofold}}) {
    EXPECT_LE(worst.share, 1) << name << ": " << worst.where;
    fmt::print("{} {} in {}: {:.3f} of the stated error, for {}\n", family,
               slope ? "slopes" : "values", name, worst.share, worst.where);
  }
}

std::vector<std::string> kernels_except(std::string_view left_out) {
  std::vector<std::string> names{"composed"};
  for (const KernelFamily& family : families()) {
    if (family.name != left_out) names.emplace_back(family.name);
  }
  return names;
}

TEST(KernelErrors, OfValuesAreWithinWhatIsStated) {
  for (const std::string& name : kernels_except("")) expect_within_stated_errors(name, false);
}

TEST(KernelErrors, OfDerivativesAreWithinWhatIsStated) {
  for (const std::string& name : kernels_except("matern12"))
    expect_within_stated_errors(name, true);
}

}  // namespace
}  // namespace hypercircle::testing
