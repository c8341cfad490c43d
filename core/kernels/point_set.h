// Points laid out for vector loops.
#pragma once

#include <vector>

#include "core/kernels/node.h"

namespace hypercircle {

inline Point as_point(const Vector& x) { return {{x.data(), static_cast<std::size_t>(x.size())}}; }
// Any entries past the inputs are their low parts.
inline Point as_point(const Vector& x, Index inputs) {
  return {{x.data(), static_cast<std::size_t>(inputs)}, x.size() > inputs ? &x[inputs] : nullptr};
}

// The rows past size() repeat a real point, so a kernel never sees one outside its domain. With
// low parts, each point has those after its inputs.
class PointSet {
 public:
  PointSet() = default;
  explicit PointSet(const Matrix& points, bool low_parts = false)
      : points_(padded(points.rows()), points.cols()), size_(points.rows()), low_parts_(low_parts) {
    points_.topRows(size_) = points;
    for (Index i = size_; i < points_.rows(); ++i) points_.row(i) = points.row(0);
  }

  [[nodiscard]] Index size() const { return size_; }
  [[nodiscard]] Index inputs() const { return points_.cols() / (low_parts_ ? 2 : 1); }
  [[nodiscard]] bool low_parts() const { return low_parts_; }
  [[nodiscard]] auto operator[](Index i) const { return points_.row(i).transpose(); }
  [[nodiscard]] PointSet rows(std::span<const Index> which) const {
    return PointSet(points_(which, Eigen::indexing::all), low_parts_);
  }
  [[nodiscard]] PointsView view() const {
    return {points_.data(), size_, points_.rows(), low_parts_ ? &points_(0, inputs()) : nullptr};
  }

  // Replaces a point, or appends one if i is size().
  void set(Index i, const auto& point, bool low_parts) {
    low_parts_ = low_parts;
    if (i == points_.rows()) {
      points_.conservativeResize(2 * i + kPadding, point.size());
      points_.bottomRows(i + kPadding).rowwise() = point.transpose();
    }
    points_.row(i) = point.transpose();
    size_ = std::max(size_, i + 1);
  }

 private:
  Matrix points_;
  Index size_ = 0;
  bool low_parts_ = false;
};

// Some of the distinct samples.
struct Subset {
  PointSet points;
  std::vector<Index> samples;

  [[nodiscard]] Index size() const { return points.size(); }
  void set(Index i, Index sample, const PointSet& all) {
    points.set(i, all[sample], all.low_parts());
    samples.resize(points.size());
    samples[i] = sample;
  }
};

}  // namespace hypercircle
