// The samples: DATA, --x, --y, --sigma, --covariance, --log, --trend, --offset, --decimal
// and --hash-rows.
#pragma once

#include <optional>
#include <string_view>
#include <vector>

#include "apps/cli/frame/command.h"
#include "hypercircle/basis.h"

namespace hypercircle {

struct Data {
  Samples samples;
  std::vector<Column> inputs;
  Column response;
  std::optional<Column> sigma;
  Header header = Header::none;

  // The position of the input that an option names.
  [[nodiscard]] Index input(const Arguments& arguments, std::string_view option,
                            std::string_view name) const;
};

[[nodiscard]] OptionGroup data_options();
// Reads the file that is the job's operand.
[[nodiscard]] Data read_data(Job& job);

// Opens any of the job's tables, as --decimal and --hash-rows say.
[[nodiscard]] TableReader open_table(const Job& job, const std::string& path);
// Adds to the summary how many of its rows start with # and were skipped, if any.
void report_skipped_rows(Job& job, const TableReader& table);

}  // namespace hypercircle
