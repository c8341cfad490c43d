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

// aᵀ·b, summed in double-double.
Matrix careful_product(const Matrix& a, const Matrix& b) {
  std::vector<DoubleDouble> right(b.size());
  std::transform(b.data(), b.data() + b.size(), right.begin(), [](double x) { return widened(x); });
  Matrix out(a.cols(), b.cols());
  for_each_block(a.cols(), 128, [&](Index first, Index count) {
    std::vector<DoubleDouble> left(a.rows());
    for (Index i = first; i < first + count; ++i) {
      std::ranges::transform(a.col(i), left.begin(), [](double x) { return widened(x); });
      for (Index j = 0; j < b.cols(); ++j)
        out(i, j) = lead(loops<DoubleDouble>().dot(left.data(), &right[j * b.rows()], a.rows()));
    }
  });
  return out;
}

// The part of a query that is projected: all of it, or what an anchor and the trend leave.
struct Functional {
  double k00;
  double scale;
  Vector trend;  // its values on the trend's terms
  double size;   // bounds the norm of its terms, before they cancel
};

class FullFactor final : public Factor {
 public:
  explicit FullFactor(const Design& design) : design_(design), phi_(design.trend().whitened()) {
    const Index n = design.size();
    trend_terms = design.trend().size();
    rank = n - trend_terms;
    Matrix gram = whitened_gram(design);
    const double top = trend_terms > 0 ? remove_trend(gram) : 0;
    Eigensystem system = symmetric_eigen(std::move(gram));
    const double least = rank > 0 ? system.values[0] : 0;
    // The kernel's errors in the joint matrix of samples and query are at most
    // u·(spread·|c| + scale)², which is at most 1.25u·spread²·|c|² + 5u·scale².
    const double products =
        2 * design.whitening().product_error() + 6 * static_cast<double>(trend_terms) * kUnit;
    double noise =
        (1.25 * kUnit + products / Design::kLeastUlps) * square(design.spread()) + system.residual;
    if (least < -noise - kLeeway * std::max(system.values[n - 1], top)) {
      throw InputError(
          fmt::format("the {} is not positive semidefinite: it has the eigenvalue {:.3g}",
                      design.has_points() ? "kernel" : "Gram matrix", least));
    }
    noise = std::max(noise, -2 * least);
    bare = (system.values.head(rank).array() + noise).sqrt();
    largest_ = std::sqrt(system.values[n - 1] + noise);
    projector_ = PackedMatrix(system.vectors.leftCols(rank), Form::transposed, bare.cwiseInverse());
    if (trend_terms > 0) {
      errors.trend_error =
          design.trend().error() + careful_product(system.vectors, phi_).topRows(rank).norm();
      system.vectors.rightCols(trend_terms) = phi_;
    }
    u_ = std::make_shared<const Matrix>(std::move(system.vectors));
    errors.gram_error = 2 * noise;
    errors.factor_error = 4 * kUnit * largest_ + design.displacement() * design.spread() +
                          trend_factor_error(design, errors.trend_error);
    least_eigenvalue =
        rank == 0
            ? kLargest
            : square(std::max(std::sqrt(std::max(least - noise, 0.0)) - errors.factor_error, 0.0));
  }

  [[nodiscard]] ProjectedReadings project(const Vector& readings) const override {
    return {u_->transpose() * readings, summation_error(design_.size()) * readings.norm() +
                                            trend_reading_error(readings, errors.trend_error)};
  }

  [[nodiscard]] bool can_anchor() const override {
    return design_.precise() && design_.whitening().diagonal();
  }
  [[nodiscard]] std::shared_ptr<const Matrix> vectors(const Vector& /*readings*/,
                                                      Index /*columns*/) const override {
    return u_;
  }

  [[nodiscard]] std::unique_ptr<KernelSum> function(const Vector& w) const override {
    const Vector weights =
        design_.whitening().transposed_times(u_->leftCols(rank) * w.head(rank).cwiseQuotient(bare));
    return std::make_unique<KernelSumIn<double>>(nullptr,
                                                 std::vector(weights.begin(), weights.end()));
  }

  void project(const Functionals& queries, std::span<const Index> which, bool anchored,
               double trend_s, ProjectedQueries& out) const override {
    const Index count = std::ssize(which), n = design_.size();
    auto [k, projected] = out.resize(count, padded(n), padded(n));
    std::vector<Functional> parts(count);
    for (Index i = 0; i < count; ++i)
      parts[i] = unanchored_part(queries, which[i], anchored, k.col(i), out.list[i]);
    design_.whitening().apply(k.topRows(n));
    for (Index i = 0; i < count && trend_terms > 0; ++i) subtract_trend(parts[i], k.col(i).head(n));
    if (std::ranges::all_of(parts, [](const Functional& part) { return part.scale == 0; })) {
      projected.setZero();  // every query is a sample
    } else {
      projector_.times(k.topRows(n), projected);
      projected.bottomRows(padded(n) - padded(rank)).setZero();
    }

    for (Index i = 0; i < count; ++i) {
      ProjectedQuery& query = out.list[i];
      auto a = projected.col(i);
      bound_remainder(parts[i], loops<double>().dot(a.data(), a.data(), a.size()), which[i], query);
      a.segment(rank, trend_terms) = trend_s * parts[i].trend;
      query.a = query.rest = a.data();
      if (query.anchor) add_anchor(a, trend_s, k.col(i), query);
      if (trend_terms == 0) continue;
      const Eigen::Map<const Vector> whole(query.a, n);
      query.trend_norm =
          whole.tail(trend_terms).norm() / trend_s * (1 + summation_error(trend_terms));
      query.k00 = square(std::sqrt(query.k00) +
                         design_.spread() * query.trend_norm / std::sqrt(Design::kLeastUlps));
    }
  }

