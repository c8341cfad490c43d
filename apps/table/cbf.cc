#include "apps/table/cbf.h"

#include <fmt/format.h>

#include <string>

#include "apps/table/text.h"

namespace hypercircle {

void write_cbf(const TableWriter::Sink& sink, const ConeProgram& program, End end,
               bool half_width) {
  const bool negated = end == End::lower;
  std::string text;
  const auto add = [&](const std::string& piece) {
    text += piece;
    if (text.size() < std::size_t{1} << 16) return;
    sink(text);
    text.clear();
  };
  const auto add_nonzeros = [&](std::string_view keyword, const Vector& values) {
    const Index count = (values.array() != 0).count();
    if (count > 0) add(fmt::format("\n{}\n{}\n", keyword, count));
    for (Index i = 0; i < values.size(); ++i) {
      if (values[i] != 0) add(fmt::format("{} {}\n", i, format_number(values[i])));
    }
  };

  add(
      fmt::format("# The optimum is the {0} of an "
                  "interval.\n\nVER\n1\n\nOBJSENSE\n{1}\n\nVAR\n{2} 1\nF {2}\n",
                  half_width ? "half-width"
                  : negated  ? "lower end"
                             : "upper end",
                  negated ? "MAX" : "MIN", program.cost.size()));
  const bool linear = program.nonnegative > 0;
  add(fmt::format("\nCON\n{} {}\n", program.b.size(), program.cones.size() + (linear ? 1 : 0)));
  if (linear) add(fmt::format("L+ {}\n", program.nonnegative));
  for (const Index size : program.cones) add(fmt::format("Q {}\n", size));

  const double sign = negated ? -1 : 1;
  add_nonzeros("OBJACOORD", sign * program.cost);
  if (program.constant != 0) {
    add(fmt::format("\nOBJBCOORD\n{}\n", format_number(sign * program.constant)));
  }
  add(fmt::format("\nACOORD\n{}\n", program.a.size()));
  for (const auto& [row, column, value] : program.a) {
    add(fmt::format("{} {} {}\n", row, column, format_number(value)));
  }
  add_nonzeros("BCOORD", program.b);
  sink(text);
}

}  // namespace hypercircle
