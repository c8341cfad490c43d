#include "core/basis/thin_spectrum.h"

#include <fmt/format.h>

#include <numbers>
#include <numeric>

#include "core/linalg/packed.h"

namespace hypercircle {
namespace {

constexpr Index kBlock = 384;  // rows of the factor that exist at once on a thread
constexpr Index kPool = 1024;  // the fewest candidates for pivots

std::vector<Index> consecutive(Index first, Index count) {
  std::vector<Index> samples(count);
  std::iota(samples.begin(), samples.end(), first);
  return samples;
}

// Samples spread evenly over the rows, with no period that gridded data could share.
std::vector<Index> scattered(Index n, Index count, Index from) {
  if (count >= n) return consecutive(0, n);
  std::vector<Index> samples(count);
  for (Index i = 0; i < count; ++i) {
    samples[i] = static_cast<Index>(
        std::fmod(static_cast<double>(from + i) * std::numbers::phi, 1.0) * static_cast<double>(n));
  }
  return samples;
}

std::vector<Index> largest_entries(const Vector& values, Index count) {
  std::vector<Index> order = consecutive(0, values.size());
  count = std::min(count, values.size() - 1);
  std::nth_element(order.begin(), order.begin() + count, order.end(),
                   [&](Index i, Index j) { return values[i] > values[j]; });
  order.resize(count);
  return order;
}

template <class T>
class ThinSpectrum final : public Spectrum {
 public:
  ThinSpectrum(const Dataset& data, const ThinPlan& plan)
      : data_(data), plan_(plan), pivots_(data, plan.limits) {}

  bool factorise() {
    const Index n = data_.size();
    std::vector<Index> candidates = scattered(n, kPool, 0);
    Vector residuals;
    Matrix r;
    for (int passes = 1;; ++passes) {
      if (!choose_pivots(candidates)) return false;
      if (passes == 1 && !pivots_.gave_up() && n > 16 * pivots_.rank())
        pivots_.reselect(candidates);
      r = triangular_factor(residuals);
      if (pivots_.gave_up() || passes == 4 || settled(consecutive(0, n), residuals, candidates))
        break;
    }
    truncated = pivots_.gave_up();
    decay = pivots_.decay();

    diagonalise(r);
    return true;
  }

  void project(const Functionals& queries, std::span<const Index> which, bool /*anchored*/,
               Sections& out) const override {
    const Index count = std::ssize(which);
    const Index stride = padded(rank);
    auto [k, projected] = out.resize(count, stride, padded(dimension));
    std::vector<T> wide;
    T* columns = nullptr;
    if constexpr (std::is_same_v<T, double>) {
      columns = k.data();
    } else {
      wide.resize(stride * count);
      columns = wide.data();
    }
    for (Index i = 0; i < count; ++i) queries.row(which[i], pivots_.subset(), columns + i * stride);
    pivots_.solve(columns, count);
    for (std::size_t i = 0; i < wide.size(); ++i) k.data()[i] = lead(wide[i]);
    projector_.times(k.topRows(rank), projected);
    projected.bottomRows(projected.rows() - rank).setZero();

    for (Index i = 0; i < count; ++i) {
      Section& section = out.list[i];
      const T k00 = queries.self<T>(which[i]);
      const double scale = queries.scale(which[i]);
      const double remainder = pivots_.remainder(k00, columns + i * stride);
      section.rounding = pivots_.allowance(scale);
      if (!data_.precise()) check_consistent(remainder + section.rounding, lead(k00), which[i]);
      const double p2 = std::max(remainder, 0.0) + section.rounding;
      section.k00 = lead(k00) + section.rounding;
      section.coupling = std::sqrt(p2 * spill);
      section.cross = 2 * section.coupling;
      section.drift = summation_error(rank) * std::sqrt(section.k00);
      // Completing the square moves spill·|z|² into s, and a little of a into p.
      auto a = projected.col(i).head(rank).array();
      section.p2 = p2 + (a.square() * moved_.array()).sum();
      a *= kept_.array();
      section.a = section.rest = projected.col(i).data();
    }
  }

  [[nodiscard]] std::unique_ptr<KernelSum> function(const Vector& w) const override {
    return pivots_.function(vt_.transpose() * w.head(rank).cwiseProduct(kept_));
  }

