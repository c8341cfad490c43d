// The suite as files, for other programs.
#include <fmt/format.h>

#include "apps/table/output.h"
#include "apps/table/text.h"
#include "apps/table/writer.h"
#include "hypercircle/suite.h"

namespace hypercircle::comparison {
namespace {

// The columns x1, x2, …, and y if there are values.
std::string points_csv(const Matrix& x, const Vector& y = {}) {
  std::vector<Field> fields;
  for (Index input = 1; input <= x.cols(); ++input) fields.push_back({fmt::format("x{}", input)});
  if (y.size() > 0) fields.push_back({"y"});
  std::vector<std::vector<Cell>> rows(x.rows());
  for (Index row = 0; row < x.rows(); ++row) {
    for (Index input = 0; input < x.cols(); ++input) rows[row].emplace_back(x(row, input));
    if (y.size() > 0) rows[row].emplace_back(y[row]);
  }
  return format_table(Format::csv, fields, rows);
}

std::string bound_script(const Problem& problem) {
  const Assumptions& given = problem.model.assumptions();
  return fmt::format(R"sh(#!/bin/sh
# Solves the problem "{}". More options may follow, such as --solver ceres.
here=$(dirname "$0")
exec hypercircle bound "$here/data.csv" --at "$here/queries.csv" \
  --kernel {} --trend {} --noise {} --delta {} --epsilon {} "$@"
)sh",
                     problem.name, shell_word(problem.kernel),
                     name(problem.model.basis().samples().trend), name(given.noise),
                     format_number(given.delta), format_number(given.epsilon));
}

}  // namespace

void export_suite(const SuiteChoice& choice, const std::filesystem::path& folder,
                  const Execution& execution) {
  std::vector<std::vector<Cell>> index;
  for (const Problem& problem : built_in_suite(choice, execution)) {
    const std::filesystem::path own = folder / problem.name;
    const Samples& samples = problem.model.basis().samples();
    const Assumptions& given = problem.model.assumptions();
    std::filesystem::create_directories(own);
    write_file(own / "data.csv", points_csv(samples.x, samples.y));
    write_file(own / "queries.csv", points_csv(problem.queries.rows()));
    write_file(own / "bound.sh", bound_script(problem));
    index.push_back(
        {problem.name, problem.kernel, std::string(name(given.noise)), given.delta, given.epsilon,
         static_cast<double>(samples.x.rows()), static_cast<double>(samples.x.cols()),
         static_cast<double>(problem.queries.size()), std::string(name(samples.trend))});
  }
  const std::vector<Field> fields{{"problem"}, {"kernel"}, {"noise"},   {"delta"}, {"epsilon"},
                                  {"samples"}, {"inputs"}, {"queries"}, {"trend"}};
  write_file(folder / "problems.csv", format_table(Format::csv, fields, index));
}

}  // namespace hypercircle::comparison
