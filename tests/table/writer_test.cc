#include "apps/table/writer.h"

#include <gtest/gtest.h>

#include <array>
#include <bit>
#include <charconv>
#include <cmath>
#include <limits>
#include <random>

#include "apps/table/output.h"
#include "apps/table/text.h"
#include "tests/support/scratch.h"

namespace hypercircle {
namespace {

using Limits = std::numeric_limits<double>;

std::string significant_digits(std::string_view text) {
  std::string digits(text.substr(0, text.find('e')));
  std::erase_if(digits, [](char c) { return c == '-' || c == '.'; });
  digits.erase(digits.find_last_not_of('0') + 1);
  return digits.erase(0, digits.find_first_not_of('0'));
}

TEST(Numbers, AreWrittenInTheirUsualForms) {
  const std::vector<std::pair<double, const char*>> cases{
      {0, "0"},
      {-1, "-1"},
      {0.1, "0.1"},
      {100000, "100000"},
      {-12.5, "-12.5"},
      {0.0001, "0.0001"},
      {1.5e-5, "1.5e-05"},
      {1e15, "1000000000000000"},
      {1e16, "1e+16"},
      {Limits::max(), "1.7976931348623157e+308"},
      {Limits::denorm_min(), "5e-324"},
      {-Limits::infinity(), "-inf"}};
  for (const auto& [value, text] : cases) EXPECT_EQ(format_number(value), text);
}

TEST(Numbers, HaveTheStandardLibrarysShortestDigitsAndReadBackExactly) {
  std::mt19937_64 random(1);
  for (int i = 0; i < 300'000; ++i) {
    const std::array candidates{
        std::bit_cast<double>(random()),
        static_cast<double>(random() >> (random() % 64)) / std::pow(10.0, random() % 25),
        std::ldexp(1.0, static_cast<int>(random() % 2090) - 1070)};
    const double value = candidates[i % 3];
    if (!std::isfinite(value)) continue;
    std::array<char, 32> standard{};
    std::to_chars(standard.begin(), standard.end(), value, std::chars_format::scientific);
    const std::string text = format_number(value);
    ASSERT_EQ(std::strtod(text.c_str(), nullptr), value) << text;
    ASSERT_EQ(significant_digits(text), significant_digits(standard.data()));
  }
}

TEST(Numbers, RoundInTheDirectionAsked) {
  EXPECT_EQ(round_up(1.2341, 4), 1.235);
  EXPECT_EQ(round_down(1.2349, 4), 1.234);
  EXPECT_EQ(round_up(-1.2349, 4), -1.234);
  EXPECT_EQ(round_down(-1.2341e-200, 4), -1.235e-200);
  EXPECT_EQ(round_up(9.991, 3), 10);
  EXPECT_EQ(round_up(0.3, 3), 0.3);
  EXPECT_EQ(round_up(std::nextafter(0.3, 1.0), 3), 0.301);
  EXPECT_EQ(round_up(Limits::max(), 3), Limits::infinity());
}

// The expected moments are Unix times, from `date -u +%s -d`.
TEST(Dates, AreDaysSince1970) {
  EXPECT_EQ(parse_date("2024-02-29"), (Precise{1709164800 / 86400.0, 0}));
  EXPECT_EQ(parse_date("2024-03"), (Precise{1709251200 / 86400.0, 0}));
  EXPECT_EQ(parse_date("1969-12-31T18:00Z"), (Precise{-0.25, 0}));
  EXPECT_EQ(parse_date("2024-02-29 05:30:00+05:30"), (Precise{1709164800 / 86400.0, 0}));
  // Half a second is 1/172800 of a day.
  const Precise later = parse_date("2024-02-28T16:00:00.5-0800").value();
  EXPECT_EQ(later.high, 1709164800.5 / 86400.0);
  EXPECT_DOUBLE_EQ((later.high - 19782) + later.low, 1.0 / 172800);
  for (const char* bad : {"2023-02-29", "2024-13-01", "2024-1-1", "2024", "2024-01-01T24:00",
                          "2024-01-01T", "2024-01-01T10:00:00.", "2024-01-01x"}) {
    EXPECT_EQ(parse_date(bad), std::nullopt) << bad;
  }
}

TEST(Dates, AreWrittenAsTheyWereRead) {
  for (const char* text : {"0001-01-01T00:00:01Z", "1969-12-31T23:59:59.999Z", "2024-02-29",
                           "2024-02-29T13:14:15.000001Z", "2024-02-29T13:14:15.000000001Z",
                           "9999-12-31T23:59:59.250000000000000001Z"}) {
    EXPECT_EQ(format_date(parse_date(text).value()), text);
  }
  EXPECT_EQ(format_rounded_date(parse_date("2024-02-29T13:14:15.001").value().high),
            "2024-02-29T13:14:15.001Z");
}

Precise read_precise(const std::string& text) {
  const double high = parse_number(text).value();
  return {high, low_part(text, high)};
}

TEST(LongNumbers, KeepWhatADoubleDrops) {
  EXPECT_EQ(read_precise("9007199254740993"), (Precise{0x1p53, 1}));
  EXPECT_EQ(read_precise("-9007199254740993.5"), (Precise{-0x1p53 - 2, 0.5}));
  EXPECT_EQ(read_precise("1700000000.000000001"), (Precise{1700000000, 1e-9}));
  EXPECT_EQ(read_precise("0.99999999999999999999"), (Precise{1, -1e-20}));
  EXPECT_EQ(read_precise("1.00000000000000000001E+2"), (Precise{100, 1e-18}));
  EXPECT_EQ(low_part("1700000000,000000001", 1700000000), 1e-9);
}

TEST(LongNumbers, AnOrdinaryDecimalStandsForItsDouble) {
  for (const char* text : {"0", "0.1", "-0.00030000000000000004", "1700000000.1234567", "6.022e23",
                           "1.000000000000000056e-01", "0.000000000000000000000000",
                           "0.1000000000000000055511151231257827021181583404541015625"}) {
    EXPECT_EQ(read_precise(text).low, 0) << text;
  }
}

TEST(LongNumbers, AreWrittenAsTheyWereRead) {
  for (const char* text :
       {"9007199254740993", "-1700000000123456789", "1700000000000000256", "1700000000.123456789",
        "1700000000.001953125", "1700000000.12345670", "0.99999999999999999999",
        "1.2345678901234567890123e-30", "0.1", "6.022e+23"}) {
    EXPECT_EQ(format_precise(read_precise(text)), text);
  }
  EXPECT_EQ(format_in_full({-0.1, 0}), "-1.000000000000000055511151231257827e-01");
}

TEST(Names, StayText) {
  EXPECT_EQ(csv_text("=SUM(A1)"), "'=SUM(A1)");
  EXPECT_EQ(csv_text("a,\"b\""), "\"a,\"\"b\"\"\"");
  EXPECT_EQ(csv_text("caf\xE9"), "caf\xE9");
  EXPECT_EQ(json_text("a\"\n\xE9"), "\"a\\\"\\n\xEF\xBF\xBD\"");
  EXPECT_EQ(shell_word("it's $x"), "'it'\\''s $x'");
  EXPECT_EQ(shell_word("data.csv"), "data.csv");
}

TEST(TableWriter, WritesEachFormat) {
  const std::vector<Field> fields{{"name"}, {"value", 3}, {"day", 6, true}, {"ok"}};
  const std::vector<std::vector<Cell>> rows{{"µ, x", 1.23456, 1.0, true},
                                            {"b", -20.0, 0.5, Cell()},
                                            {"c", Limits::infinity(), 2.0, false}};
  EXPECT_EQ(format_table(Format::csv, fields, rows),
            "name,value,day,ok\n"
            "\"µ, x\",1.23456,1970-01-02,true\n"
            "b,-20,1970-01-01T12:00:00Z,\n"
            "c,inf,1970-01-03,false\n");
  EXPECT_EQ(format_table(Format::json, fields, rows), R"([
{"name": "µ, x", "value": 1.23456, "day": "1970-01-02", "ok": true},
{"name": "b", "value": -20, "day": "1970-01-01T12:00:00Z", "ok": null},
{"name": "c", "value": null, "day": "1970-01-03", "ok": false}
]
)");
  EXPECT_EQ(format_table(Format::table, fields, rows),
            "name   value  day                   ok\n"
            "µ, x    1.23  1970-01-02            yes\n"
            "b     -20     1970-01-01T12:00:00Z  -\n"
            "c     inf     1970-01-03            no\n");
  EXPECT_EQ(format_table(Format::json, fields, {}), "[\n]\n");
}

TEST(TableWriter, KeepsManyRowsInOrder) {
  constexpr std::ptrdiff_t rows = 100'000;
  std::string text;
  TableWriter writer([&](std::string_view piece) { text += piece; }, Format::csv, {{"n"}});
  std::string expected = "n\n";
  for (const std::ptrdiff_t first : {std::ptrdiff_t{0}, rows}) {
    writer.write(rows, [&](std::ptrdiff_t row, std::span<Cell> cells) {
      cells[0] = static_cast<double>(first + row);
    });
    for (std::ptrdiff_t row = 0; row < rows; ++row) expected += std::to_string(first + row) + '\n';
  }
  EXPECT_TRUE(text == expected);
}

TEST(Output, ReplacesItsTargetOnlyOnCommit) {
  const Scratch scratch;
  scratch.write("out", "old");
  Output(scratch.path("out")).write("abandoned");
  EXPECT_EQ(scratch.read("out"), "old");
  Output output(scratch.path("out"));
  output.write("new");
  EXPECT_EQ(scratch.read("out"), "old");
  output.commit();
  EXPECT_EQ(scratch.read("out"), "new");
  EXPECT_EQ(scratch.files(), std::vector<std::string>{"out"});
}

TEST(Output, KeepsLinksAndPermissions) {
  namespace fs = std::filesystem;
  const Scratch scratch;
  scratch.write("private", "old");
  fs::permissions(scratch.path("private"), fs::perms::owner_read | fs::perms::owner_write);
  fs::create_symlink("private", scratch.path("link"));
  write_file(scratch.path("link"), "new");
  EXPECT_TRUE(fs::is_symlink(scratch.path("link")));
  EXPECT_EQ(scratch.read("private"), "new");
  EXPECT_EQ(fs::status(scratch.path("private")).permissions(),
            fs::perms::owner_read | fs::perms::owner_write);
}

TEST(Output, ReportsWhatItCannotWrite) {
  const Scratch scratch;
  EXPECT_THROW(write_file("/dev/full", "x"), std::system_error);
  EXPECT_THROW(Output(scratch.path("missing/out")), std::system_error);
  EXPECT_THROW(Output(scratch.path()), std::system_error);
}

}  // namespace
}  // namespace hypercircle
