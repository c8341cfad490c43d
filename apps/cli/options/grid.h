// Evenly spaced points, made when they are needed.
#pragma once

#include <string>
#include <string_view>
#include <vector>

#include "apps/cli/options/points.h"
#include "apps/table/dates.h"
#include "apps/table/read/layout.h"
#include "hypercircle/types.h"

namespace hypercircle {

inline constexpr Index kLargestGrid = 100'000'000;

class Grid {
 public:
  // One range for each input: "LO:HI:N", or "N" to span the samples x.
  Grid(const std::vector<std::string>& ranges, const std::vector<Column>& inputs, const Matrix& x,
       const Matrix& x_low = {});

  [[nodiscard]] Index size() const { return size_; }
  [[nodiscard]] double least(Index input) const;
  // The form that all of a date input's points can be written in.
  [[nodiscard]] int decimals(Index input) const;
  // The last input varies fastest.
  [[nodiscard]] Points points(Index first, Index count) const;

 private:
  struct Axis {
    Precise first{};
    Precise last{};
    Index count = 0;
    bool date = false;

    [[nodiscard]] Precise at(Index step) const;
    [[nodiscard]] Precise date_at(Index step) const;
    [[nodiscard]] Precise long_number_at(Index step) const;
    // Dates lie a whole number of these from the first.
    [[nodiscard]] Moment time_unit() const;
  };

  // Without ends of its own, the range is that of `axis`.
  [[nodiscard]] static Axis parse(std::string_view range, const Column& input, Axis axis);

  std::vector<Axis> axes_;
  Index size_ = 1;
};

}  // namespace hypercircle
