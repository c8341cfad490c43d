// The samples: DATA, --x, --y, --sigma, --covariance, --log, --offset and --decimal.
#pragma once

#include <string_view>
#include <vector>

#include "apps/cli/frame/command.h"
#include "hypercircle/basis.h"

namespace hypercircle {

struct Data {
  Samples samples;
  std::vector<Column> inputs;
  Column response;
  Header header = Header::none;
  std::size_t file_width = 0;  // the number of columns in the file

  // The position of the input that an option names.
  [[nodiscard]] Index input(const Arguments& arguments, std::string_view option,
                            std::string_view name) const;
};

[[nodiscard]] OptionGroup data_options();
// Reads the file that is the job's operand.
[[nodiscard]] Data read_data(Job& job);

// Opens any of the job's tables, as --decimal says.
[[nodiscard]] TableReader open_table(const Job& job, const std::string& path);

}  // namespace hypercircle
