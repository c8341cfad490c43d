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
  std::error_code ignored;
  if (fs::exists(left, ignored)) {
    return fs::is_regular_file(left, ignored) && fs::equivalent(left, right, ignored);
  }
  const fs::path target = real_target(left, ignored);
  return !target.empty() && target == real_target(right, ignored);
}

// A shell may have opened a file as either stream.
std::string read_path(const std::string& path) { return path == "-" ? "/dev/stdin" : path; }
std::string written_path(const std::string& path) { return path == "-" ? "/dev/stdout" : path; }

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
  std::vector<std::string> inputs = job.input_files();
  for (const std::string& plugin : arguments.all("plugin")) inputs.push_back(plugin);
  std::vector<std::string> taken;
  const auto open = [&](std::string_view option, const std::string& path) {
    if (path.empty()) arguments.reject(option, "needs a file's name");
    for (const std::string& input : inputs) {
      if (!same_file(read_path(input), written_path(path))) continue;
      if (path == "-") throw InputError("standard output goes to an input file");
      arguments.reject(option, "that would replace an input file");
    }
    for (const std::string& other : taken) {
      if (same_file(written_path(other), written_path(path)) || (other == "-" && path == "-")) {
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
