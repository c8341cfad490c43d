// Where results go.
#pragma once

#include <initializer_list>
#include <memory>
#include <string_view>
#include <vector>

#include "apps/cli/frame/command.h"
#include "apps/table/output.h"
#include "apps/table/writer.h"

namespace hypercircle {

[[nodiscard]] Option output_option();
// --output and --format, then a command's own, such as --plot.
[[nodiscard]] OptionGroup output_options(const std::vector<Option>& more = {});

// The format that a file's extension implies, or else CSV.
[[nodiscard]] Format format_of(const std::string& path);

// A job's results and its other files. Make it before the work, so that a bad path fails at once.
// No file is replaced before commit(), and none may be one of the job's inputs.
class Outputs {
 public:
  // `others` are the options that name further files, such as "plot".
  explicit Outputs(const Job& job, std::initializer_list<std::string_view> others = {});

  [[nodiscard]] Output& results() { return *files_.front().second; }
  [[nodiscard]] Format format() const { return format_; }
  // Null if that option was not given.
  [[nodiscard]] Output* file(std::string_view option);
  void commit();

 private:
  std::vector<std::pair<std::string, std::unique_ptr<Output>>> files_;
  Format format_ = Format::csv;
};

}  // namespace hypercircle