 private:
  // Replaces G with ΠGΠ + top·ΦΦᵀ, where Π projects the trend out, and returns `top`: an eigenvalue
  // well above the rest, which keeps the trend's eigenvectors apart.
  double remove_trend(Matrix& gram) {
    gram_phi_ = careful_product(gram, phi_);
    phi_gram_phi_ = careful_product(phi_, gram_phi_);
    const double top = 2 * gram.norm();
    const Matrix half =
        gram_phi_ - phi_ * (phi_gram_phi_ + top * Matrix::Identity(trend_terms, trend_terms)) / 2;
    multiply(half, Form::plain, phi_, Form::transposed, gram, -1, 1);
    multiply(phi_, Form::plain, half, Form::transposed, gram, -1, 1);
    gram.triangularView<Eigen::StrictlyUpper>() = gram.transpose();
    return top;
  }

  // Writes k. A query at a sample, or any with `anchored`, leaves that sample's value to its
  // anchor.
  Functional unanchored_part(const Functionals& queries, Index index, bool anchored,
                             Eigen::Ref<Vector> k, ProjectedQuery& query) const {
    Functional part{queries.self<double>(index), queries.scale(index), {}, 0};
    query.k00 = part.k00 + 2 * kUnit * square(part.scale);
    query.anchor = queries.sample(index);
    if (query.anchor) {
      k.setZero();
      return {0, 0, Vector::Zero(trend_terms), 0};
    }
    queries.row(index, k.data());
    if (anchored) query.anchor = subtract_nearest(queries, index, k, part);
    part.size = std::sqrt(part.k00);
    if (trend_terms == 0) return part;
    std::vector<DoubleDouble> values = queries.trend(index);
    for (Index term = 0; term < trend_terms && query.anchor; ++term) {
      values[term] = values[term] - design_.trend().column<DoubleDouble>(term)[*query.anchor];
    }
    part.trend = rounded(values);
    return part;
  }

  // Replaces k and the part with those of f(q) − f(t) for the nearest sample t.
  Index subtract_nearest(const Functionals& queries, Index query, Eigen::Ref<Vector> k,
                         Functional& part) const {
    const Index n = design_.size();
    Index nearest = 0;
    Vector::NullaryExpr(n, [&](Index i) {
      return design_.diagonal<double>(i) - 2 * k[i];
    }).minCoeff(&nearest);
    std::vector<DoubleDouble> at_query(padded(n)), at_sample(padded(n));
    queries.row(query, at_query.data());
    design_.row(nearest, design_.points().view(), at_sample.data());
    for (Index i = 0; i < n; ++i) k[i] = lead(at_query[i] - at_sample[i]);
    const DoubleDouble between = at_query[nearest];
    part.k00 = std::abs(
        lead((queries.self<DoubleDouble>(query) - between) + (at_sample[nearest] - between)));
    part.scale = std::sqrt(4 * part.k00 + kRoundoff<DoubleDouble> / kUnit *
                                              square(part.scale + design_.scales()[nearest]));
    return nearest;
  }

  // Replaces x0 with x0 − Qᵀc, for the smallest c that reproduces the trend.
  void subtract_trend(Functional& part, Eigen::Ref<Vector> k) const {
    const Vector& t = part.trend;
    part.k00 += t.dot(phi_gram_phi_ * t - 2 * phi_.transpose() * k);
    k -= gram_phi_ * t;
    const double reach = design_.spread() * t.norm();
    part.scale += reach * (1 + static_cast<double>(trend_terms) / Design::kLeastUlps);
    part.size += reach / std::sqrt(Design::kLeastUlps);
  }

  void bound_remainder(const Functional& part, double a2, Index index,
                       ProjectedQuery& query) const {
    // The sums in Uᵀk can all err the same way, and so change |a|² in proportion.
    query.k00_error =
        7 * kUnit * square(part.scale) + summation_error(design_.size()) * square(part.size);
    const double p2 = part.k00 - a2 + query.k00_error;
    if (!design_.precise()) check_consistent(p2, square(part.size), index);
    query.p2 = std::max(p2, query.k00_error / 2);
    query.k_error = 2 * kUnit * part.scale * design_.spread();
  }

  void add_anchor(const Eigen::Ref<const Vector>& rest, double trend_s, Eigen::Ref<Vector> whole,
                  ProjectedQuery& query) const {
    query.anchor_norm = 1 / design_.whitening().weights()[*query.anchor];
    // U·Uᵀ is not quite I.
    query.a_error =
        4 * (summation_error(design_.size()) + errors.trend_error) * largest_ * query.anchor_norm;
    const auto row = query.anchor_norm * u_->row(*query.anchor).transpose();
    whole = rest;
    whole.head(rank) += bare.cwiseProduct(row.head(rank));
    whole.segment(rank, trend_terms) += trend_s * row.tail(trend_terms);
    query.a = whole.data();
  }

  const Design& design_;
  const Matrix& phi_;
  Matrix gram_phi_, phi_gram_phi_;  // GΦ and ΦᵀGΦ
  std::shared_ptr<const Matrix> u_;
  PackedMatrix projector_;  // diag(1/s)·Uᵀ
  double largest_ = 0;      // bounds the Gram matrix's root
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
