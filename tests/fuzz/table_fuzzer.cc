// Any bytes give finite values or an InputError, and values written out read back exactly.
#include <cstdint>
#include <cstdlib>

#include "apps/table/reader.h"
#include "apps/table/writer.h"
#include "hypercircle/errors.h"

namespace hypercircle {
namespace {

void check_round_trip(const Matrix& values) {
  std::vector<Field> fields(values.cols(), {"column"});
  std::vector<std::vector<Cell>> rows;
  for (const auto& row : values.rowwise()) rows.emplace_back(row.begin(), row.end());
  const std::string text = format_table(Format::csv, fields, rows);
  TableReader again("written", text_source(text));
  const Matrix read = again.read(again.numeric_columns()).values;
  if (read.rows() != values.rows() || read.cols() != values.cols() || read != values) std::abort();
}

void check(std::string_view bytes) {
  Matrix values;
  try {
    TableReader reader("fuzzed", text_source(bytes));
    values = reader.read(reader.numeric_columns()).values;
  } catch (const InputError&) {
    return;
  }
  if (values.rows() == 0 || !values.allFinite()) std::abort();
  if (values.cols() > 0) check_round_trip(values);
}

}  // namespace
}  // namespace hypercircle

extern "C" int LLVMFuzzerTestOneInput(const std::uint8_t* data, std::size_t size) {
  hypercircle::check({reinterpret_cast<const char*>(data), size});
  return 0;
}
