#include "apps/table/reader.h"

#include <gtest/gtest.h>

#include <string>
#include <vector>

#include "hypercircle/errors.h"

namespace hypercircle {
namespace {

using namespace std::string_literals;

struct Table {
  std::vector<std::string> names;
  std::vector<double> values;  // row by row
};

Table read(std::string_view text, char mark = 0) {
  TableReader reader("t.csv", text_source(text), mark);
  std::vector<Index> columns = reader.numeric_columns();
  Table table;
  for (const Index column : columns) table.names.push_back(reader.columns()[column].name);
  const Matrix values = reader.read(columns).values.transpose();
  table.values.assign(values.data(), values.data() + values.size());
  return table;
}

std::string refusal(std::string_view text) {
  try {
    read(text);
  } catch (const InputError& error) {
    return error.what();
  }
  return "accepted";
}

std::string repeat(std::string_view piece, std::size_t times) {
  std::string text;
  for (std::size_t i = 0; i < times; ++i) text += piece;
  return text;
}

TEST(TableReader, FilesAsPeopleSaveThemGiveTheCleanValues) {
  for (const char* text : {
           "x,y\n1.5,-2\n3,4.25\n",
           "x,y\n1.5,-2\n3,4.25",
           "\xEF\xBB\xBFx,y\r\n1.5,-2\r\n3,4.25\r\n",
           "x,y\r1.5,-2\r3,4.25\r",
           "x,y\r\n1.5,-2\r3,4.25\n",
           "x;y\n1,5;-2\n3;4,25\n",
           "x;y\n1.5;-2\n3;4.25\n",
           "sep=;\nx;y\n1,5;-2\n3;4,25\n",
           "x\ty\n1.5\t-2\n3\t4.25\n",
           "x\ty\n1,5\t-2\n3\t4,25\n",
           "x|y\n1.5|-2\n3|4.25\n",
           "  x     y\n  1.5  -2\n  3\t 4.25 \n",
           "\"x\",\"y\"\n\"1.5\",\"-2\"\n\"3\",\"4.25\"\n",
           "x,y\n\"1,5\",-2\n3,\"4,25\"\n",
           " x , y \n 1.5 ,\t-2\n3, \"4.25\" \n",
           "x,y\n+15e-1,-2.\n3.0,425E-2\n",
           "\n\nx,y\n\n1.5,-2\n  \n,\n3,4.25\n,,\n\n",
           "x,y,\n1.5,-2,\n3,4.25,\n",
           "Copper\nx,y\n1.5,-2\n3,4.25\n",
           "Copper,\n,\nx,y\n1.5,-2\n3,4.25\n",
           "Copper, second run\n\nx,y\n1.5,-2\n3,4.25\n",
           "Rows,2\nDate,2024-01-31\nx,y\n1.5,-2\n3,4.25\n",
           "# it's \"open\nx,y\n# 7,8\n1.5,-2\n3,4.25\n# end\n",
           "# x y\n1.5 -2\n3 4.25\n",
           ",x,y\n0,1.5,-2\n1,3,4.25\n",
           "Unnamed: 0,x,y\n0,1.5,-2\n1,3,4.25\n",
           "\"\",\"x\",\"y\"\n\"1\",1.5,-2\n\"2\",3,4.25\n",
           "x,y,note\n1.5,-2,\n3,4.25,a 5\" pipe; bent\n",
           "id,x,y\n\"a, \"\"b\"\"\n# c\",1.5,-2\nS2,3,4.25\n",
       }) {
    SCOPED_TRACE(text);
    const Table table = read(text);
    EXPECT_EQ(table.names, (std::vector<std::string>{"x", "y"}));
    EXPECT_EQ(table.values, (std::vector<double>{1.5, -2, 3, 4.25}));
  }
}

TEST(TableReader, AFileWithoutAHeaderKeepsItsFirstRow) {
  for (const char* text :
       {"0,1\n0.5,4\n", "0;1\n0,5;4\n", "0 1\n.5 4\n", "# one note, two, three\n0,1\n0.5,4"}) {
    const Table table = read(text);
    EXPECT_EQ(table.names, (std::vector<std::string>{"x1", "x2"})) << text;
    EXPECT_EQ(table.values, (std::vector<double>{0, 1, 0.5, 4})) << text;
  }
}

TEST(TableReader, ReadsTheDecimalMarkFromTheFile) {
  EXPECT_EQ(read("x\n1,5\n2\n").values, (std::vector<double>{1.5, 2}));
  EXPECT_EQ(read("x;y\n1,234;2,345\n").values, (std::vector<double>{1.234, 2.345}));
  EXPECT_EQ(read("x;y\n1.234;2\n", '.').values, (std::vector<double>{1.234, 2}));
  EXPECT_EQ(read("x;y\n" + repeat("1;0\n", 1000) + "2;0,5\n").values.back(), 0.5);
}

TEST(TableReader, AColumnOfRareNotesIsText) {
  EXPECT_EQ(read("x,y,note\n" + repeat("1,2,\n", 1000) + "3,4,odd\n").values.back(), 4);
}

TEST(TableReader, ReadsPandasNumberedColumns) {
  const Table table = read(",0,1\n0,1.5,2.5\n1,3.5,4.5\n");
  EXPECT_EQ(table.names, (std::vector<std::string>{"0", "1"}));
  EXPECT_EQ(table.values, (std::vector<double>{1.5, 2.5, 3.5, 4.5}));
}

TEST(TableReader, AnUnnamedColumnOfFractionsIsNoIndex) {
  EXPECT_EQ(read(",y\n0.5,1\n1.5,2\n").values, (std::vector<double>{0.5, 1, 1.5, 2}));
}

TEST(TableReader, ReadsDatesAsDays) {
  EXPECT_EQ(read("t,y\n1970-01-03,1\n1970-01-01 12:00,2\n").values,
            (std::vector<double>{2, 1, 0.5, 2}));
}

TEST(TableReader, RefusalsNameThePlaceAndTheCause) {
  const std::vector<std::pair<std::string, std::string>> cases{
      {"", "t.csv is empty"},
      {"\n# nothing\n", "t.csv is empty"},
      {"x,y\n", "t.csv has a header but no rows"},
      {"x,y\n1,2\n3,abc\n", "t.csv, line 3, column 2 (y): 'abc' is not a number"},
      {"x,y\n1,abc\n3,4\n", "line 2, column 2 (y): 'abc'"},
      {"NA,NA\n3,4\n", "line 1, column 1 (x1): 'NA'"},
      {"1,abc\n3,4\n5,6\n", "line 1, column 2"},
      {"x,y\n1,2\nNaN,4\n", "line 3, column 1 (x): 'NaN' is not a finite number"},
      {"x,y\n1,2\n3,-inf\n", "'-inf' is not a finite number"},
      {"x,y\n1,2\n3,1e999\n", "line 3, column 2 (y): '1e999'"},
      {"x,y\n1,2\n3,\n", "line 3, column 2 (y): the value is missing"},
      {"x,y\n1,2\n#N/A,4\n", "line 3, column 1 (x): '#N/A'"},
      {"a,b,y\n1,2,NA\n3,4,NA\n", "line 2, column 3 (y): 'NA'"},
      {"a,b,y\n1,2,\n3,4,\n", "line 2, column 3 (y): the value is missing"},
      {"a,b,y\n1,2 kg,3\n3,4 kg,5\n", "line 2, column 2 (b): '2 kg'"},
      {"x,y\n1,2\n3\n4,5\n", "line 3: '3' has 1 field, but the header has 2"},
      {"x,y\n1,2\n3,4,5\n", "line 3: '3,4,5' has 3 fields, but the header has 2"},
      {"x,y\n1,2,3\n4,5,6\n", "line 1: 'x,y' has 2 fields"},
      {"1,2\n3\n4,5\n", "line 2: '3' has 1 field, but other rows have 2"},
      {"x,y\nm,kg\n1,2\n", "line 2, column 1 (x): 'm' is not a number. If this line"},
      {"id,x,y\na,1,2\nb,3,4\nTotal,4,6\n", "line 4, column 1 (id): 'Total' marks a row of sums"},
      {"x\ty\n1,200\t2\n", "line 2: '1,200' may have a decimal mark or a thousands separator"},
      {"x;y\n1.200;2\n", "line 2: '1.200' may have a decimal mark or a thousands separator"},
      {"x;y\n1.200;2,5\n", "'1.200' is not a number with a decimal comma"},
      {"x,y\n\"1,200.5\",2\n", "line 2, column 1 (x): '1,200.5'"},
      {"0,1,2\n0.5,0.25,0.75\n", "line 1: '0,1,2' may be a header"},
      {"t,y\n01/02/2024,1\n", "dates as 2024-01-31"},
      {"t,y\n2024-01-31,1\n2023-02-29,2\n",
       "line 3, column 1 (t): '2023-02-29' is not an ISO date"},
      {"x,y,n\n1,2,\"a\nb\"\n3,z,c\n", "line 4, column 2"},
      {"x,y,n\n1,2,a\n3,4,\"b\n5,6,c\n", "line 3: a quote is never closed"},
      {"x,y\n1,2\n3,\x1B[2J\n", "'?[2J'"},
      {"\xFF\xFEx\0,\0y\0"s, "t.csv is UTF-16"},
      {"PK\3\4\24\0\0\0"s, "t.csv is not plain text"},
      {repeat("1", 5'000'000), "line 1: the line is longer than the limit"},
      {"x\n1\n" + repeat("1", kLongestLine + 1) + "\n2\n", "line 3: the line is longer"},
      {repeat("1,", kMostColumns) + "1\n", "more than the limit of 10000 columns"},
  };
  for (const auto& [text, expected] : cases) {
    const std::string message = refusal(text);
    EXPECT_NE(message.find(expected), std::string::npos) << text.substr(0, 80) << "\n" << message;
  }
}

TEST(TableReader, FindsColumnsInAnyLetterCaseUnlessThatIsAmbiguous) {
  const TableReader reader("t.csv", text_source("Temp,t,T,ab,Ab\n1,2,3,4,5\n"));
  EXPECT_EQ(reader.find("TEMP"), 0);
  EXPECT_EQ(reader.find("T"), 2);
  EXPECT_EQ(reader.find("z"), std::nullopt);
  EXPECT_EQ(reader.require("2"), 1);
  EXPECT_THROW(std::ignore = reader.find("AB"), InputError);
}

// Several buffers long, with line ends and quoted line breaks that fall across their edges.
std::string long_table(int rows) {
  std::string text = "n,note,half\r\n";
  for (int i = 0; i < rows; ++i) {
    text += std::to_string(i) + (i % 2 == 0 ? ",a," : ",\"b\r\n\"\"c\",") + std::to_string(i / 2);
    text += i % 2 == 0 ? "\r\n" : ".5\r\n";
  }
  return text;
}

TEST(TableReader, ReadsALongFileInPiecesOfTheSizeAsked) {
  constexpr int rows = 400'000;
  constexpr int piece = 150'001;
  const std::string text = long_table(rows);
  TableReader reader("t.csv", text_source(text));
  for (int first = 0; first < rows; first += piece) {
    const int count = std::min(piece, rows - first);
    const Rows found = reader.read({2, 0}, piece);
    ASSERT_EQ(found.values.rows(), count);
    const Vector expected = Vector::LinSpaced(count, first, first + count - 1);
    EXPECT_TRUE(found.values.col(1) == expected && 2 * found.values.col(0) == expected);
    const int last = first + count - 1;
    EXPECT_EQ(found.origin.locate(count - 1), "t.csv, line " + std::to_string(2 + last + last / 2));
  }
  EXPECT_EQ(reader.read({0}).values.rows(), 0);
  EXPECT_EQ(reader.share_read(), 1.0);
}

TEST(TableReader, ReportsTheFirstOfManyFaults) {
  const std::string message = refusal("x,y\n" + repeat("1,2\n", 50'000) + repeat("1,z\n", 50'000));
  EXPECT_NE(message.find("line 50002,"), std::string::npos) << message;
}

}  // namespace
}  // namespace hypercircle
