// The picture of a command's results: a band over one input, or maps over two.
#pragma once

#include <memory>
#include <span>
#include <string>
#include <vector>

#include "apps/plot/axis.h"
#include "hypercircle/intervals.h"

namespace hypercircle::plot {

struct Labels {
  std::vector<Axis> inputs;
  std::string response;  // or what else is bounded, such as "dy/dx"
  std::string title{};
  std::string subtitle{};
};

class Cells;

// Results may arrive in any order and number: neither memory nor the picture grows with them. Where
// several fall together, the band and the width that are drawn hold them all.
class ResultPlot {
 public:
  // Throws InputError unless there are one or two inputs.
  explicit ResultPlot(Labels labels);
  ~ResultPlot();

  // One row of `points` for each result, in the user's units. Call one of the two throughout.
  void add(const Eigen::Ref<const Matrix>& points, std::span<const Interval> intervals);
  void add(const Eigen::Ref<const Matrix>& points, const Vector& fit);

  // An SVG file that also shows these samples. With an empty y, as for a derivative, only the
  // samples' places are marked.
  [[nodiscard]] std::string svg(const Matrix& x, const Vector& y) const;

 private:
  Labels labels_;
  std::unique_ptr<Cells> cells_;
  bool has_intervals_ = false;
};

}  // namespace hypercircle::plot
