#include "apps/tune/fit/runs.h"

#include <algorithm>
#include <numeric>
#include <span>

#include "apps/tune/fit/trend.h"

namespace hypercircle::tuning {
namespace {

// Long enough to hold several wiggles that random rows would miss.
constexpr Index kRunLength = 100;

// Each input then runs from 0 to 1.
Matrix in_unit_box(Matrix points) {
  const Matrix limits = limits_of(points);
  points.rowwise() -= limits.row(0);
  return points * extents(limits).cwiseInverse().asDiagonal();
}

std::vector<Index> nearest_rows(const Matrix& points, Index centre, Index count) {
  Vector distances = Vector::Zero(points.rows());
  for (Index input = 0; input < points.cols(); ++input) {
    distances.array() += (points.col(input).array() - points(centre, input)).square();
  }
  std::vector<Index> rows(points.rows());
  std::iota(rows.begin(), rows.end(), 0);
  count = std::min(count, points.rows());
  std::ranges::partial_sort(rows, rows.begin() + count, {},
                            [&](Index row) { return std::pair(distances[row], row); });
  std::vector<Index> shuffled = random_rows(count, count);
  for (Index& row : shuffled) row = rows[row];
  return shuffled;
}

void split(const Matrix& points, std::span<Index> rows, Index most,
           std::vector<std::vector<Index>>& groups) {
  if (std::ssize(rows) <= most) {
    groups.emplace_back(rows.begin(), rows.end());
    return;
  }
  const Matrix limits = limits_of(points(rows, Eigen::indexing::all));
  Index widest = 0;
  (limits.row(1) - limits.row(0)).maxCoeff(&widest);
  const auto half = std::ssize(rows) / 2;
  std::ranges::nth_element(rows, rows.begin() + half, {},
                           [&](Index row) { return std::pair(points(row, widest), row); });
  split(points, rows.first(half), most, groups);
  split(points, rows.subspan(half), most, groups);
}

}  // namespace

std::vector<Index> run_of_rows(const Samples& samples, Index length) {
  const Matrix points = in_unit_box(with_logarithms(shifted(samples).x, samples.log));
  return nearest_rows(points, random_rows(points.rows(), 1).front(), length);
}

Rows rows_in_runs(const Samples& samples, Index runs, Index scattered) {
  const Matrix points = in_unit_box(with_logarithms(samples.x, samples.log));
  const std::vector<Index> drawn = random_rows(points.rows(), runs * (1 + scattered));
  std::vector<Index> chosen;
  double reach = 1;
  for (auto next = drawn.begin(); next != drawn.end(); next += 1 + scattered) {
    const std::vector<Index> run = nearest_rows(points, *next, kRunLength);
    const Matrix limits = limits_of(points(run, Eigen::indexing::all));
    const double extent = (limits.row(1) - limits.row(0)).maxCoeff();
    if (extent > 0) reach = std::min(reach, extent);
    chosen.insert(chosen.end(), run.begin(), run.end());
    chosen.insert(chosen.end(), next + 1, next + 1 + scattered);
  }
  Rows rows(samples, chosen);
  rows.run_share = reach;
  return rows;
}

std::vector<std::vector<Index>> cells(const Matrix& points, Index most) {
  std::vector<Index> rows(points.rows());
  std::iota(rows.begin(), rows.end(), 0);
  std::vector<std::vector<Index>> groups;
  split(in_unit_box(points), rows, most, groups);
  return groups;
}

}  // namespace hypercircle::tuning
