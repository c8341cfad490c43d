#include "apps/cli/program.h"

#include <fmt/format.h>
#include <tbb/global_control.h>

#include <algorithm>
#include <csignal>
#include <cstdio>
#include <new>
#include <optional>

#include "apps/cli/frame/command.h"
#include "apps/cli/results/infeasible.h"
#include "apps/table/output.h"
#include "apps/table/text.h"
#include "hypercircle/hypercircle.h"
#include "hypercircle/linear_algebra.h"
#include "hypercircle/parallel.h"

namespace hypercircle {
namespace {

enum Exit : int { success = 0, failure = 1, bad_input = 2, infeasible = 3 };

// An Infeasible, in the terms of the options and files.
class NothingFits : public std::runtime_error {
 public:
  using std::runtime_error::runtime_error;
};

std::vector<Command> commands() {
  return {
#define HYPERCIRCLE_COMMAND(name) name##_command(),
#include "apps/cli/commands/commands.def"
#undef HYPERCIRCLE_COMMAND
  };
}

// Ends as the signal would have, so that a shell sees the true cause.
extern "C" void end_by_signal(int signal) {
  discard_pending_outputs();
  std::signal(signal, SIG_DFL);
  std::raise(signal);
}

void handle_signals() {
  for (const int signal : {SIGINT, SIGTERM, SIGHUP, SIGQUIT}) {
    // One that the caller ignores, as nohup does, stays ignored.
    if (std::signal(signal, end_by_signal) == SIG_IGN) std::signal(signal, SIG_IGN);
  }
  std::signal(SIGPIPE, end_by_signal);
  // A file past the size limit is then a failed write, like a full disk.
  std::signal(SIGXFSZ, SIG_IGN);
}

void tell(const std::string& line) { std::fputs((line + '\n').c_str(), stderr); }

void tell_summary(const Job& job) {
  if (job.quiet) return;
  for (const std::string& line : job.summary) tell(line);
}

std::string overview(const std::vector<Command>& all) {
  std::string text =
      "Guaranteed error bars from noisy samples.\n\n"
      "Usage: hypercircle COMMAND [OPTIONS]\n\nCommands:\n";
  for (const Command& command : all) {
    text += fmt::format("  {:<12}{}\n", command.name, command.summary);
  }
  text += "\nExamples:\n";
  for (const Command& command : all) {
    if (!command.examples.empty()) text += fmt::format("  hypercircle {}\n", command.examples[0]);
  }
  return text +
         "\n'hypercircle COMMAND --help' lists a command's options, and --version shows the "
         "version.\nExit codes: 0 done, 1 failed, 2 bad call or input, 3 no function fits the "
         "assumptions.\n";
}

std::string help(const Command& command) {
  std::string text = fmt::format("Usage: hypercircle {} {}{}[OPTIONS]\n\n{}\n{}\nExamples:\n",
                                 command.name, command.operand, command.operand.empty() ? "" : " ",
                                 command.summary, describe(command.options));
  for (const std::string& example : command.examples) {
    text += fmt::format("  hypercircle {}\n", example);
  }
  return text;
}

void check_operands(const Command& command, const std::vector<std::string>& operands) {
  const std::size_t most = command.operand.empty() ? 0 : 1;
  if (operands.size() > most) {
    throw InputError(fmt::format("unexpected argument {}. See 'hypercircle {} --help'",
                                 excerpt(operands[most]), command.name));
  }
  if (operands.size() < most && !command.operand.starts_with('[')) {
    throw InputError(
        fmt::format("{0} needs {1}. See 'hypercircle {0} --help'", command.name, command.operand));
  }
}

// The limit lasts until the process ends, since TBB would start its threads as it was lifted.
void limit_threads(int asked) {
  static const tbb::global_control* limit = nullptr;
  delete std::exchange(limit, new tbb::global_control(tbb::global_control::max_allowed_parallelism,
                                                      usable_threads(asked)));
}

void run_command(Command command, const std::vector<std::string>& words) {
  const std::string usual_threads =
      command.threads == 0 ? "the cores allowed" : std::to_string(command.threads);
  command.options.push_back(
      {"General",
       {{"threads", "N", fmt::format("use at most N threads (default: {})", usual_threads)},
        {"quiet,q", "", "print no summary or progress bar"},
        {"help,h", "", "show this help"}}});
  Job job{Arguments(command.options, words)};
  if (job.arguments.has("help")) return write_file("-", help(command));
  check_operands(command, job.arguments.operands());
  job.quiet = job.arguments.has("quiet");
  job.execution.threads =
      static_cast<int>(job.arguments.integer("threads", 1, 4096).value_or(command.threads));
  limit_threads(job.execution.threads);
  try {
    command.run(job);
  } catch (const RowError& error) {
    const Origin& origin = error.table == RowError::Table::samples ? job.samples : job.queries;
    if (origin.file().empty()) throw;
    throw InputError(origin.locate(error.row) + ": " + error.cause);
  } catch (const Infeasible& error) {
    // It shows which columns and derived values led there.
    tell_summary(job);
    throw NothingFits(explain(error, job));
  }
  tell_summary(job);
}

void dispatch(const std::vector<std::string>& words) {
  const std::vector<Command> all = commands();
  if (words.empty()) throw InputError("no command was given\n\n" + overview(all));
  const std::string& first = words.front();
  if (first == "--version") return write_file("-", fmt::format("hypercircle {}\n", version()));
  const bool wants_help = first == "--help" || first == "-h" || first == "help";
  if (wants_help && words.size() == 1) return write_file("-", overview(all));
  const std::string& name = wants_help ? words[1] : first;
  std::string names;
  for (const Command& command : all) {
    if (command.name == name) {
      return run_command(command, wants_help ? std::vector<std::string>{"--help"}
                                             : std::vector(words.begin() + 1, words.end()));
    }
    names += (names.empty() ? "" : ", ") + command.name;
  }
  throw InputError(fmt::format("unknown command {}. The commands are {}", excerpt(name), names));
}

int fail(Exit code, std::string_view message) {
  tell(fmt::format("hypercircle: {}", message));
  return code;
}

}  // namespace

int run_program(const std::vector<std::string>& words) {
  handle_signals();
  try {
    dispatch(words);
    return success;
  } catch (const InputError& error) {
    return fail(bad_input, error.what());
  } catch (const NothingFits& error) {
    return fail(infeasible, error.what());
  } catch (const NoAddressSpace& error) {
    return fail(failure, error.what());
  } catch (const std::bad_alloc&) {
    return fail(failure, "out of memory. Try a lower --max-memory, or fewer samples");
  } catch (const std::exception& error) {
    return fail(failure, error.what());
  }
}

}  // namespace hypercircle
