// --plot
#pragma once

#include <optional>
#include <string>

#include "apps/cli/options/data.h"
#include "apps/cli/options/points.h"
#include "apps/plot/result_plot.h"
#include "apps/table/output.h"
#include "hypercircle/queries.h"

namespace hypercircle {

[[nodiscard]] Option plot_option();
// Refuses a --plot that cannot be drawn, before any work is done.
void check_plot(const Arguments& arguments);

// The axes' labels and scales, with no title.
[[nodiscard]] plot::Labels plot_labels(const Arguments& arguments, const Data& data,
                                       const Samples& samples);

// Does nothing if there is no output.
class Picture {
 public:
  Picture(Output* output, const Arguments& arguments, const Data& data, const Samples& samples,
          std::string title, std::string subtitle, std::optional<Assumptions> assumptions = {});

  template <class Answers>
  void add(const Queries& queries, const Answers& answers) {
    if (!plot_) return;
    if (!first_) remember_first(queries);
    plot_->add(queries.rows(), answers);
  }
  // `answer` gives the results at the further queries that the picture needs, as add() takes them.
  template <class Answer>
  void finish(const Answer& answer) {
    if (!plot_) return;
    if (const auto queries = missing_queries()) add(*queries, answer(*queries));
    write();
  }

 private:
  void remember_first(const Queries& queries);
  [[nodiscard]] std::optional<Queries> missing_queries() const;
  void write();

  Output* output_;
  const Samples& samples_;
  bool grid_;
  std::optional<Index> derivative_;
  std::optional<Vector> reading_scales_;
  std::optional<Points> first_;  // the first query
  std::optional<plot::ResultPlot> plot_;
};

}  // namespace hypercircle