  // Whatever the rounding of the coefficients has done to the function's coordinates is undone by
  // a small change at the pivots.
  void refine(const Functionals& queries, Index query, const Vector& w,
              Expansion& function) const override {
    if constexpr (std::is_same_v<T, DoubleDouble>) {
      std::vector<T> at_query(padded(rank)), missing(padded(rank)), row(padded(rank));
      queries.row(query, pivots_.subset(), at_query.data());
      for (Index j = 0; j < rank; ++j) missing[j] = -(function.query * at_query[j]);
      for (Index i = 0; i < data_.size(); ++i) {
        data_.row(i, pivots_.subset().points.view(), row.data());
        const T* column = row.data();
        loops<T>().subtract_columns(missing.data(), {&column, 1}, &function.samples[i], rank,
                                    missing.data());
      }
      std::fill(missing.begin() + rank, missing.end(), T{});
      std::fill(at_query.begin() + rank, at_query.end(), T{});
      pivots_.solve(missing.data(), 1);
      pivots_.solve(at_query.data(), 1);
      const Vector a = vt_ * Vector::NullaryExpr(rank, [&](Index j) { return lead(at_query[j]); });
      const Vector wanted = vt_.transpose() * (w.head(rank).cwiseProduct(kept_) +
                                               function.query.hi * a.cwiseProduct(moved_));
      for (Index j = 0; j < rank; ++j) missing[j] = missing[j] + widened(wanted[j]);
      pivots_.to_weights(missing.data());
      for (Index j = 0; j < rank; ++j) {
        T& coefficient = function.samples[pivots_.subset().samples[j]];
        coefficient = coefficient + missing[j];
      }
    }
  }

  // The factor's columns are orthogonal only to within its drift, so they are made exactly so.
  [[nodiscard]] const Matrix& vectors() const override {
    vectors_once_([this] {
      const Index n = data_.size();
      const double bytes =
          2.0 * sizeof(double) * static_cast<double>(n) * static_cast<double>(dimension);
      if (bytes > static_cast<double>(plan_.max_memory)) {
        throw InputError(fmt::format(
            "a coefficient for every sample needs {:.0f} MiB, which is above the memory limit",
            bytes / 0x1p20));
      }
      Matrix columns(n, dimension);
      for_each_block(n, kBlock, [&](Index first, Index count) {
        Vector residuals(count);
        multiply(rows_of(consecutive(first, count), residuals).leftCols(rank), Form::plain, vt_,
                 Form::transposed, columns.block(first, 0, count, rank));
      });
      data_.whitening().apply(columns.leftCols(rank));
      if (dimension > rank) columns.col(rank) = data_.values();
      u_.setZero(n, dimension);
      u_.leftCols(std::min(n, dimension)) =
          orthonormal_basis(columns.leftCols(std::min(n, dimension)));
    });
    return u_;
  }

 private:
  // The factor's rows for these samples, with a spare column, and what each leaves out of K(t, t).
  Matrix rows_of(std::span<const Index> samples, Eigen::Ref<Vector> residuals) const {
    const Index r = pivots_.rank();
    const std::vector<T> columns = pivots_.coordinates(samples);
    Matrix rows(samples.size(), r + 1);
    rows.col(r).setZero();
    for (Index i = 0; i < rows.rows(); ++i) {
      const T* column = &columns[i * padded(r)];
      const double scale = data_.scales()[samples[i]];
      const double remainder = pivots_.remainder(data_.template diagonal<T>(samples[i]), column);
      if (remainder < -1e-7 * square(scale)) {
        throw InputError("the kernel is not positive semidefinite");
      }
      residuals[i] = std::max(remainder, 0.0) + pivots_.allowance(scale);
    }
    for (Index first = 0; first < rows.rows(); first += kPadding) {
      for (Index j = 0; j < r; ++j) {
        for (Index i = first; i < std::min(first + kPadding, rows.rows()); ++i) {
          rows(i, j) = lead(columns[i * padded(r) + j]);
        }
      }
    }
    return rows;
  }

