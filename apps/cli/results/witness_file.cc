#include "apps/cli/results/witness_file.h"

#include <algorithm>

#include "apps/cli/options/queries.h"
#include "apps/cli/results/listing.h"

namespace hypercircle {
namespace {

constexpr Index kCoefficientsAtOnce = Index{1} << 20;
constexpr Index kLeadingFields = 4;

std::vector<Field> witness_fields(const std::vector<Column>& inputs) {
  const std::vector<Field> leading{{"query", 17}, {"end"}, {"term"}, {"coefficient", 17}};
  std::vector<Field> fields = join_fields(exact_fields(inputs), leading);
  std::rotate(fields.begin(), fields.end() - kLeadingFields, fields.end());
  return fields;
}

// Valid while `queries` lives.
Queries slice(const Queries& queries, Index first, Index count) {
  if (count == queries.size()) return queries;
  const MatrixView& rows = queries.rows();
  const Queries some =
      Queries::view(MatrixView(rows.data() + first * rows.innerStride(), count, rows.cols(),
                               AnyStride(rows.outerStride(), rows.innerStride())));
  const auto input = queries.derivative_input();
  return input ? some.derivative(*input) : some;
}

}  // namespace

WitnessFile::WitnessFile(Output& output, Format format, const std::vector<Column>& inputs)
    : writer_([&output](std::string_view text) { output.write(text); }, format,
              witness_fields(inputs)) {}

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
    cells[3] =
        of_sample ? witness.samples[term] : witness.query * (weights ? (*weights)[point] : 1);
    for (Index j = 0; j < samples.x.cols(); ++j) {
      cells[kLeadingFields + j] = of_sample ? samples.x(term, j) : queries.rows()(point, j);
    }
  });
  written_ += std::ssize(found);
}

}  // namespace hypercircle
