#include "core/basis/full_spectrum.h"

#include <fmt/format.h>

#include "core/linalg/eigen.h"
#include "core/linalg/loops.h"
#include "core/linalg/packed.h"

namespace hypercircle {
namespace {

// A user's values may be this far from positive semidefinite, as a share of their size.
constexpr double kLeeway = 1e-9;

Matrix whitened_gram(const Dataset& data) {
  const Index n = data.size();
  Matrix gram(n, n);
  for_each_block(n, 256, [&](Index first, Index count) {
    Vector row(padded(n));
    for (Index i = first; i < first + count; ++i) {
      data.row(i, data.points().view(), row.data());
      gram.col(i) = row.head(n);
    }
  });
  if (!data.precise()) symmetrise(gram, n, "kernel", data.ulps_at(data.points()[0]));
  const Whitening& whitening = data.whitening();
  whitening.apply(gram);
  if (whitening.diagonal()) {
    gram.array().rowwise() *= whitening.weights().transpose().array();
  } else {
    gram.transposeInPlace();
    whitening.apply(gram);
  }
  return gram;
}

class FullSpectrum final : public Spectrum {
 public:
  explicit FullSpectrum(const Dataset& data) : data_(data) {
    Eigensystem system = symmetric_eigen(whitened_gram(data));
    const Index n = rank = data.size();
    const double least = system.values[0];
    // The kernel's errors in the joint matrix of samples and query are at most
    // u·(spread·|c| + scale)², which is at most 1.25u·spread²·|c|² + 5u·scale².
    const double whitening = data.whitening().product_error() / Dataset::kLeastUlps;
    double noise = (1.25 * kUnit + 2 * whitening) * square(data.spread()) + system.residual;
    if (least < -noise - kLeeway * system.values[n - 1]) {
      throw InputError(
          fmt::format("the {} is not positive semidefinite: it has the eigenvalue {:.3g}",
                      data.has_points() ? "kernel" : "Gram matrix", least));
    }
    noise = std::max(noise, -2 * least);
    u_ = std::move(system.vectors);
    set_coordinates((system.values.array() + noise).sqrt(), u_.transpose() * data.values());
    projector_ = PackedMatrix(u_, Form::transposed, s.cwiseInverse());
    defect = 2 * noise;
    drift = 4 * kUnit * largest + data.displacement() * data.spread();
    value_drift = summation_error(n) * data.values().norm();
    lowest = square(std::max(std::sqrt(std::max(least - noise, 0.0)) - drift, 0.0));
  }

  [[nodiscard]] bool can_anchor() const override {
    return data_.precise() && data_.whitening().diagonal();
  }
  [[nodiscard]] const Matrix& vectors() const override { return u_; }

  [[nodiscard]] std::unique_ptr<KernelSum> function(const Vector& w) const override {
    const Vector weights = data_.whitening().transposed_times(u_ * w.cwiseQuotient(s.head(rank)));
    return std::make_unique<KernelSumIn<double>>(nullptr,
                                                 std::vector(weights.begin(), weights.end()));
  }

  void project(const Functionals& queries, std::span<const Index> which, bool anchored,
               Sections& out) const override {
    const Index count = std::ssize(which);
    auto [k, projected] = out.resize(count, padded(rank), padded(rank));
    std::vector<double> own(count), scales(count);  // k00 and scale of the part that is projected
    for (Index i = 0; i < count; ++i) {
      Section& section = out.list[i];
      own[i] = queries.self<double>(which[i]);
      scales[i] = queries.scale(which[i]);
      section.k00 = own[i] + 2 * kUnit * square(scales[i]);
      section.anchor = queries.sample(which[i]);
      if (section.anchor) {
        k.col(i).setZero();
        own[i] = scales[i] = 0;
        continue;
      }
      queries.row(which[i], k.col(i).data());
      if (anchored)
        section.anchor = subtract_nearest(queries, which[i], k.col(i), own[i], scales[i]);
    }
    data_.whitening().apply(k.topRows(rank));
    if (std::ranges::all_of(scales, [](double scale) { return scale == 0; })) {
      projected.setZero();  // every query is a sample
    } else {
      projector_.times(k.topRows(rank), projected);
    }

    for (Index i = 0; i < count; ++i) {
      Section& section = out.list[i];
      auto a = projected.col(i);
      const double p2 = own[i] - loops<double>().dot(a.data(), a.data(), a.size());
      // The sums in Uᵀk can all err the same way, and so change |a|² in proportion.
      section.rounding = 7 * kUnit * square(scales[i]) + summation_error(rank) * own[i];
      if (!data_.precise()) check_consistent(p2 + section.rounding, own[i], which[i]);
      section.p2 = std::max(p2 + section.rounding, section.rounding / 2);
      section.coupling = 2 * kUnit * scales[i] * data_.spread();
      section.a = section.rest = a.data();
      if (!section.anchor) continue;
      section.anchor_norm = 1 / data_.whitening().weights()[*section.anchor];
      section.drift = 4 * summation_error(rank) * largest * section.anchor_norm;  // U·Uᵀ is not I
      auto whole = k.col(i);
      whole = a;
      whole.head(rank) +=
          section.anchor_norm * s.head(rank).cwiseProduct(u_.row(*section.anchor).transpose());
      section.a = whole.data();
    }
  }

 private:
  // Replaces k, k00 and the scale with those of f(q) − f(t) for the nearest sample t.
  Index subtract_nearest(const Functionals& queries, Index query, Eigen::Ref<Vector> k, double& k00,
                         double& scale) const {
    Index nearest = 0;
    Vector::NullaryExpr(rank, [&](Index i) {
      return data_.diagonal<double>(i) - 2 * k[i];
    }).minCoeff(&nearest);
    std::vector<DoubleDouble> at_query(padded(rank)), at_sample(padded(rank));
    queries.row(query, at_query.data());
    data_.row(nearest, data_.points().view(), at_sample.data());
    for (Index i = 0; i < rank; ++i) k[i] = lead(at_query[i] - at_sample[i]);
    const DoubleDouble between = at_query[nearest];
    k00 = std::abs(
        lead((queries.self<DoubleDouble>(query) - between) + (at_sample[nearest] - between)));
    scale = std::sqrt(4 * k00 +
                      kRoundoff<DoubleDouble> / kUnit * square(scale + data_.scales()[nearest]));
    return nearest;
  }

  const Dataset& data_;
  Matrix u_;
  PackedMatrix projector_;  // diag(1/s)·Uᵀ
};

}  // namespace

void check_consistent(double p2, double k00, Index query) {
  if (p2 < -1e-6 * k00) {
    throw RowError(RowError::Table::queries, query,
                   "its inner products and the samples' are not positive semidefinite together");
  }
}

std::unique_ptr<Spectrum> full_spectrum(const Dataset& data) {
  return std::make_unique<FullSpectrum>(data);
}

}  // namespace hypercircle
