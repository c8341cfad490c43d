#include "core/factor/full_factor.h"

#include <fmt/format.h>

#include "core/linalg/eigen.h"
#include "core/linalg/loops.h"
#include "core/linalg/packed.h"

namespace hypercircle {
namespace {

// A user's values may be this far from positive semidefinite, as a share of their size.
constexpr double kLeeway = 1e-9;

Matrix whitened_gram(const Design& design) {
  const Index n = design.size();
  Matrix gram(n, n);
  for_each_block(n, 256, [&](Index first, Index count) {
    Vector row(padded(n));
    for (Index i = first; i < first + count; ++i) {
      design.row(i, design.points().view(), row.data());
      gram.col(i) = row.head(n);
    }
  });
  if (!design.precise()) symmetrise(gram, n, "kernel", design.ulps_at(design.points()[0]));
  const Whitening& whitening = design.whitening();
  whitening.apply(gram);
  if (whitening.diagonal()) {
    gram.array().rowwise() *= whitening.weights().transpose().array();
  } else {
    gram.transposeInPlace();
    whitening.apply(gram);
  }
  return gram;
}

class FullFactor final : public Factor {
 public:
  explicit FullFactor(const Design& design) : design_(design) {
    Eigensystem system = symmetric_eigen(whitened_gram(design));
    const Index n = rank = design.size();
    const double least = system.values[0];
    // The kernel's errors in the joint matrix of samples and query are at most
    // u·(spread·|c| + scale)², which is at most 1.25u·spread²·|c|² + 5u·scale².
    const double whitening = design.whitening().product_error() / Design::kLeastUlps;
    double noise = (1.25 * kUnit + 2 * whitening) * square(design.spread()) + system.residual;
    if (least < -noise - kLeeway * system.values[n - 1]) {
      throw InputError(
          fmt::format("the {} is not positive semidefinite: it has the eigenvalue {:.3g}",
                      design.has_points() ? "kernel" : "Gram matrix", least));
    }
    noise = std::max(noise, -2 * least);
    u_ = std::make_shared<const Matrix>(std::move(system.vectors));
    bare = (system.values.array() + noise).sqrt();
    projector_ = PackedMatrix(*u_, Form::transposed, bare.cwiseInverse());
    errors.gram_error = 2 * noise;
    errors.factor_error = 4 * kUnit * bare[n - 1] + design.displacement() * design.spread();
    least_eigenvalue =
        square(std::max(std::sqrt(std::max(least - noise, 0.0)) - errors.factor_error, 0.0));
  }

  [[nodiscard]] ProjectedReadings project(const Vector& readings) const override {
    return {u_->transpose() * readings, summation_error(rank) * readings.norm()};
  }

  [[nodiscard]] bool can_anchor() const override {
    return design_.precise() && design_.whitening().diagonal();
  }
  [[nodiscard]] std::shared_ptr<const Matrix> vectors(const Vector& /*readings*/, Index /*columns*/) const override { return u_; }

  [[nodiscard]] std::unique_ptr<KernelSum> function(const Vector& w) const override {
    const Vector weights = design_.whitening().transposed_times(*u_ * w.cwiseQuotient(bare));
    return std::make_unique<KernelSumIn<double>>(nullptr,
                                                 std::vector(weights.begin(), weights.end()));
  }

  void project(const Functionals& queries, std::span<const Index> which, bool anchored,
               ProjectedQueries& out) const override {
    const Index count = std::ssize(which);
    auto [k, projected] = out.resize(count, padded(rank), padded(rank));
    std::vector<double> own(count), scales(count);  // k00 and scale of the part that is projected
    for (Index i = 0; i < count; ++i) {
      ProjectedQuery& query = out.list[i];
      own[i] = queries.self<double>(which[i]);
      scales[i] = queries.scale(which[i]);
      query.k00 = own[i] + 2 * kUnit * square(scales[i]);
      query.anchor = queries.sample(which[i]);
      if (query.anchor) {
        k.col(i).setZero();
        own[i] = scales[i] = 0;
        continue;
      }
      queries.row(which[i], k.col(i).data());
      if (anchored)
        query.anchor = subtract_nearest(queries, which[i], k.col(i), own[i], scales[i]);
    }
    design_.whitening().apply(k.topRows(rank));
    if (std::ranges::all_of(scales, [](double scale) { return scale == 0; })) {
      projected.setZero();  // every query is a sample
    } else {
      projector_.times(k.topRows(rank), projected);
    }

    for (Index i = 0; i < count; ++i) {
      ProjectedQuery& query = out.list[i];
      auto a = projected.col(i);
      const double p2 = own[i] - loops<double>().dot(a.data(), a.data(), a.size());
      // The sums in Uᵀk can all err the same way, and so change |a|² in proportion.
      query.k00_error = 7 * kUnit * square(scales[i]) + summation_error(rank) * own[i];
      if (!design_.precise()) check_consistent(p2 + query.k00_error, own[i], which[i]);
      query.p2 = std::max(p2 + query.k00_error, query.k00_error / 2);
      query.k_error = 2 * kUnit * scales[i] * design_.spread();
      query.a = query.rest = a.data();
      if (!query.anchor) continue;
      query.anchor_norm = 1 / design_.whitening().weights()[*query.anchor];
      query.a_error = 4 * summation_error(rank) * bare[rank - 1] * query.anchor_norm;  // U·Uᵀ is not I
      auto whole = k.col(i);
      whole = a;
      whole.head(rank) +=
          query.anchor_norm * bare.cwiseProduct(u_->row(*query.anchor).transpose());
      query.a = whole.data();
    }
  }

 private:
  // Replaces k, k00 and the scale with those of f(q) − f(t) for the nearest sample t.
  Index subtract_nearest(const Functionals& queries, Index query, Eigen::Ref<Vector> k, double& k00,
                         double& scale) const {
    Index nearest = 0;
    Vector::NullaryExpr(rank, [&](Index i) {
      return design_.diagonal<double>(i) - 2 * k[i];
    }).minCoeff(&nearest);
    std::vector<DoubleDouble> at_query(padded(rank)), at_sample(padded(rank));
    queries.row(query, at_query.data());
    design_.row(nearest, design_.points().view(), at_sample.data());
    for (Index i = 0; i < rank; ++i) k[i] = lead(at_query[i] - at_sample[i]);
    const DoubleDouble between = at_query[nearest];
    k00 = std::abs(
        lead((queries.self<DoubleDouble>(query) - between) + (at_sample[nearest] - between)));
    scale = std::sqrt(4 * k00 +
                      kRoundoff<DoubleDouble> / kUnit * square(scale + design_.scales()[nearest]));
    return nearest;
  }

  const Design& design_;
  std::shared_ptr<const Matrix> u_;
  PackedMatrix projector_;  // diag(1/s)·Uᵀ
};

}  // namespace

void check_consistent(double p2, double k00, Index query) {
  if (p2 < -1e-6 * k00) {
    throw RowError(RowError::Table::queries, query,
                   "its inner products and the samples' are not positive semidefinite together");
  }
}

Factorised full_factor(const Design& design, const Vector& readings) {
  auto factor = std::make_unique<FullFactor>(design);
  ProjectedReadings projected = factor->project(readings);
  return {std::move(factor), std::move(projected)};
}

}  // namespace hypercircle
