// The calls within OpenBLAS that the linker routes here.
#include <sys/mman.h>

#include <mutex>
#include <utility>
#include <vector>

#include "core/linalg/lapack.h"
#include "core/support/machine.h"
#include "core/support/parallel.h"
#include "hypercircle/linear_algebra.h"

extern "C" void* __real_blas_memory_alloc(int position);                 // NOLINT
extern "C" void* __real_mmap(void*, std::size_t, int, int, int, off_t);  // NOLINT

namespace {

using hypercircle::kBlasBufferBytes;

struct Buffers {
  std::mutex mutex;
  std::vector<void*> idle;
  std::size_t made = 0;
};

// Never destroyed, since a thread may still be at work as the process exits.
Buffers& buffers() {
  static auto* const kAll = new Buffers;
  return *kAll;
}

thread_local void* reserved = nullptr;

// When OpenBLAS cannot map a buffer, it tries again for ever. So the mapping is made here, and is
// handed over when OpenBLAS asks for it.
void* new_buffer(int position) {
  void* const mapping = __real_mmap(nullptr, kBlasBufferBytes, PROT_READ | PROT_WRITE,
                                    MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
  // This unwinds through C and Fortran frames, which can leak LAPACKE's workspace.
  if (mapping == MAP_FAILED) throw hypercircle::NoAddressSpace();
  reserved = mapping;
  void* const buffer = __real_blas_memory_alloc(position);
  if (reserved != nullptr) munmap(std::exchange(reserved, nullptr), kBlasBufferBytes);
  return buffer;
}

}  // namespace

extern "C" void* __wrap_mmap(  // NOLINT
    void* address, std::size_t bytes, int protection, int flags, int file, off_t offset) {
  if (reserved != nullptr && bytes <= kBlasBufferBytes) return std::exchange(reserved, nullptr);
  return __real_mmap(address, bytes, protection, flags, file, offset);
}

extern "C" void* __wrap_blas_memory_alloc(int position) {  // NOLINT
  Buffers& all = buffers();
  const std::scoped_lock lock(all.mutex);
  if (all.idle.empty()) {
    all.idle.reserve(all.made + 1);  // so that giving one back cannot fail
    all.idle.push_back(new_buffer(position));
    ++all.made;
  }
  void* const buffer = all.idle.back();
  all.idle.pop_back();
  return buffer;
}

extern "C" void __wrap_blas_memory_free(void* buffer) {  // NOLINT
  Buffers& all = buffers();
  const std::scoped_lock lock(all.mutex);
  all.idle.push_back(buffer);
}

// OpenBLAS asks this as it loads, and would otherwise start a pool of threads that spin. The linker
// routes the call here.
extern "C" int __wrap_openblas_num_threads_env() { return 1; }  // NOLINT

// Even for one thread, later versions take a buffer for their pool as they load, and never use it.
extern "C" int __wrap_blas_thread_init() { return 0; }  // NOLINT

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
  // An exception would leak LAPACKE's workspace, so a stop has to wait.
  hypercircle::without_stopping(
      [&] { hypercircle::for_each_block(*n, (*n + blocks - 1) / blocks, columns); });
}
