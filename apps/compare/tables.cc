#include <algorithm>

#include "apps/table/text.h"
#include "apps/table/writer.h"
#include "hypercircle/scores.h"

namespace hypercircle::comparison {
namespace {

Cell figure(double value) { return std::isnan(value) ? Cell() : Cell(value); }

}  // namespace

std::string score_table(const Comparison& all, Format format, Grouping grouping) {
  std::vector<Field> fields{{"solver"},     {"intervals"},         {"solved", 3},
                            {"claimed", 3}, {"at_1e-3", 3},        {"at_1e-6", 3},
                            {"at_1e-9", 3}, {"midpoint_error", 2}, {"evaluations"},
                            {"seconds", 3}, {"setup_seconds", 2},  {"failure"}};
  const bool readable = format == Format::table;
  // Nearly all must not be shown as all.
  const auto share = [&](double value) { return readable ? round_down(value, 3) : value; };
  const bool failures =
      std::ranges::any_of(all.failures, [](const std::string& text) { return !text.empty(); });
  if (readable && !failures) fields.pop_back();
  if (grouping != Grouping::solver) {
    fields.insert(fields.begin(), {grouping == Grouping::noise ? "noise" : "problem"});
  }

  std::vector<std::vector<Cell>> rows;
  for (const Score& score : scores(all, grouping)) {
    const std::string& failure = all.failures[score.entrant];
    std::vector<Cell> row{all.entrants[score.entrant].label,
                          static_cast<double>(score.intervals),
                          share(score.solved),
                          share(score.claimed),
                          share(score.solved_at[0]),
                          share(score.solved_at[1]),
                          share(score.solved_at[2]),
                          figure(score.midpoint_error),
                          figure(score.evaluations),
                          figure(score.seconds),
                          figure(score.setup_seconds),
                          failure.empty() ? Cell() : Cell(failure)};
    if (grouping != Grouping::solver) row.insert(row.begin(), score.group);
    row.resize(fields.size());
    rows.push_back(std::move(row));
  }
  return format_table(format, std::move(fields), rows);
}

void write_raw_rows(const Comparison& all, Format format, const TableWriter::Sink& sink) {
  constexpr int kExact = 17;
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
                      {"seconds"}});
  for (const Run& run : all.runs) {
    writer.write(std::ssize(run.intervals), [&](std::ptrdiff_t query, std::span<Cell> cells) {
      const Interval& interval = run.intervals[query];
      std::ranges::copy(
          std::initializer_list<Cell>{
              all.entrants[run.entrant].label, all.problems[run.problem].name, run.tolerance,
              static_cast<double>(query + 1), interval.lower, interval.midpoint, interval.upper,
              interval.gap, std::string(name(interval.status)), interval.claimed,
              all.midpoint_error(run, query), static_cast<double>(interval.evaluations),
              figure(run.seconds)},
          cells.begin());
    });
  }
  writer.finish();
}

}  // namespace hypercircle::comparison
