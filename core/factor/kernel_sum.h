#pragma once

#include <vector>

#include "core/design/functionals.h"
#include "core/linalg/loops.h"

namespace hypercircle {

// The function query·(the query applied to K) + Σ samples[i]·K(t_i, ·), over the distinct samples.
struct Expansion {
  std::vector<DoubleDouble> samples;
  DoubleDouble query{};
  double value = 0;
};

// A function of the true space, as a weighted sum of kernels at some samples.
class KernelSum {
 public:
  virtual ~KernelSum() = default;
  // Applies the queries from `first` on to it.
  virtual void evaluate(const Functionals& queries, Index first, Eigen::Ref<Vector> out) const = 0;
  [[nodiscard]] virtual Vector at_samples(const Design& design) const = 0;
};

// The same in a given precision. Without a subset it runs over every sample.
template <class T>
class KernelSumIn final : public KernelSum {
 public:
  KernelSumIn(const Subset* subset, std::vector<T> weights)
      : subset_(subset), weights_(std::move(weights)) {}

  void evaluate(const Functionals& queries, Index first, Eigen::Ref<Vector> out) const override {
    std::vector<T> k(padded(std::ssize(weights_)));
    for (Index j = 0; j < out.size(); ++j) {
      subset_ != nullptr ? queries.row(first + j, *subset_, k.data())
                         : queries.row(first + j, k.data());
      out[j] = lead(loops<T>().dot(k.data(), weights_.data(), std::ssize(weights_)));
    }
  }

  [[nodiscard]] Vector at_samples(const Design& design) const override {
    Vector out(design.size());
    for_each_block(design.size(), 512, [&](Index first, Index count) {
      std::vector<T> k(padded(std::ssize(weights_)));
      for (Index i = first; i < first + count; ++i) {
        design.row(i, (subset_ != nullptr ? subset_->points : design.points()).view(), k.data());
        out[i] = lead(loops<T>().dot(k.data(), weights_.data(), std::ssize(weights_)));
      }
    });
    return out;
  }

 private:
  const Subset* subset_;
  std::vector<T> weights_;
};

}  // namespace hypercircle
