// Evenly spaced points, made when they are needed.
#pragma once

#include <string>
#include <string_view>
#include <vector>

#include "apps/table/read/layout.h"
#include "hypercircle/types.h"

namespace hypercircle {

inline constexpr Index kLargestGrid = 100'000'000;

class Grid {
 public:
  // One range for each input: "LO:HI:N", or "N" to span the samples x.
  Grid(const std::vector<std::string>& ranges, const std::vector<Column>& inputs, const Matrix& x);

  [[nodiscard]] Index size() const { return size_; }
  [[nodiscard]] double least(Index input) const;
  // The last input varies fastest.
  [[nodiscard]] Matrix points(Index first, Index count) const;

 private:
  struct Axis {
    double low = 0;
    double high = 0;
    Index count = 0;
    bool date = false;

    [[nodiscard]] double at(Index step) const;
  };

  [[nodiscard]] static Axis parse(std::string_view range, const Column& input,
                                  const Eigen::Ref<const Vector>& samples);

  std::vector<Axis> axes_;
  Index size_ = 1;
};

}  // namespace hypercircle
