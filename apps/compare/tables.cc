#include <algorithm>
#include <cctype>

#include "apps/compare/report/machine.h"
#include "apps/table/text.h"
#include "apps/table/writer.h"
#include "hypercircle/scores.h"

namespace hypercircle::comparison {
namespace {

constexpr int kExact = 17;

Cell figure(double value) { return std::isnan(value) ? Cell() : Cell(value); }
Cell whole(std::integral auto value) { return static_cast<double>(value); }
Cell counted(int count) { return count > 0 ? whole(count) : Cell(); }
Cell words(std::string_view text) { return text.empty() ? Cell() : Cell(std::string(text)); }

// All columns together are too wide for a terminal, which gets a table for each of these.
enum class Topic : std::uint8_t { both, accuracy, cost };

struct Column {
  Field field;
  Topic topic;
  std::function<Cell(const Score&)> cell;
  bool shown = true;  // on a terminal
};

std::vector<Column> score_columns(const Comparison& all, const std::vector<Score>& scores,
                                  bool readable) {
  using enum Topic;
  // Nearly all must not be shown as all.
  const auto share = [=](double value) {
    return figure(readable && !std::isnan(value) ? round_down(value, 3) : value);
  };
  const auto at = [=](std::size_t gap) {
    return [=](const Score& score) { return share(score.solved_at.at(gap)); };
  };
  const auto of = [](double Score::*member) {
    return [=](const Score& score) { return figure(score.*member); };
  };
  const auto any = [&](auto test) { return std::ranges::any_of(scores, test); };
  const bool several = any([&](const Score& s) { return s.slowest_seconds > s.seconds; });
  return {{{"solver"}, both, [&](const Score& s) { return Cell(all.entrants[s.entrant].label); }},
          {{"intervals"}, accuracy, [](const Score& s) { return whole(s.intervals); }},
          {{"solved", 3}, accuracy, [=](const Score& s) { return share(s.solved); }},
          {{"claimed", 3}, accuracy, [=](const Score& s) { return share(s.claimed); }},
          {{"at_1e-3", 3}, accuracy, at(0)},
          {{"at_1e-6", 3}, accuracy, at(1)},
          {{"at_1e-9", 3}, accuracy, at(2)},
          {{"midpoint_error", 2}, accuracy, of(&Score::midpoint_error)},
          {{"evaluations"}, accuracy, of(&Score::evaluations)},
          {{"seconds", 3}, cost, of(&Score::seconds)},
          {{"setup_seconds", 2}, cost, of(&Score::setup_seconds)},
          {{"failure"},
           accuracy,
           [](const Score& s) { return words(s.failure); },
           any([](const Score& s) { return !s.failure.empty(); })},
          {{"not_run"},
           accuracy,
           [](const Score& s) { return whole(s.not_run); },
           any([](const Score& s) { return s.not_run > 0; })},
          {{"rounds"}, accuracy, of(&Score::rounds)},
          {{"solver_seconds", 2}, cost, of(&Score::solver_seconds)},
          {{"core_seconds", 2}, cost, of(&Score::core_seconds)},
          {{"spread", 2}, cost, of(&Score::spread)},
          {{"slowest_seconds", 3}, cost, of(&Score::slowest_seconds), several},
          {{"slowest_problem"},
           cost,
           [](const Score& s) { return words(s.slowest_problem); },
           several}};
}

// The same in every row, so that JSON stays a list of rows and files from several machines can be
// joined.
void add_circumstances(const Comparison& all, std::vector<Column>& columns) {
  const auto add = [&](std::string name, const Cell& cell) {
    for (char& letter : name)
      letter = static_cast<char>(letter == ' ' ? '_' : std::tolower(letter));
    const Field field{std::move(name)};
    columns.push_back({field, Topic::both, [=](const Score& /*score*/) { return cell; }});
  };
  columns.push_back({{"method"}, Topic::both, [&](const Score& score) {
                       return words(all.entrants[score.entrant].solver.summary);
                     }});
  add("tolerance", all.plan.tolerance);
  add("threads", counted(all.plan.execution.threads));
  for (const auto& [name, value] : machine_facts()) add(name, value);
}

std::string tabulate(Format format, const std::vector<Column>& columns,
                     const std::vector<Score>& scores) {
  std::vector<Field> fields;
  std::vector<std::vector<Cell>> rows(scores.size());
  for (const Column& column : columns) {
    fields.push_back(column.field);
    for (std::size_t i = 0; i < scores.size(); ++i) rows[i].push_back(column.cell(scores[i]));
  }
  return format_table(format, std::move(fields), rows);
}

std::vector<Column> shown_for(Topic topic, std::vector<Column> columns) {
  std::erase_if(columns, [&](const Column& column) {
    return !column.shown || (column.topic != topic && column.topic != Topic::both);
  });
  // A reader wants the parts of the time beside the whole, and long text at the end of a line.
  std::stable_partition(columns.begin(), columns.end(), [](const Column& column) {
    return column.field.name != "setup_seconds" && column.field.name != "failure";
  });
  return columns;
}

}  // namespace

std::string score_table(const Comparison& all, Format format, Grouping grouping) {
  const std::vector<Score> rows = scores(all, grouping);
  std::vector<Column> columns = score_columns(all, rows, format == Format::table);
  if (grouping != Grouping::solver) {
    columns.insert(columns.begin(), {{grouping == Grouping::noise ? "noise" : "problem"},
                                     Topic::both,
                                     [](const Score& score) { return Cell(score.group); }});
  }
  if (format == Format::json) add_circumstances(all, columns);
  if (format != Format::table) return tabulate(format, columns, rows);

  std::string text = tabulate(format, shown_for(Topic::accuracy, columns), rows) + '\n' +
                     tabulate(format, shown_for(Topic::cost, columns), rows);
  if (!std::ranges::all_of(all.entrants, &Entrant::assisted)) {
    text.append("\n").append(kAssistantSentence).append("\n");
  }
  return text;
}

void write_raw_rows(const Comparison& all, Format format, const TableWriter::Sink& sink) {
  TableWriter writer(sink, format,
                     {{"solver"},
                      {"problem"},
                      {"tolerance"},
                      {"query"},
                      {"lower", kExact},
                      {"midpoint", kExact},
                      {"upper", kExact},
                      {"gap", kExact},
                      {"status"},
                      {"claimed"},
                      {"midpoint_error"},
                      {"evaluations"},
                      {"seconds"},
                      {"rounds"},
                      {"noise"},
                      {"samples"}});
  for (const Run& run : all.runs) {
    const Problem& problem = all.problems[run.problem];
    const bool counts = std::ranges::any_of(run.intervals, &Interval::evaluations);
    writer.write(std::ssize(run.intervals), [&](std::ptrdiff_t query, std::span<Cell> cells) {
      const Interval& interval = run.intervals[query];
      std::ranges::copy(
          std::initializer_list<Cell>{
              all.entrants[run.entrant].label, problem.name, run.tolerance, whole(query + 1),
              interval.lower, interval.midpoint, interval.upper, interval.gap,
              words(name(interval.status)), interval.claimed, all.midpoint_error(run, query),
              counts ? whole(interval.evaluations) : Cell(), run.seconds, whole(interval.rounds),
              words(name(problem.noise())), whole(problem.samples())},
          cells.begin());
    });
  }
  writer.finish();
}

void write_trace_rows(const Comparison& all, Format format, const TableWriter::Sink& sink) {
  TableWriter writer(sink, format,
                     {{"solver"},
                      {"problem"},
                      {"noise"},
                      {"samples"},
                      {"query"},
                      {"end"},
                      {"evaluations"},
                      {"seconds"},
                      {"bound", kExact},
                      {"gap"},
                      {"width"}});
  for (const Trace& trace : all.traces) {
    const Problem& problem = all.problems[trace.problem];
    const bool counts = trace.steps.back().evaluations > 0;
    writer.write(std::ssize(trace.steps), [&](std::ptrdiff_t row, std::span<Cell> cells) {
      const Trace::Step& step = trace.steps[row];
      std::ranges::copy(
          std::initializer_list<Cell>{all.entrants[trace.entrant].label, problem.name,
                                      words(name(problem.noise())), whole(problem.samples()),
                                      whole(trace.query + 1),
                                      words(trace.end == End::lower ? "lower" : "upper"),
                                      counts ? whole(step.evaluations) : Cell(), step.seconds,
                                      step.bound, step.gap, step.width},
          cells.begin());
    });
  }
  writer.finish();
}

}  // namespace hypercircle::comparison
