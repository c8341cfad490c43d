#include "apps/tune/fit/search.h"

#include <algorithm>
#include <array>
#include <cmath>
#include <string_view>
#include <utility>

#include "apps/tune/fit/likelihood.h"
#include "apps/tune/fit/period.h"
#include "hypercircle/parallel.h"

namespace hypercircle::tuning {
namespace {

using Shapes = std::vector<Shape>;

constexpr std::array<std::string_view, 3> kFamilies = {"gaussian", "matern52", "matern32"};
// Every candidate is tried on this many rows, and only the finalists on more.
constexpr Index kTrialRows = 300;
// The log-likelihood that a logarithm, and a periodic term's four numbers, must gain.
constexpr double kLogPenalty = 6;
constexpr double kPeriodPenalty = 10;
constexpr std::size_t kMostLogTrials = 3;

double score(const Shape& shape) {
  return shape.cost + kLogPenalty * static_cast<double>(shape.log.size()) +
         (shape.periodic ? kPeriodPenalty : 0);
}

Shapes best(Shapes shapes, std::size_t count) {
  std::ranges::stable_sort(shapes, {}, score);
  while (shapes.size() > count) {
    shapes.pop_back();
  }
  return shapes;
}

void append(Shapes& shapes, const Shapes& more) {
  shapes.insert(shapes.end(), more.begin(), more.end());
}

bool contains(const std::vector<Index>& inputs, Index input) {
  return std::ranges::find(inputs, input) != inputs.end();
}

// Each candidate is worked on by one thread, so no result depends on how many there are.
class Search {
 public:
  explicit Search(Rows rows) : rows_(std::move(rows)) {
    // Exact values fix eta at its least. The cap stays, or a huge amplitude would make that noise.
    exact_ = rows_.variance_cap < 100 * kLeastEta;
    rows_.variance_cap = std::max(rows_.variance_cap, 100 * kLeastEta);
  }

  [[nodiscard]] Shapes scored(Shapes shapes) const {
    for_each_piece(std::ssize(shapes), [&](Index i) { shapes[i].cost = cost(shapes[i], rows_); });
    return shapes;
  }

  [[nodiscard]] Shapes fitted(Shapes shapes) const {
    for_each_piece(std::ssize(shapes), [&](Index i) { shapes[i] = most_likely(shapes[i], rows_); });
    return shapes;
  }

  [[nodiscard]] Shapes grid(std::string_view family, const std::vector<Index>& log) const {
    const Index inputs = rows_.x.cols();
    Shapes shapes;
    for (const double share : {0.015, 0.05, 0.15, 0.5, 1.5}) {
      for (const double eta :
           exact_ ? std::vector{kLeastEta} : std::vector{1e-6, 1e-3, 0.03, 1.0}) {
        shapes.emplace_back(family, log, inputs, share * std::sqrt(inputs), eta);
        if (exact_) {
          shapes.back().upper[0] = shapes.back().lower[0];
        }
      }
    }
    return shapes;
  }

  // The best fit of each family, from the two best points of its grid.
  [[nodiscard]] Shapes families(const std::vector<Index>& log) const {
    Shapes starts;
    for (const std::string_view family : kFamilies) {
      append(starts, best(scored(grid(family, log)), 2));
    }
    const Shapes fits = fitted(starts);
    Shapes winners;
    for (auto pair = fits.begin(); pair != fits.end(); pair += 2) {
      append(winners, best({pair, pair + 2}, 1));
    }
    return best(winners, winners.size());
  }

  // The shape's logarithms, and those of the other inputs that gain by one.
  [[nodiscard]] std::vector<Index> helpful_logs(const Shape& plain,
                                                const std::vector<Index>& never_log) const {
    Shapes trials;
    for (Index input = 0; input < rows_.x.cols(); ++input) {
      const double least = rows_.limits(0, input);
      if (least > 0 && rows_.limits(1, input) >= kLeastLogRatio * least &&
          !contains(plain.log, input) && !contains(never_log, input)) {
        Shapes starts(3, plain);
        for (int i = 0; i < 3; ++i) {
          starts[i].log.push_back(input);
          starts[i].parameters[1 + input] += i - 1;
        }
        append(trials, best(scored(starts), 1));
      }
    }
    std::vector<Index> log = plain.log;
    for (const Shape& trial : fitted(best(trials, kMostLogTrials))) {
      if (score(trial) < score(plain)) {
        log.push_back(trial.log.back());
      }
    }
    std::ranges::sort(log);
    return log;
  }

  [[nodiscard]] Shapes with_period(const std::vector<Index>& log, double cycles) const {
    Shapes starts;
    for (const std::string_view family : {"gaussian", "matern52"}) {
      Shapes shapes = grid(family, log);
      for (Shape& shape : shapes) {
        shape.add_period(cycles);
      }
      append(starts, best(scored(shapes), 1));
    }
    return fitted(starts);
  }

 private:
  Rows rows_;
  bool exact_ = false;
};

Shapes candidates(const Rows& rows, const std::vector<Index>& log,
                  const std::vector<Index>& never_log) {
  const Search search(rows.head(kTrialRows));
  Shapes shapes = search.families(log);
  const std::vector<Index> more_logs = search.helpful_logs(shapes.front(), never_log);
  if (more_logs.size() > log.size()) {
    append(shapes, search.families(more_logs));
  }
  if (rows.x.cols() == 1) {
    if (const auto cycles = clear_cycles(rows.points(log), rows.d, rows.ranges(log)[0])) {
      append(shapes, search.with_period(log, *cycles));
    }
  }
  return shapes;
}

Shape final_round(const Shapes& shapes, const Rows& rows) {
  const Search search(rows);
  Shapes finalists = best(search.scored(shapes), 2);
  // Refitting gains little, so a runner-up this far behind cannot win.
  if (score(finalists[1]) > score(finalists[0]) + 0.02 * static_cast<double>(rows.size())) {
    finalists.pop_back();
  }
  // What looked like noise on few rows may be detail on more.
  if (finalists[0].eta() > 1) {
    append(finalists, best(search.scored(search.grid("matern52", finalists[0].log)), 1));
  }
  return best(search.fitted(finalists), 1).front();
}

}  // namespace

Shape choose_shape(const Rows& rows, const std::vector<Index>& log,
                   const std::vector<Index>& never_log) {
  const Shapes shapes = candidates(rows, log, never_log);
  return rows.size() > kTrialRows ? final_round(shapes, rows) : best(shapes, 1).front();
}

}  // namespace hypercircle::tuning
