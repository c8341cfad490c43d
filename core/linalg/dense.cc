#include "core/linalg/dense.h"

#include <fmt/format.h>

#include <random>

#include "core/linalg/lapack.h"
#include "core/numeric/precision.h"
#include "core/support/parallel.h"

namespace hypercircle {
namespace {

CBLAS_TRANSPOSE flag(Form form) { return form == Form::plain ? CblasNoTrans : CblasTrans; }

}  // namespace

void multiply(ConstBlock a, Form fa, ConstBlock b, Form fb, Block out, double alpha, double beta) {
  const int inner = fa == Form::plain ? cols(a) : rows(a);
  if (out.cols() == 1 && fb == Form::plain && inner > 0) {
    if (beta == 0) out.setZero();
    cblas_dgemv(CblasColMajor, flag(fa), rows(a), cols(a), alpha, a.data(), stride(a), b.data(), 1,
                beta == 0 ? 1 : beta, out.data(), 1);
    return;
  }
  cblas_dgemm(CblasColMajor, flag(fa), flag(fb), rows(out), cols(out), inner, alpha, a.data(),
              stride(a), b.data(), stride(b), beta, out.data(), stride(out));
}

bool cholesky(Matrix& a) {
  return LAPACKE_dpotrf_work(LAPACK_COL_MAJOR, 'L', rows(a), a.data(), stride(a)) == 0;
}

void invert_from_cholesky(Matrix& a) {
  check_lapack(LAPACKE_dpotri_work(LAPACK_COL_MAJOR, 'L', rows(a), a.data(), stride(a)), "dpotri");
  a.triangularView<Eigen::StrictlyUpper>() = a.transpose();
}

void solve_triangular(ConstBlock triangle, Eigen::UpLoType part, Form form, Block b) {
  const CBLAS_UPLO uplo = part == Eigen::Lower ? CblasLower : CblasUpper;
  if (b.cols() == 1) {
    cblas_dtrsv(CblasColMajor, uplo, flag(form), CblasNonUnit, rows(b), triangle.data(),
                stride(triangle), b.data(), 1);
    return;
  }
  cblas_dtrsm(CblasColMajor, CblasLeft, uplo, flag(form), CblasNonUnit, rows(b), cols(b), 1,
              triangle.data(), stride(triangle), b.data(), stride(b));
}

void absorb_rows(Matrix& r, Block rows) {
  const int panel = std::min(cols(r), cols(r) > 128 ? 24 : 8);
  Matrix work(panel, 2 * r.cols());
  check_lapack(LAPACKE_dtpqrt_work(LAPACK_COL_MAJOR, static_cast<int>(rows.rows()), cols(r), 0,
                                   panel, r.data(), stride(r), rows.data(), stride(rows),
                                   work.data(), panel, &work(0, r.cols())),
               "dtpqrt");
}

Matrix orthonormal_basis(Matrix a) {
  Vector tau(a.cols());
  check_lapack(LAPACKE_dgeqrf(LAPACK_COL_MAJOR, rows(a), cols(a), a.data(), stride(a), tau.data()),
               "dgeqrf");
  const Vector signs = a.diagonal().unaryExpr([](double x) { return x < 0 ? -1.0 : 1.0; });
  check_lapack(
      LAPACKE_dorgqr(LAPACK_COL_MAJOR, rows(a), cols(a), cols(a), a.data(), stride(a), tau.data()),
      "dorgqr");
  a.array().rowwise() *= signs.transpose().array();
  return a;
}

SingularValues singular_values(Matrix a) {
  const Index size = std::min(a.rows(), a.cols());
  SingularValues out{Matrix(a.rows(), size), Vector(size), Matrix(size, a.cols())};
  check_lapack(
      LAPACKE_dgesdd(LAPACK_COL_MAJOR, 'S', rows(a), cols(a), a.data(), stride(a), out.s.data(),
                     out.u.data(), stride(out.u), out.vt.data(), stride(out.vt)),
      "dgesdd");
  return out;
}

// For normal X with 16 columns, |E·Eᵀ·E·X|² is at least ‖E‖⁶ times a χ² variable of 16 degrees,
// which is below 0.2 with a chance of 2.3e-13.
double checked_residual(const Operator& error, Index size, double norm) {
  constexpr Index kProbes = 16;
  constexpr double kLeastChiSquare = 0.2;
  std::mt19937_64 random;  // NOLINT(cert-msc32-c,cert-msc51-cpp): results must repeat
  std::normal_distribution<double> normal;
  Matrix x = Matrix::NullaryExpr(size, kProbes, [&] { return normal(random); });
  const double unit = kUnit * norm + 1e-290;  // keeps the powers in range
  for_each_block(kProbes, size < 384 ? kProbes : kProbes / 2, [&](Index first, Index count) {
    for (const Form form : {Form::plain, Form::transposed, Form::plain}) {
      x.middleCols(first, count) = error(x.middleCols(first, count), form) / unit;
    }
  });
  const double residual = unit * std::cbrt(x.norm() / std::sqrt(kLeastChiSquare));
  if (residual <= 1e-10 * norm) return residual;
  throw std::runtime_error(fmt::format(
      "a factorisation is off by {:.1e} of its norm: OpenBLAS is faulty on this processor",
      residual / norm));
}

}  // namespace hypercircle
