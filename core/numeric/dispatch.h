// Picks the widest version of a function that Highway has compiled and the processor can run.
// Highway's own dispatcher lives in a shared library that spends 4 ms on every start.
#pragma once

#include <cstdint>
#include <cstdlib>
#include <string_view>
#include <type_traits>

namespace hypercircle {

enum class Vectors : std::uint8_t { baseline, avx2, avx512 };

// HYPERCIRCLE_VECTORS=avx2 or baseline sets a ceiling, so that narrower code can be tested.
inline Vectors widest_vectors() {
#ifdef __x86_64__
  const char* setting = std::getenv("HYPERCIRCLE_VECTORS");  // NOLINT(concurrency-mt-unsafe)
  const std::string_view ceiling = setting != nullptr ? setting : "";
  if (ceiling != "baseline" && __builtin_cpu_supports("avx2") && __builtin_cpu_supports("fma") &&
      __builtin_cpu_supports("bmi2")) {
    const bool wide = __builtin_cpu_supports("avx512vl") && __builtin_cpu_supports("avx512dq") &&
                      __builtin_cpu_supports("avx512bw");
    return wide && ceiling != "avx2" ? Vectors::avx512 : Vectors::avx2;
  }
#endif
  return Vectors::baseline;
}

// A version that was not compiled is null.
template <class Function>
Function* widest(Function* baseline, std::type_identity_t<Function*> avx2,
                 std::type_identity_t<Function*> avx512) {
  const Vectors vectors = widest_vectors();
  if (vectors == Vectors::avx512 && avx512 != nullptr) return avx512;
  return vectors != Vectors::baseline && avx2 != nullptr ? avx2 : baseline;
}

#define HYPERCIRCLE_WIDEST(function) \
  widest(&HWY_STATIC_DISPATCH(function), HWY_CHOOSE_AVX2(function), HWY_CHOOSE_AVX3(function))

}  // namespace hypercircle
