#include <fmt/format.h>

#include <algorithm>

#include "apps/compare/report/figures.h"
#include "apps/compare/report/machine.h"
#include "apps/plot/marks.h"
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
h3 { margin: 1.8rem 0 0; }
p { color: #4b5563; max-width: 56rem; margin: .4rem 0; overflow-wrap: anywhere; }
figure, .table { margin: .5rem 0; overflow-x: auto; }
figure > svg { width: 100%; min-width: 760px; height: auto; }
table { border-collapse: collapse; font-size: 14px; font-variant-numeric: tabular-nums; }
th, td { padding: .3rem .75rem; text-align: left; border-bottom: 1px solid #e7eaef; }
th { color: #5b6472; font-weight: 600; vertical-align: bottom; }
.figures table { width: 100%; white-space: nowrap; }
.figures :is(th, td):not(:first-child) { text-align: right; }
.legend span { margin-right: 1.2rem; white-space: nowrap; color: #1f2937; }
i { display: inline-block; width: .75em; height: .75em; border-radius: 50%; margin-right: .4em; }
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
  return fmt::format(R"(<span><i style="background:{}"></i>{}</span>)",
                     plot::series_colour(entrant), escape(all.entrants[entrant].label));
}

// Rounded down, so that only all is 100%.
std::string percent(double share) { return fmt::format("{:g}%", std::floor(1000 * share) / 10); }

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

std::string score_table(const Comparison& all, const std::vector<Score>& scores) {
  Row header{"solver", "solved", "claimed"};
  for (const double gap : kGaps) header.push_back("solved<br>at " + tolerance_text(gap));
  header.insert(header.end(),
                {"midpoint<br>error", "evaluations", "time per<br>interval", "set-up"});
  std::vector<Row> rows;
  for (const Score& score : scores) {
    Row& row = rows.emplace_back(
        Row{badge(all, score.entrant), solved(score.solved), percent(score.claimed)});
    for (const double share : score.solved_at) row.push_back(solved(share));
    row.insert(row.end(), {number(score.midpoint_error, 2), number(score.evaluations, 7),
                           duration(score.seconds), duration(score.setup_seconds)});
  }
  return table(header, rows, true);
}

std::vector<Score> scores_of(const Comparison& all, Grouping grouping, std::string_view group) {
  std::vector<Score> chosen = scores(all, grouping);
  std::erase_if(chosen, [&](const Score& score) { return score.group != group; });
  return chosen;
}

std::string noise_section(const Comparison& all, Noise noise) {
  const std::vector<Score> chosen = scores_of(all, Grouping::noise, noise_name(noise));
  if (chosen.empty()) return {};
  std::string legend;
  for (const Score& score : chosen) legend += badge(all, score.entrant) + " ";
  const auto part = [&](std::string_view title, std::string_view text, const std::string& svg) {
    return fmt::format("<h3>{}</h3>\n<p>{}</p>\n<p class=\"legend\">{}</p>\n<figure>{}</figure>\n",
                       title, text, legend, svg);
  };
  return fmt::format("<h2>{} noise: {} intervals</h2>\n", noise_name(noise), chosen[0].intervals) +
         score_table(all, chosen) +
         part("Performance profiles",
              "After Dolan and Moré: the share of intervals, each solved alone, that a solver "
              "certifies within a multiple of the fastest solver's time. Up and to the left is "
              "better.",
              profile_figure(all, noise)) +
         part("Accuracy against time",
              "One point for each gap that was asked for. Down and to the left is better.",
              accuracy_figure(all, noise)) +
         part("Midpoints",
              "The best interval is the one with the smallest certified gap. At each query, the "
              "solvers' dots stand side by side.",
              midpoint_figure(all, noise));
}

std::string failures_section(const Comparison& all) {
  std::string html;
  for (std::size_t entrant = 0; entrant < all.entrants.size(); ++entrant) {
    if (all.failures[entrant].empty()) continue;
    html += fmt::format("<p class=\"short\">{}: {}</p>\n", badge(all, entrant),
                        escape(all.failures[entrant]));
  }
  return html.empty() ? html : "<h2>Failures</h2>\n" + html;
}

std::string problems_section(const Comparison& all) {
  std::vector<Row> rows;
  std::string details;
  for (const Problem& problem : all.problems) {
    const Assumptions& given = problem.model.assumptions();
    rows.push_back({escape(problem.name), escape(problem.kernel),
                    std::string(noise_name(given.noise)),
                    std::to_string(problem.model.basis().samples().y.size()),
                    std::to_string(problem.queries.size()), number(given.delta, 4),
                    number(given.epsilon, 4), duration(problem.setup_seconds)});
    details += fmt::format("<details><summary>Solvers on {}</summary>\n{}</details>\n",
                           escape(problem.name),
                           score_table(all, scores_of(all, Grouping::problem, problem.name)));
  }
  return "<h2>Problems</h2>\n" +
         table({"problem", "kernel", "noise", "samples", "queries", "δ", "ε", "set-up"}, rows,
               false) +
         (all.problems.size() > 1 ? details : "");
}

std::string machine_section(const Comparison& all) {
  std::vector<Row> facts;
  for (const auto& [name, value] : machine_facts()) facts.push_back({name, escape(value)});
  const int threads = all.plan.execution.threads;
  facts.push_back({"Threads", threads == 0 ? "every core" : std::to_string(threads)});
  facts.push_back({"Coordinates", all.plan.coordinates == Coordinates::sample
                                      ? "sample"
                                      : "spectral for l2 noise, sample for linf"});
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

}  // namespace

std::string html_report(const Comparison& all) {
  return std::string(kHead) +
         fmt::format(
             "<p>An interval is <b>solved</b> when hypercircle's core certifies that both ends are "
             "within {} of its width from the true ones, and <b>claimed</b> when the solver says "
             "that it converged. Every interval is valid, solved or not. The <b>midpoint error</b> "
             "is the largest distance from the best certified midpoint, as a share of the width. "
             "Evaluations and times are medians after a warm-up, and set-up is counted "
             "apart.</p>\n",
             number(all.plan.tolerance, 6)) +
         failures_section(all) + noise_section(all, Noise::l2) + noise_section(all, Noise::linf) +
         problems_section(all) + machine_section(all) + "</body>\n</html>\n";
}

}  // namespace hypercircle::comparison
