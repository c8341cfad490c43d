// A subcommand is one file in commands/, which defines `Command NAME_command()`, and one line in
// commands/commands.def.
#pragma once

#include <chrono>
#include <cmath>
#include <string>
#include <vector>

#include "apps/cli/frame/arguments.h"
#include "apps/table/reader.h"
#include "apps/table/text.h"
#include "hypercircle/execution.h"

namespace hypercircle {

// The option in which the user limits f.
struct DeltaOption {
  std::string name = "delta";
  double delta_per_unit = 1;

  // A value of the option that gives at least this delta, to a few digits.
  [[nodiscard]] double covering(double delta) const {
    if (delta_per_unit == 1 || delta == 0 || !std::isfinite(delta)) return delta;
    return round_up(std::nextafter(delta / delta_per_unit, HUGE_VAL), 5);
  }
};

// One run of a command.
struct Job {
  Arguments arguments;
  Execution execution{};  // from --threads
  bool quiet = false;
  // Where the rows in use came from, so that a RowError can name a line.
  Origin samples{};
  Origin queries{};
  DeltaOption limit{};
  // Lines for standard error, printed after success unless --quiet is given.
  std::vector<std::string> summary{};
  std::chrono::steady_clock::time_point start = std::chrono::steady_clock::now();

  [[nodiscard]] std::vector<std::string> input_files() const {
    std::vector<std::string> files = arguments.operands();
    for (const char* option : {"at", "covariance"}) {
      if (const auto file = arguments.text(option)) files.push_back(*file);
    }
    return files;
  }
  [[nodiscard]] double seconds() const {
    return std::chrono::duration<double>(std::chrono::steady_clock::now() - start).count();
  }
};

struct Command {
  std::string name;
  // "DATA" is required, "[DATA]" is optional, and an empty string allows none.
  std::string operand;
  std::string summary;
  std::vector<std::string> examples;  // each without the program's name
  std::vector<OptionGroup> options;   // --threads, --quiet and --help are added
  // Fails by throwing: InputError exits with 2, Infeasible with 3, and anything else with 1.
  void (*run)(Job&) = nullptr;
  int threads = 0;  // without --threads; 0 is every core that is allowed
};

#define HYPERCIRCLE_COMMAND(name) Command name##_command();
#include "apps/cli/commands/commands.def"
#undef HYPERCIRCLE_COMMAND

}  // namespace hypercircle
