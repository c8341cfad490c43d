#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>
#include <map>
#include <tuple>

#include "apps/compare/report/figures.h"
#include "apps/compare/report/machine.h"
#include "apps/compare/report/series.h"
#include "apps/plot/text.h"
#include "hypercircle/scores.h"

namespace hypercircle::comparison {
namespace {

using plot::escape;
using Row = std::vector<std::string>;  // of HTML

constexpr std::string_view kHead = R"(<!DOCTYPE html>
<html lang="en">
<head>
<meta charset="utf-8">
<meta name="viewport" content="width=device-width, initial-scale=1">
<meta http-equiv="Content-Security-Policy" content="default-src 'none'; style-src 'unsafe-inline'">
<title>hypercircle: solvers compared</title>
<style>
body { font: 15px/1.5 Helvetica, Arial, sans-serif; color: #1f2937; background: #fff;
       max-width: 1080px; margin: 2rem auto; padding: 0 1rem; }
h2 { margin-top: 2.5rem; border-bottom: 2px solid #e7eaef; }
p { color: #4b5563; max-width: 56rem; margin: .4rem 0; overflow-wrap: anywhere; }
figure, .table { margin: .5rem 0; overflow-x: auto; }
figure { margin: 1.6rem 0 .8rem; }
figcaption { color: #4b5563; font-size: 14px; }
figure > svg { width: 100%; min-width: 760px; height: auto; }
table { border-collapse: collapse; font-size: 14px; font-variant-numeric: tabular-nums; }
th, td { padding: .3rem .75rem; text-align: left; border-bottom: 1px solid #e7eaef; }
th { color: #5b6472; font-weight: 600; vertical-align: bottom; }
.figures table { width: 100%; white-space: nowrap; }
.figures :is(th, td):not(:first-child) { text-align: right; }
.solver { white-space: nowrap; }
.solver svg { margin-right: .5em; overflow: visible; }
dt { font-weight: 600; }
dd { margin: 0; color: #4b5563; }
dl { display: grid; grid-template-columns: max-content 1fr; gap: .15rem 1rem; font-size: 14px; }
small { color: #5b6472; }
.short { color: #b42318; }
summary { cursor: pointer; }
</style>
</head>
<body>
<h1>Solvers compared</h1>
)";

std::string table(const Row& header, const std::vector<Row>& rows, bool figures) {
  std::string html = fmt::format("<div class=\"table{}\"><table>\n", figures ? " figures" : "");
  const auto add = [&](const Row& row, std::string_view tag) {
    html += "<tr>";
    for (const std::string& cell : row) html += fmt::format("<{0}>{1}</{0}>", tag, cell);
    html += "</tr>\n";
  };
  if (!header.empty()) add(header, "th");
  for (const Row& row : rows) add(row, "td");
  return html + "</table></div>\n";
}

std::string badge(const Comparison& all, std::size_t entrant) {
  constexpr double kWidth = 46;
  const plot::Mark line{plot::Mark::Kind::line, entrant_styles(all)[entrant], {}};
  return fmt::format(
      R"(<span class="solver"><svg width="{}" height="12" stroke-linecap="round" aria-hidden="true">{}</svg>{}</span>)",
      kWidth, line.swatch(kWidth), escape(all.entrants[entrant].label));
}

// Rounded down, so that only all is 100%.
std::string percent(double share) {
  return std::isnan(share) ? "not run" : fmt::format("{:g}%", std::floor(1000 * share) / 10);
}

std::string solved(double share) {
  return share < 1 ? fmt::format(R"(<span class="short">{}</span>)", percent(share))
                   : percent(share);
}

std::string number(double value, int digits) {
  return std::isnan(value) ? "–" : plot::typeset(fmt::format("{:.{}g}", value, digits));
}

std::string duration(double seconds) {
  if (std::isnan(seconds)) return "–";
  if (seconds < 0.9995e-3) return number(1e6 * seconds, 3) + " µs";
  return seconds < 0.9995 ? number(1e3 * seconds, 3) + " ms" : number(seconds, 3) + " s";
}

std::string accuracy_table(const Comparison& all, const std::vector<Score>& scores) {
  Row header{"solver", "intervals", "solved", "claimed"};
  for (const double gap : kGaps) header.push_back("solved<br>at " + tolerance_text(gap));
  header.insert(header.end(), {"midpoint<br>error", "evaluations", "rounds"});
  const bool partial = std::ranges::any_of(scores, &Score::not_run);
  if (partial) header.emplace_back("not run,<br>over all gaps");
  std::vector<Row> rows;
  for (const Score& score : scores) {
    Row& row = rows.emplace_back(Row{badge(all, score.entrant), std::to_string(score.intervals),
                                     solved(score.solved), percent(score.claimed)});
    for (const double share : score.solved_at) row.push_back(solved(share));
    row.insert(row.end(), {number(score.midpoint_error, 2), number(score.evaluations, 7),
                           number(score.rounds, 7)});
    if (partial) row.push_back(std::to_string(score.not_run));
  }
  return table(header, rows, true);
}

std::string time_table(const Comparison& all, const std::vector<Score>& scores,
                       bool several_problems) {
  Row header{"solver",           "time per<br>interval", "spread",
             "in the<br>solver", "in the<br>core",       "set-up"};
  if (several_problems)
    header.insert(header.end(), {"slowest<br>problem", "its time per<br>interval"});
  std::vector<Row> rows;
  for (const Score& score : scores) {
    Row& row = rows.emplace_back(
        Row{badge(all, score.entrant), duration(score.seconds),
            std::isnan(score.spread) ? "–" : fmt::format("{:.1f}%", 100 * score.spread),
            duration(score.solver_seconds), duration(score.core_seconds),
            duration(score.setup_seconds)});
    if (several_problems)
      row.insert(row.end(), {escape(score.slowest_problem), duration(score.slowest_seconds)});
  }
  return table(header, rows, true);
}

std::vector<Score> scores_of(const Comparison& all, Grouping grouping, std::string_view group) {
  std::vector<Score> chosen = scores(all, grouping);
  std::erase_if(chosen, [&](const Score& score) { return score.group != group; });
  return chosen;
}

std::string figure(std::string_view caption, const std::string& svg) {
  return svg.empty()
             ? ""
             : fmt::format("<figure>{}<figcaption>{}</figcaption></figure>\n", svg, caption);
}

// The first problem's, and the others' folded away.
std::string convergence_figures(const Comparison& all, Noise noise) {
  std::string html;
  for (std::size_t problem = 0; problem < all.problems.size(); ++problem) {
    if (all.problems[problem].noise() != noise) continue;
    const std::string svg = convergence_figure(all, problem);
    if (svg.empty()) continue;
    html +=
        html.empty()
            ? figure(
                  "The gap of one end, with its query solved alone: the median over the ends that "
                  "were traced. A solver that counts no evaluations as it goes is on the right "
                  "only.",
                  svg)
            : fmt::format(
                  "<details><summary>Convergence on {}</summary><figure>{}</figure></details>\n",
                  escape(all.problems[problem].name), svg);
  }
  return html;
}

std::string noise_section(const Comparison& all, Noise noise) {
  const std::vector<Score> chosen = scores_of(all, Grouping::noise, name(noise));
  if (chosen.empty()) return {};
  const auto problems = std::ranges::count(all.problems, noise, &Problem::noise);
  return fmt::format("<h2>{} noise: {} problem{}</h2>\n", name(noise), problems,
                     problems == 1 ? "" : "s") +
         accuracy_table(all, chosen) + time_table(all, chosen, problems > 1) +
         figure(
             "After Dolan and Moré: the share of its intervals that a solver certifies within a "
             "multiple of the fastest solver's time. Up and to the left is better.",
             profile_figure(all, noise)) +
         figure(
             "One point for each gap that was asked for, from the runs that finished. Down and to "
             "the left is better.",
             accuracy_figure(all, noise)) +
         figure(
             "On the left is the problem where the midpoints differ most. The best interval is the "
             "one with the smallest certified gap. At each query, the "
             "solvers' midpoints stand side by side.",
             midpoint_figure(all, noise)) +
         figure(
             "The time of each run that finished, solved or not. Where a problem comes in several "
             "sizes, lines join them, and bars go from the fastest pass to the slowest.",
             scaling_figure(all, noise)) +
         convergence_figures(all, noise);
}

// Problems with their gaps, as in "rough (1e−6, 1e−9), spline".
std::string places(const Comparison& all, const std::vector<const Run*>& runs) {
  std::map<std::size_t, Row> gaps;
  for (const Run* run : runs) gaps[run->problem].push_back(tolerance_text(run->tolerance));
  const std::size_t every_gap =
      kGaps.size() + (std::ranges::count(kGaps, all.plan.tolerance) == 0 ? 1 : 0);
  Row named;
  for (const auto& [problem, some] : gaps) {
    named.push_back(escape(all.problems[problem].name));
    if (some.size() < every_gap)
      named.back() += fmt::format(" <small>({})</small>", fmt::join(some, ", "));
  }
  return fmt::format("{}", fmt::join(named, ", "));
}

std::string unfinished_section(const Comparison& all) {
  // What was not run comes after its cause.
  std::map<std::tuple<std::size_t, bool, std::string>, std::vector<const Run*>> groups;
  for (const Run& run : all.runs) {
    if (run.outcome == Outcome::finished) continue;
    groups[{run.entrant, run.outcome == Outcome::not_run, run.failure}].push_back(&run);
  }
  if (groups.empty()) return {};
  std::vector<Row> rows;
  for (const auto& [key, runs] : groups) {
    const Run& run = *runs.front();
    const std::string outcome =
        run.outcome == Outcome::not_run
            ? "not&nbsp;run"
            : fmt::format(R"(<span class="short">{}</span>)",
                          run.outcome == Outcome::failed ? "failed" : "timeout");
    rows.push_back({badge(all, run.entrant), outcome, places(all, runs), escape(run.failure)});
  }
  return "<h2>Runs that did not finish</h2>\n<p>A run that failed or timed out counts as unsolved. "
         "One that was not run is left out of every figure.</p>\n" +
         table({"solver", "outcome", "problems and gaps", "message"}, rows, false);
}

std::string space_text(const Problem& problem) {
  const Trend trend = problem.model.basis().samples().trend;
  if (trend == Trend::none) return problem.kernel;
  return fmt::format("{}, {} trend", problem.kernel, name(trend));
}

std::string noise_text(const Assumptions& given) {
  if (given.noise != Noise::normal) return std::string(name(given.noise));
  return fmt::format("normal, {:.12g}%, {}", 100 * given.confidence, name(given.scope));
}

std::string problems_section(const Comparison& all) {
  std::vector<Row> rows;
  std::string details;
  for (const Problem& problem : all.problems) {
    const Assumptions& given = problem.model.assumptions();
    const std::vector<Score> own = scores_of(all, Grouping::problem, problem.name);
    rows.push_back({std::to_string(rows.size() + 1), escape(problem.name),
                    escape(space_text(problem)), noise_text(given),
                    std::to_string(problem.samples()), std::to_string(problem.queries.size()),
                    number(given.delta, 4), number(given.epsilon, 4),
                    duration(problem.setup_seconds)});
    details +=
        fmt::format("<details><summary>Solvers on {}</summary>\n{}</details>\n",
                    escape(problem.name), accuracy_table(all, own) + time_table(all, own, false));
  }
  return "<h2>Problems</h2>\n" +
         table({"", "problem", "kernel", "noise", "samples", "queries", "δ", "ε", "set-up"}, rows,
               false) +
         (all.problems.size() > 1 ? details : "");
}

std::string machine_section(const Comparison& all) {
  std::vector<Row> facts;
  for (const auto& [name, value] : machine_facts()) facts.push_back({name, escape(value)});
  const int threads = all.plan.execution.threads;
  facts.push_back({"Threads", threads == 0 ? "every core" : std::to_string(threads)});
  facts.push_back({"Timed passes", all.plan.repeats ? std::to_string(*all.plan.repeats)
                                                    : "several if they are quick, or else one"});
  facts.push_back(
      {"Assisted coordinates", all.plan.coordinates == Coordinates::sample
                                   ? "sample"
                                   : "spectral for l2 and normal noise, sample for linf"});
  std::vector<Row> solvers;
  for (std::size_t index = 0; index < all.entrants.size(); ++index) {
    const Entrant& entrant = all.entrants[index];
    std::string options;
    for (const OptionInfo& option : entrant.solver.options) {
      const auto given = entrant.options.find(option.name);
      options += fmt::format("{}={} ", option.name,
                             given == entrant.options.end() ? option.fallback : given->second);
    }
    // A report gets passed on, so it does not show the user's folders.
    const std::string& origin = entrant.solver.origin;
    solvers.push_back({badge(all, index), escape(entrant.solver.summary), escape(options),
                       escape(origin.substr(origin.rfind('/') + 1))});
  }
  return "<h2>Machine and versions</h2>\n" + table({}, facts, false) +
         table({"solver", "method", "options", "origin"}, solvers, false);
}

std::string introduction(const Comparison& all) {
  const std::string html = fmt::format(
      R"(<p>Every interval keeps its guarantee, solved or not. The core's certificates judge each solver.</p>
<dl>
<dt>solved</dt><dd>The core certifies that each end is within {} of the width, plus a floor of 1e−13·δ·√K(q,q), from the true one. Under normal noise with the scope each or all, that is the half-width from the least.</dd>
<dt>claimed</dt><dd>The solver itself says that it converged at both ends. One that the assistant stops first makes no claim.</dd>
<dt>midpoint error</dt><dd>The largest distance from the best certified midpoint, as a share of the width.</dd>
<dt>evaluations, rounds</dt><dd>The solver's own evaluations, and the calls of the solver, for the median interval.</dd>
<dt>time</dt><dd>Per interval, on the median problem. The solver's part includes the evaluations that it asks for. Set-up is counted apart.</dd>
<dt>spread</dt><dd>The slowest timed pass less the fastest, as a share of the median pass.</dd>
)",
      tolerance_text(all.plan.tolerance));
  return html + fmt::format("<dt>assistant</dt><dd>{}</dd>\n</dl>\n", kAssistantSentence);
}

}  // namespace

std::string html_report(const Comparison& all) {
  std::string html = std::string(kHead) + introduction(all) + unfinished_section(all);
  for (const Noise noise : kNoises) html += noise_section(all, noise);
  return html + problems_section(all) + machine_section(all) + "</body>\n</html>\n";
}

}  // namespace hypercircle::comparison
