// The calls within OpenBLAS that the linker routes here.
#include "core/linalg/lapack.h"
#include "core/support/parallel.h"

// OpenBLAS asks this as it loads, and would otherwise start a pool of threads that spin. The linker
// routes the call here.
extern "C" int __wrap_openblas_num_threads_env() { return 1; }  // NOLINT

// LAPACK's large products are routed here as well, and shared out in fixed blocks of columns.
extern "C" void __wrap_dgemm_(  // NOLINT
    const char* form_a, const char* form_b, const int* m, const int* n, const int* k,
    const double* alpha, const double* a, const int* lda, const double* b, const int* ldb,
    const double* beta, double* c, const int* ldc) {
  using hypercircle::Index;
  const auto flag = [](const char* form) {
    return *form == 'N' || *form == 'n' ? CblasNoTrans : CblasTrans;
  };
  const auto columns = [&](Index first, Index count) {
    cblas_dgemm(CblasColMajor, flag(form_a), flag(form_b), *m, int(count), *k, *alpha, a, *lda,
                b + first * (flag(form_b) == CblasNoTrans ? *ldb : 1), *ldb, *beta,
                c + first * *ldc, *ldc);
  };
  if (*n < 256 || double(*m) * *n * *k < 2e7) return columns(0, *n);
  const Index blocks = 2 * ((*n + 1023) / 1024);
  // No exception may pass through Fortran, so a stop has to wait.
  hypercircle::without_stopping(
      [&] { hypercircle::for_each_block(*n, (*n + blocks - 1) / blocks, columns); });
}