  // True if the samples' mean residual is near the stop; if not, picks new candidates: the worst
  // of these, and as many others so that the pivots stay spread out.
  bool settled(const std::vector<Index>& samples, const Vector& residuals,
               std::vector<Index>& candidates) {
    const Vector shares = residuals.cwiseQuotient(data_.scales()(samples).cwiseAbs2());
    mean_share_ = shares.mean();
    if (mean_share_ <= 0.75 * pivots_.stop()) return true;
    const Index pool = std::max(kPool, 4 * pivots_.rank());
    candidates =
        scattered(data_.size(), pool < data_.size() ? pool / 2 : pool, ++rounds_ * 1'000'003);
    if (pool >= data_.size()) return false;
    for (const Index i : largest_entries(shares, pool / 2)) candidates.push_back(samples[i]);
    return false;
  }

  // Pivots on small pools, until a larger subsample finds nothing missing.
  bool choose_pivots(std::vector<Index>& candidates) {
    const Index n = data_.size();
    for (;;) {
      const Index pool = std::ssize(candidates);
      const Index before = pivots_.rank();
      pivots_.extend(candidates, pool == n ? n - before : pool / 4);
      if (pivots_.rank() == 0 || (pivots_.gave_up() && plan_.acceptable == 0)) return false;
      if (!pivots_.gave_up() && (pool == n || pivots_.rank() == before)) return true;
      const std::vector<Index> samples = scattered(n, 8 * pool, ++rounds_ * 1'000'003);
      Vector residuals(samples.size());
      for_each_block(residuals.size(), kBlock, [&](Index first, Index count) {
        rows_of(std::span(samples).subspan(first, count), residuals.segment(first, count));
      });
      if (settled(samples, residuals, candidates)) return true;
      if (pivots_.gave_up()) return mean_share_ < plan_.acceptable;
    }
  }

  // Bounds the norm of the whitened remainder on these samples. A positive semidefinite matrix's
  // norm is at most the sum of its diagonal blocks' norms. Blocks of one give the trace; larger
  // ones are several times tighter, which is what lets double reach the tolerance.
  [[nodiscard]] double remainder_norm(std::span<const Index> samples, ConstBlock rows,
                                      const Vector& residuals) const {
    const Vector weights = data_.whitening().weights()(samples);
    if constexpr (!std::is_same_v<T, double>) return residuals.dot(weights.cwiseAbs2());
    constexpr Index kSide = 32;
    double sum = kRoundoff<T> * (0.25 + pivots_.borrowed()) *
                 weights.cwiseProduct(data_.scales()(samples)).squaredNorm();
    Matrix block(kSide, kSide);
    for (Index first = 0; first < rows.rows(); first += kSide) {
      const Index side = std::min(kSide, rows.rows() - first);
      const PointSet points = data_.points().rows(samples.subspan(first, side));
      for (Index i = 0; i < side; ++i)
        data_.row(samples[first + i], points.view(), block.col(i).data());
      auto remainder = block.topLeftCorner(side, side);
      multiply(rows.middleRows(first, side), Form::plain, rows.middleRows(first, side),
               Form::transposed, remainder, -1, 1);
      const auto w = weights.segment(first, side).asDiagonal();
      sum += (w * remainder * w).norm() +
             2 * kRoundoff<T> *
                 weights.segment(first, side)
                     .cwiseProduct(data_.scales()(samples.subspan(first, side)))
                     .cwiseAbs2()
                     .maxCoeff();
    }
    return sum;
  }

