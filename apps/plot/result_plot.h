// The picture of a command's results: a band over one input, or maps over two.
#pragma once

#include <memory>
#include <optional>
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
  bool estimated = false;  // the assumptions came from the data, so nothing is guaranteed
  // If they are given, the picture says in words what holds.
  std::optional<Assumptions> assumptions{};
  bool readings = false;  // the intervals are for new readings
};

struct Cell;
class Cells;

// Results may arrive in any order and number: neither memory nor the picture grows with them. Where
// several fall together, the band and the width that are drawn hold them all.
class ResultPlot {
 public:
  explicit ResultPlot(Labels labels);
  ~ResultPlot();

  // One row of `points` for each result, in the user's units. Call one of the two throughout.
  // Inputs that stay fixed make the picture a slice. More than two that vary are an InputError.
  void add(const Eigen::Ref<const Matrix>& points, std::span<const Interval> intervals);
  void add(const Eigen::Ref<const Matrix>& points, const Vector& fit);

  // Each new reading has a scale of its own, so none is known between the queries.
  void note_own_scales() { own_scales_ = true; }

  // Further points whose results the picture needs, since it joins neighbours: where those so far
  // are more than about two pixels apart along a band, or crowd to one side of a map whose axis is
  // logarithmic. A map is filled only if the results are a grid, whose whole box may be asked for.
  // There are none under Scope::all, which covers only the queries that were counted, or with
  // own scales. Queries that are far apart are then drawn as bars.
  [[nodiscard]] Matrix missing_points(bool grid) const;

  // An SVG file that also shows these samples, or those on the slice. With an empty y, as for a
  // derivative, only the samples' places are marked.
  [[nodiscard]] std::string svg(const Matrix& x, const Vector& y) const;

 private:
  void gather(const Eigen::Ref<const Matrix>& points, Index row, Cell result);
  void vary(Index input);
  [[nodiscard]] bool takes_more_points() const;
  [[nodiscard]] Matrix missing_from_band() const;
  [[nodiscard]] Matrix missing_from_map() const;

  Labels labels_;
  Vector first_;                // the first query
  std::vector<Index> varying_;  // the inputs that have differed from it, in order
  std::unique_ptr<Cells> cells_;
  bool has_intervals_ = false;
  bool own_scales_ = false;
};

}  // namespace hypercircle::plot
