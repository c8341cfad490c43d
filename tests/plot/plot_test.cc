#include <gmock/gmock.h>

#include <random>
#include <set>

#include "apps/plot/chart.h"
#include "apps/plot/result_plot.h"
#include "apps/plot/results/raster.h"
#include "apps/plot/text.h"
#include "hypercircle/errors.h"

namespace hypercircle::plot {
namespace {

using testing::ElementsAre;
using testing::HasSubstr;
using testing::Not;

std::vector<std::string> labels(Scale scale, const Range& range, int room) {
  std::vector<std::string> texts;
  for (const Tick& tick : ticks(scale, range, room)) texts.push_back(tick.text);
  return texts;
}

Cell result_at(double x, double y, double lower, double upper) {
  return {{Range{x, x}, Range{y, y}}, lower, upper, (lower + upper) / 2, upper - lower};
}

TEST(Text, AnyBytesBecomeXmlText) {
  EXPECT_EQ(escape("<a href=\"x\">&'"), "&lt;a href=&quot;x&quot;&gt;&amp;&#39;");
  EXPECT_EQ(escape("°C µ 温度 a\\b"), "°C µ 温度 a\\b");
  EXPECT_EQ(escape("10\u00a0kg\u202fs\u200c"), "10\u00a0kg\u202fs\u200c");
  EXPECT_EQ(escape("\xc2\x9b\xed\xa0\x80\xef\xbf\xbf"), R"(\xc2\x9b\xed\xa0\x80\xef\xbf\xbf)");
  EXPECT_EQ(escape("\xb5m"), "\\xb5m");
  EXPECT_EQ(escape(std::string("a\0\x1b", 3)), "a\\x00\\x1b");
  // A cut sequence, an overlong one, a surrogate, and a code that XML forbids.
  for (const char* bytes : {"\xe2\x82", "\xc0\xaf", "\xed\xa0\x80", "\xef\xbf\xbe", "\xf0\x9f<"}) {
    for (const char byte : escape(bytes)) EXPECT_TRUE(byte >= ' ' && byte <= '~' && byte != '<');
  }
}

TEST(Series, TwentyEightAndTheirVariantsDifferWithoutColour) {
  std::set<std::string> looks;
  for (std::size_t index = 0; index < 28; ++index) {
    for (const bool variant : {false, true}) {
      Style grey = series_style(index, variant);
      grey.colour = "#000";
      looks.insert(Mark{Mark::Kind::line, grey, {}}.swatch());
    }
  }
  EXPECT_EQ(looks.size(), 56U);
}

TEST(Ticks, AreRoundAndDistinct) {
  EXPECT_THAT(labels(Scale::linear, {-0.25, 0.45}, 4), ElementsAre("−0.2", "0.0", "0.2", "0.4"));
  EXPECT_THAT(labels(Scale::linear, {0, 3.1e-9}, 4), ElementsAre("0", "1e−9", "2e−9", "3e−9"));
  EXPECT_THAT(labels(Scale::linear, {1e9 + 0.5, 1e9 + 3.2}, 3),
              ElementsAre("1000000001", "1000000002", "1000000003"));
  EXPECT_THAT(labels(Scale::log, {-0.1, 1.1}, 6), ElementsAre("1", "2", "5", "10"));
  EXPECT_THAT(labels(Scale::log, {-9.5, 0.5}, 3), ElementsAre("1e−9", "1e−6", "0.001", "1"));
}

TEST(Ticks, FollowTheCalendar) {
  constexpr double kNewYear2024 = 19723;
  EXPECT_THAT(labels(Scale::date, {-400, 800}, 4), ElementsAre("1969", "1970", "1971", "1972"));
  EXPECT_THAT(labels(Scale::date, {kNewYear2024 - 5, kNewYear2024 + 70}, 4),
              ElementsAre("2024-01", "2024-02", "2024-03"));
  EXPECT_THAT(labels(Scale::date, {kNewYear2024 - 0.3, kNewYear2024 + 0.3}, 3),
              ElementsAre("18:00", "2024-01-01", "06:00"));
}

TEST(Ticks, ExistForAnyFiniteRange) {
  for (const Range& range : {Range{}, Range{0, 0}, Range{5, 5}, Range{-1.7e308, 1.7e308},
                             Range{1, 1 + 2e-16}, Range{0, 5e-324}, Range{1e15, 1e15 + 1000}}) {
    for (const Scale scale : {Scale::linear, Scale::date}) {
      EXPECT_THAT(ticks(scale, range.padded(0.05), 8).size(),
                  testing::AllOf(testing::Ge(2U), testing::Le(12U)));
    }
  }
}

TEST(Cells, HoldEveryIntervalInAFixedSpace) {
  std::mt19937_64 engine(1);
  std::normal_distribution normal;
  Cells cells(64, 2);
  std::vector<Cell> results;
  for (int i = 0; i < 20000; ++i) {
    const double centre = normal(engine);
    // The range keeps growing, on both sides of 0.
    results.push_back(result_at(i * normal(engine), 0, centre - 1, centre + 1));
    cells.add(results.back());
  }
  const std::vector<Cell> filled = cells.filled();
  EXPECT_LE(filled.size(), 64U);
  EXPECT_GE(filled.size(), 24U);
  for (const Cell& result : results) {
    const auto holder = std::ranges::find_if(
        filled, [&](const Cell& cell) { return cell.place[0].high >= result.place[0].low; });
    ASSERT_NE(holder, filled.end());
    EXPECT_TRUE(holder->place[0].low <= result.place[0].low && holder->lower <= result.lower &&
                holder->upper >= result.upper && holder->width >= result.width);
  }
}

TEST(Band, IsRoundedOutward) {
  // Both ends fall between tenths of a pixel, at 49.99 and 50.01 from the top.
  const Mark band{Mark::Kind::band, {"blue"}, {{0, 0.4999}}, {{0, 0.5001}}};
  EXPECT_THAT(band.draw({{0, 1}, {0, 1}, 100, 100}), HasSubstr("M0 49.9L0 50.1z"));
}

TEST(Raster, FillsAGridAndLeavesUnaskedRegionsEmpty) {
  Cells grid(300, 300);
  for (int i = 0; i < 3 * 90; ++i) grid.add(result_at(i % 3, (i - i % 3), 0, 1 + i % 3));
  const Map filled = Raster(grid).map(&Cell::width);
  for (std::size_t pixel = 0; pixel < filled.values.size(); ++pixel) {
    ASSERT_EQ(filled.values[pixel], 1 + pixel % filled.columns * 3 / filled.columns);
  }

  Cells diagonal(300, 300);
  for (int i = 0; i < 50; ++i) diagonal.add(result_at(i, i, 0, 1));
  const Map sparse = Raster(diagonal).map(&Cell::width);
  EXPECT_EQ(sparse.values.front(), 1);
  EXPECT_TRUE(std::isnan(sparse.values[sparse.columns - 1]));
}

TEST(ResultPlot, StaysSmallWithAMillionRowsOfNoise) {
  constexpr Index kChunk = 100'000;
  for (const Index inputs : {1, 2}) {
    ResultPlot plot({std::vector<Axis>(inputs), "y"});
    Intervals intervals;
    for (const double centre : Vector(Vector::Random(kChunk))) {
      intervals.push_back({centre - std::abs(centre), centre, centre + 1});
    }
    for (int chunk = 0; chunk < 10; ++chunk) plot.add(Matrix::Random(kChunk, inputs), intervals);
    EXPECT_LT(plot.svg(Matrix::Random(10 * kChunk, inputs), Vector::Random(10 * kChunk)).size(),
              600'000U);
  }
}

TEST(ResultPlot, DrawsASliceWhenOtherInputsAreFixed) {
  ResultPlot plot({{{"a"}, {"b"}, {"c"}}, "y"});
  plot.add(Matrix{{1, 0.5, 1}, {1, 0.5, 2}}, Vector{{1, 2}});
  const Matrix off_slice{{1, 0.75, 1.5}};
  EXPECT_THAT(plot.svg(off_slice, Vector::Ones(1)),
              testing::AllOf(HasSubstr("at a = 1, b = 0.5"), Not(HasSubstr("samples"))));
  plot.add(Matrix{{2, 0.5, 1}, {2, 0.5, 2}}, Vector{{3, 4}});
  EXPECT_THAT(plot.svg(Matrix{{1.5, 0.5, 1.5}}, Vector::Ones(1)),
              testing::AllOf(HasSubstr("at b = 0.5"), HasSubstr("y: fit"), HasSubstr("samples")));
  EXPECT_THROW(plot.add(Matrix{{2, 0.6, 1}}, Vector::Ones(1)), InputError);
}

TEST(ResultPlot, ItsPictureDoesNotDependOnWhichInputVariesFirst) {
  const auto draw = [](const Matrix& points) {
    ResultPlot plot({{{"a"}, {"b"}}, "y"});
    plot.add(points, Vector(points * Eigen::Vector2d(1, 10)));
    return plot.svg({}, {});
  };
  EXPECT_EQ(draw(Matrix{{0, 5}, {0, 6}, {1, 5}, {1, 6}}),
            draw(Matrix{{0, 5}, {1, 5}, {0, 6}, {1, 6}}));
}

TEST(ResultPlot, WritesNoBadNumberForOddResults) {
  for (const Intervals& intervals :
       {Intervals{}, Intervals{{1, 1, 1}}, Intervals(30, {-HUGE_VAL, 0, HUGE_VAL})}) {
    for (const Index inputs : {1, 2}) {
      ResultPlot plot({std::vector<Axis>(inputs, {"<x>"}), "<y>", "<t>", "<s>"});
      plot.add(Matrix::Random(std::ssize(intervals), inputs), intervals);
      EXPECT_THAT(plot.svg(Matrix::Zero(1, inputs), Vector::Zero(1)),
                  Not(testing::ContainsRegex("nan|inf|<[xyts]>")));
    }
  }
}

}  // namespace
}  // namespace hypercircle::plot
