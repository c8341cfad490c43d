#include "apps/cli/results/witness_file.h"

#include <algorithm>

#include "apps/cli/options/points.h"
#include "apps/cli/results/listing.h"

namespace hypercircle {
namespace {

constexpr Index kCoefficientsAtOnce = Index{1} << 20;
constexpr Index kLeadingFields = 4;

std::vector<Field> witness_fields(std::vector<Field> inputs, const Samples& samples) {
  // Under a smooth kernel the coefficients are huge and cancel, so a double's digits are too few.
  const std::vector<Field> leading{
      {"query", 17}, {"end"}, {"term"}, {.name = "coefficient", .in_full = true}};
  widen_date_forms(inputs, samples.x, samples.x_low);
  std::vector<Field> fields = join_fields(std::move(inputs), leading);
  std::rotate(fields.begin(), fields.end() - kLeadingFields, fields.end());
  return fields;
}

Queries slice(const Queries& queries, Index first, Index count) {
  if (count == queries.size()) return queries;
  const Matrix& low = low_parts(queries);
  const Queries some =
      to_queries({queries.rows().middleRows(first, count),
                  low.size() > 0 ? Matrix(low.middleRows(first, count)) : Matrix()});
  const auto input = queries.derivative_input();
  return input ? some.derivative(*input) : some;
}

}  // namespace

WitnessFile::WitnessFile(Output& output, Format format, std::vector<Field> inputs,
                         const Samples& samples)
    : writer_([&output](std::string_view text) { output.write(text); }, format,
              witness_fields(std::move(inputs), samples)) {}

void WitnessFile::add(const Model& model, const Queries& queries, const Settings& settings) {
  const Samples& samples = model.basis().samples();
  const Index step = 1 + kCoefficientsAtOnce / samples.y.size();
  for (Index first = 0; first < queries.size(); first += step) {
    const Queries some = slice(queries, first, std::min(step, queries.size() - first));
    write(samples, some, witnesses(model, some, settings));
  }
}

void WitnessFile::write(const Samples& samples, const Queries& queries,
                        const std::vector<Witnesses>& found) {
  const auto& weights = queries.weights();
  const Index sample_terms = samples.y.size();
  const Index terms = sample_terms + (weights ? weights->size() : 1);
  const char* query_term = queries.derivative_input() ? "derivative" : "query";
  writer_.write(2 * terms * std::ssize(found), [&](Index row, std::span<Cell> cells) {
    const Index query = row / (2 * terms);
    const bool upper = row / terms % 2 == 1;
    const Index term = row % terms;
    const Witness& witness = upper ? found[query].upper : found[query].lower;
    const bool of_sample = term < sample_terms;
    const Index point = weights ? term - sample_terms : query;
    cells[0] = static_cast<double>(written_ + query + 1);
    cells[1].emplace<std::string>(upper ? "upper" : "lower");
    cells[2].emplace<std::string>(of_sample ? "sample" : query_term);
    cells[3] = of_sample ? Precise{witness.samples[term], 0} + witness.samples_low[term]
                         : (Precise{witness.query, 0} + witness.query_low) *
                               (weights ? (*weights)[point] : 1);
    for (Index j = 0; j < samples.x.cols(); ++j) {
      if (of_sample) {
        set_input(cells[kLeadingFields + j], samples.x, samples.x_low, term, j);
      } else {
        set_input(cells[kLeadingFields + j], queries.rows(), low_parts(queries), point, j);
      }
    }
  });
  written_ += std::ssize(found);
}

}  // namespace hypercircle