  // The R factor of the whitened [L, d]: all that is needed of its n rows.
  Matrix triangular_factor(Vector& residuals) {
    const Index n = data_.size();
    const Index size = pivots_.rank() + 1;
    const Index block = data_.whitening().diagonal() ? kBlock : n;
    const Index segments = std::clamp<Index>(n / std::max(block, 6 * size), 1, size > 512 ? 2 : 16);
    const Index length = (n + segments - 1) / segments;
    std::vector<Matrix> parts(segments, Matrix::Zero(size, size));
    Vector spills = Vector::Zero(segments);
    residuals.resize(n);
    // Each block takes samples from all over the rows, so that their remainders are unrelated.
    Index stride = data_.whitening().diagonal()
                       ? static_cast<Index>(static_cast<double>(n) / std::numbers::phi) | 1
                       : 1;
    while (std::gcd(stride, n) != 1) ++stride;
    for_each_block(n, length, [&](Index start, Index total) {
      for (Index first = start; first < start + total; first += block) {
        const Index count = std::min(block, start + total - first);
        std::vector<Index> samples = consecutive(first, count);
        for (Index& sample : samples) sample = sample * stride % n;
        Vector own(count);
        Matrix rows = rows_of(samples, own);
        residuals(samples) = own;
        if (data_.whitening().diagonal()) {
          spills[start / length] += remainder_norm(samples, rows.leftCols(size - 1), own);
          rows.array().colwise() *= data_.whitening().weights()(samples).array();
        } else {
          spills[0] = square(data_.whitening().norm(own.cwiseSqrt()));
          data_.whitening().apply(rows.leftCols(size - 1));
        }
        rows.col(size - 1) = data_.values()(samples);
        absorb_rows(parts[start / length], rows);
      }
    });
    for (Index i = 1; i < segments; ++i) absorb_rows(parts[0], parts[i]);
    // Each update rounds R again, and a block's sums have up to half its rows as equal terms.
    roundings_ = static_cast<double>(length / block + segments + std::min(block, n) / 2);
    spill = spills.sum();
    return std::move(parts[0]);
  }

  void diagonalise(const Matrix& r) {
    thin = true;
    rank = r.rows() - 1;
    const auto factor = r.topLeftCorner(rank, rank);
    SingularValues svd = singular_values(factor);
    Matrix error = svd.u * svd.s.asDiagonal();
    multiply(factor, Form::plain, svd.vt, Form::transposed, error, 1, -1);
    const auto times_error = [&](const Matrix& x, Form form) {
      Matrix product(rank, x.cols());
      multiply(error, form, x, Form::plain, product);
      return product;
    };
    const double rounding = (1 + roundings_) * kUnit + data_.whitening().product_error();
    drift = checked_residual(times_error, rank, svd.s[0]) +
            (rounding / std::sqrt(Dataset::kLeastUlps) + data_.displacement()) * data_.spread();
    value_drift = (summation_error(rank) + roundings_ * kUnit) * data_.values().norm();

    // Even at full rank, rounding leaves part of d outside a factor that is nearly singular.
    const bool square_factor = rank >= data_.size() && std::abs(r(rank, rank)) <= value_drift;
    if (square_factor) value_drift += std::abs(r(rank, rank));
    const Index size = square_factor ? rank : rank + 1;
    Vector values = Vector::Zero(size), data(size);
    values.head(rank) = svd.s;
    data[size - 1] = std::abs(r(rank, rank));
    data.head(rank) = svd.u.transpose() * r.col(rank).head(rank);
    set_coordinates(values, data);
    kept_ = svd.s.cwiseQuotient(s.head(rank));
    moved_ = spill / s.head(rank).array().square();
    vt_ = std::move(svd.vt);
    projector_ = PackedMatrix{vt_};

    const double allowance = kRoundoff<T> * (0.25 + pivots_.borrowed()) * square(data_.spread());
    defect = spill + allowance;
    if (size == rank)
      lowest = std::max(square(std::max(svd.s[rank - 1] - drift, 0.0)) - allowance, 0.0);
  }

  const Dataset& data_;
  ThinPlan plan_;
  Pivots<T> pivots_;

  Index rounds_ = 0;
  double roundings_ = 0;  // that R has been through
  double mean_share_ = 0;
  Matrix vt_;
  PackedMatrix projector_;
  Vector kept_;
  Vector moved_;
  Once vectors_once_;
  mutable Matrix u_;
};

}  // namespace

template <class T>
std::unique_ptr<Spectrum> thin_spectrum(const Dataset& data, const ThinPlan& plan) {
  auto spectrum = std::make_unique<ThinSpectrum<T>>(data, plan);
  if (!spectrum->factorise()) return nullptr;
  return spectrum;
}

template std::unique_ptr<Spectrum> thin_spectrum<double>(const Dataset&, const ThinPlan&);
template std::unique_ptr<Spectrum> thin_spectrum<DoubleDouble>(const Dataset&, const ThinPlan&);

}  // namespace hypercircle
