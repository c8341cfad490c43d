#include "apps/cli/options/output.h"

#include <filesystem>
#include <optional>

#include "apps/table/text.h"

namespace hypercircle {
namespace {

namespace fs = std::filesystem;

std::optional<Format> implied_format(const std::string& path) {
  const std::string extension = fs::path(path).extension();
  if (equal_ignoring_case(extension, ".json")) return Format::json;
  if (equal_ignoring_case(extension, ".csv")) return Format::csv;
  if (equal_ignoring_case(extension, ".txt")) return Format::table;
  return std::nullopt;
}

// Whether writing one would replace the other. Devices, such as /dev/null, may be shared.
bool same_file(const std::string& left, const std::string& right) {
  if (left == "-" || right == "-") return false;
  std::error_code ignored;
  if (fs::exists(left, ignored)) {
    return fs::is_regular_file(left, ignored) && fs::equivalent(left, right, ignored);
  }
  const auto resolve = [&](const std::string& path) {
    return fs::weakly_canonical(fs::absolute(path, ignored), ignored);
  };
  return resolve(left) == resolve(right);
}

}  // namespace

Option output_option() { return {"output,o", "FILE", "write here, in place of standard output"}; }

OptionGroup output_options(const std::vector<Option>& more) {
  OptionGroup group{"Output",
                    {output_option(),
                     {"format", "table|csv|json",
                      "default: by the file's extension, a table on a terminal, or else CSV"}}};
  group.options.insert(group.options.end(), more.begin(), more.end());
  return group;
}

Format format_of(const std::string& path) { return implied_format(path).value_or(Format::csv); }

Outputs::Outputs(const Job& job, std::initializer_list<std::string_view> others) {
  const Arguments& arguments = job.arguments;
  const auto format = arguments.choice("format", {"table", "csv", "json"});
  const std::string results_path = arguments.text("output").value_or("-");
  const std::vector<std::string> inputs = job.input_files();
  std::vector<std::string> taken;
  const auto open = [&](std::string_view option, const std::string& path) {
    if (path.empty()) arguments.reject(option, "needs a file's name");
    for (const std::string& input : inputs) {
      if (same_file(input, path)) arguments.reject(option, "that would replace an input file");
    }
    for (const std::string& other : taken) {
      if (same_file(other, path) || (other == "-" && path == "-")) {
        arguments.reject(option, "another output goes there too");
      }
    }
    taken.push_back(path);
    files_.emplace_back(option, std::make_unique<Output>(path));
  };
  open("output", results_path);
  for (const std::string_view option : others) {
    if (const auto path = arguments.text(option)) open(option, *path);
  }
  format_ = format ? static_cast<Format>(*format)
                   : implied_format(results_path)
                         .value_or(results().is_terminal() ? Format::table : Format::csv);
}

Output* Outputs::file(std::string_view option) {
  for (const auto& [name, output] : files_) {
    if (name == option) return output.get();
  }
  return nullptr;
}

void Outputs::commit() {
  for (const auto& [name, output] : files_) output->close();
  for (const auto& [name, output] : files_) output->commit();
}

}  // namespace hypercircle
