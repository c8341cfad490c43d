// What this process may use of the machine.
#pragma once

#include <cstddef>

namespace hypercircle {

// Half of the least of the machine's memory, its control groups' limits, `ulimit -v` and `-d`.
[[nodiscard]] std::size_t default_memory();

// The least of the cores in the affinity mask, the CPU quota, OMP_NUM_THREADS and the threads that
// the address space has room for.
[[nodiscard]] int default_threads();

// OpenBLAS's BUFFER_SIZE. Each thread maps this much, and touches little of it.
constexpr std::size_t kBlasBufferBytes = std::size_t{128} << 20;

}  // namespace hypercircle
