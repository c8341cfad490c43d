// Samples and their kernel: everything that does not depend on delta and epsilon.
#pragma once

#include <cstddef>
#include <cstdint>
#include <memory>
#include <string_view>
#include <vector>

#include "hypercircle/kernel.h"
#include "hypercircle/types.h"

namespace hypercircle {

// A polynomial of this total degree in the inputs, after any logarithms, which delta does not
// limit.
enum class Trend : std::uint8_t { none, constant, linear, quadratic };
[[nodiscard]] std::string_view name(Trend trend);

struct Samples {
  Matrix x;                  // one point in each row; empty with a Gram matrix
  Vector y;                  // one value for each point
  Vector sigma{};            // if given, noise is in units of each row's scale; 0 is exact
  Matrix covariance{};       // if given, l2 noise is measured in units of this covariance
  double offset = 0;         // delta bounds the norm of f − offset
  std::vector<Index> log{};  // the inputs whose logarithm the kernel sees
  // For inputs that a double cannot hold, such as times: each is x + x_low, to 2^-102 of its size.
  // A user's own kernel sees only the doubles.
  Matrix x_low{};
  Trend trend = Trend::none;  // with one, the offset plays no part
};

// The inner products of the measurements, in a Hilbert space that needs no points.
struct Gram {
  Matrix matrix;
  double ulps = 8;  // each entry is within this many times 2^-53·sqrt(G_ii·G_jj)
};

struct Limits {
  std::size_t max_memory = 0;  // bytes for factorisations and caches; 0 is half of the machine's
};

class Dataset;

// Checks and merges the samples, and factorises their Gram matrix when that is first needed. Copies
// share the factorisation, and threads may share a Basis.
class Basis {
 public:
  Basis(Samples samples, const Kernel& kernel, const Limits& limits = {});
  Basis(Samples samples, Gram gram, const Limits& limits = {});

  // Other readings at the same points, which share the factorisation.
  [[nodiscard]] Basis with_values(Vector y, double offset = 0) const;

  [[nodiscard]] const Samples& samples() const;
  // The number of samples once repeated inputs are merged.
  [[nodiscard]] Index distinct() const;
  // The numerical rank of the finest factorisation so far; 0 if none was needed.
  [[nodiscard]] Index rank() const;

  explicit Basis(std::shared_ptr<const Dataset> dataset) : dataset_(std::move(dataset)) {}
  [[nodiscard]] const Dataset& dataset() const { return *dataset_; }

 private:
  std::shared_ptr<const Dataset> dataset_;
};

}  // namespace hypercircle
