// What this process may use of the machine.
#pragma once

#include <cstddef>
#include <new>

namespace hypercircle {

// Half of the least of the machine's memory, its control groups' limits, `ulimit -v` and `-d`.
[[nodiscard]] std::size_t default_memory();

// The least of the cores in the affinity mask, the CPU quota, OMP_NUM_THREADS and the threads that
// the address space has room for.
[[nodiscard]] int default_threads();

// The threads to use when `asked` for so many, where 0 asks for the default.
[[nodiscard]] int usable_threads(int asked);

// OpenBLAS's BUFFER_SIZE. Each thread maps this much, and touches little of it.
constexpr std::size_t kBlasBufferBytes = std::size_t{128} << 20;

class NoAddressSpace : public std::bad_alloc {
 public:
  [[nodiscard]] const char* what() const noexcept override {
    return "out of memory: the linear algebra needs 128 MB of address space for each thread. "
           "Raise `ulimit -v` or `ulimit -d`, or use fewer threads";
  }
};

}  // namespace hypercircle
