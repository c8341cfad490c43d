#include "apps/tune/fit/search.h"

#include <algorithm>
#include <array>
#include <cmath>
#include <string_view>
#include <utility>

#include "apps/tune/fit/likelihood.h"
#include "apps/tune/fit/period.h"
#include "apps/tune/fit/trend.h"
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
// The same for each degree of a trend, beyond its trend_cost. Each term needs some rows.
constexpr double kTrendPenalty = 2;
constexpr Index kRowsForEachTerm = 10;
// The strongest sinusoid in a season is seldom a higher harmonic than this.
constexpr int kHighestHarmonic = 4;
constexpr double kFewestSeasons = 2.5;
// What a longer period, a short scale in runs of rows, or the wider limits for exact data must
// gain.
constexpr double kHarmonicGain = 5;
constexpr double kDetailGain = 15;
constexpr double kExactGain = 10;
// In runs, the shortest scale is this share of one, or a third of the step between its rows.
constexpr double kShortestRunShare = 0.003;

double score(const Shape& shape) {
  const int degree = std::max(0, static_cast<int>(shape.trend) - static_cast<int>(Trend::constant));
  return shape.cost + shape.trend_cost + kTrendPenalty * degree +
         kLogPenalty * static_cast<double>(shape.log.size()) +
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
  Search(Rows rows, Trend trend) : rows_(std::move(rows)), trend_(trend) {
    // Exact values fix eta at its least. The cap stays, or a huge amplitude would make that noise.
    exact_ = rows_.variance_cap < 100 * kLeastEta;
    rows_.variance_cap = std::max(rows_.variance_cap, 100 * kLeastEta);
  }

  [[nodiscard]] Shapes scored(Shapes shapes) const {
    for_each_piece(std::ssize(shapes), [&](Index i) {
      shapes[i].cost = cost(shapes[i], rows_);
      charge(shapes[i]);
    });
    return shapes;
  }

  [[nodiscard]] Shapes fitted(Shapes shapes) const {
    for_each_piece(std::ssize(shapes), [&](Index i) {
      shapes[i] = most_likely(shapes[i], rows_);
      charge(shapes[i]);
    });
    return shapes;
  }

  [[nodiscard]] Shapes grid(std::string_view family, const std::vector<Index>& log) const {
    const Index inputs = rows_.x.cols();
    Shapes shapes;
    const double run = rows_.run_share;
    for (const double share :
         run > 0 ? std::vector{0.01 * run, 0.03 * run, 0.1 * run, 0.4 * run, 3 * run}
                 : std::vector{0.015, 0.05, 0.15, 0.5, 1.5}) {
      for (const double eta :
           exact_ ? std::vector{kLeastEta} : std::vector{1e-6, 1e-3, 0.03, 1.0}) {
        Shape& shape = shapes.emplace_back(family, log, inputs, share * std::sqrt(inputs), eta);
        shape.trend = trend_;
        if (exact_) shape.upper[0] = shape.lower[0];
        if (run > 0) shape.lower.tail(inputs).setConstant(std::log(kShortestRunShare * run));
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

  // The periodic shape, or one whose period is a multiple of its own.
  [[nodiscard]] Shape with_whole_season(const Shape& periodic) const {
    Shapes starts;
    for (int harmonic = 2;
         harmonic <= kHighestHarmonic && periodic.cycles() / harmonic >= kFewestSeasons;
         ++harmonic) {
      starts.push_back(periodic);
      starts.back().lengthen_period(harmonic);
    }
    const Shapes longer = best(fitted(starts), 1);
    return !longer.empty() && score(longer[0]) + kHarmonicGain < score(periodic) ? longer[0]
                                                                                 : periodic;
  }

  // The shape's fits with each trend that the rows determine well.
  [[nodiscard]] Shapes with_trends(const Shape& plain) const {
    Shapes starts;
    for (const Trend trend : {Trend::linear, Trend::quadratic}) {
      const Index terms = trend_terms(trend, rows_.x.cols());
      if (kRowsForEachTerm * terms > rows_.size() ||
          orthonormal(rows_.polynomials(trend, plain.log)).cols() < terms) {
        break;
      }
      Shapes shapes;
      // What a trend leaves is smaller than the whole, and has shorter scales.
      for (const double shrink : {0, 1, 2, 3}) {
        Shape& shape = shapes.emplace_back(plain);
        shape.trend = trend;
        shape.shrink(shrink);
      }
      append(starts, best(scored(shapes), 1));
    }
    return fitted(starts);
  }

 private:
  // Shapes that all have the given trend need no charge for it.
  void charge(Shape& shape) const {
    shape.trend_cost = shape.trend == trend_ ? 0 : trend_cost(shape, rows_);
  }

  Rows rows_;
  Trend trend_;
  bool exact_ = false;
};

Shapes candidates(const Rows& rows, const Choices& choices) {
  const std::vector<Index>& log = choices.log;
  const Search search(rows.head(kTrialRows), choices.trend.value_or(Trend::none));
  Shapes shapes = search.families(log);
  const std::vector<Index> more_logs = search.helpful_logs(shapes.front(), choices.never_log);
  if (more_logs.size() > log.size()) {
    append(shapes, search.families(more_logs));
  }
  if (rows.x.cols() == 1 && rows.run_share == 0) {
    if (const auto cycles = clear_cycles(rows.points(log), rows.d, rows.ranges(log)[0])) {
      Shapes seasons = best(search.with_period(log, *cycles), 2);
      seasons[0] = search.with_whole_season(seasons[0]);
      append(shapes, seasons);
    }
  }
  if (choices.trend) return shapes;
  // Few rows show a trend about as well as many do, so one that loses here is dropped.
  const Shape plain = best(shapes, 1).front();
  for (const Shape& shape : search.with_trends(plain)) {
    if (score(shape) < score(plain)) shapes.push_back(shape);
  }
  return shapes;
}

Shape final_round(const Shapes& shapes, const Search& search, Index rows) {
  Shapes finalists = best(search.scored(shapes), 2);
  // Refitting gains little, so a runner-up this far behind cannot win.
  if (score(finalists[1]) > score(finalists[0]) + 0.02 * static_cast<double>(rows)) {
    finalists.pop_back();
  }
  // What looked like noise on few rows may be detail on more.
  if (finalists[0].eta() > 1) {
    append(finalists, best(search.scored(search.grid("matern52", finalists[0].log)), 1));
  }
  return best(search.fitted(finalists), 1).front();
}

}  // namespace

Shape choose_shape(const Rows& rows, const Choices& choices) {
  const Search search(rows, choices.trend.value_or(Trend::none));
  if (choices.roughest) {
    return search.fitted(best(search.scored(search.grid(kFamilies.back(), choices.log)), 1))
        .front();
  }
  const Shapes shapes = candidates(rows, choices);
  Shape chosen =
      rows.size() > kTrialRows ? final_round(shapes, search, rows.size()) : best(shapes, 1).front();
  if (!choices.may_be_exact || chosen.eta() > 10 * kLeastEta) return chosen;
  Shape exact = chosen;
  exact.allow_exactness();
  exact = search.fitted({exact}).front();
  return score(exact) + kExactGain < score(chosen) ? exact : chosen;
}

bool misses_detail(const Shape& shape, const Rows& runs) {
  const Search search(runs, shape.trend);
  const Shapes fine = search.fitted(best(search.scored(search.grid("matern52", shape.log)), 1));
  return fine.front().cost + kDetailGain < search.scored({shape}).front().cost;
}

}  // namespace hypercircle::tuning
