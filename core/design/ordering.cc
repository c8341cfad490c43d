#include "core/design/ordering.h"

#include <algorithm>
#include <array>
#include <bit>
#include <cstdint>
#include <numeric>

namespace hypercircle {
namespace {

constexpr Index kBatch = 256;
using Cells = std::array<std::uint32_t, kBatch>;

// Skilling's transform of grid cells to their places on the curve ("Programming the Hilbert
// curve", 2004), on a batch at a time and without branches so that it vectorises.
Cells hilbert_keys(std::vector<Cells>& axes, unsigned bits) {
  Cells first = axes[0];
  for (unsigned bit = bits - 1; bit > 0; --bit) {
    const std::uint32_t below = (1U << bit) - 1;
    for (std::uint32_t& x : first) x ^= below & (0 - ((x >> bit) & 1U));
    for (std::size_t j = 1; j < axes.size(); ++j) {
      Cells& axis = axes[j];
      for (Index i = 0; i < kBatch; ++i) {
        const std::uint32_t set = 0 - ((axis[i] >> bit) & 1U);
        const std::uint32_t swap = (first[i] ^ axis[i]) & below & ~set;
        first[i] ^= (below & set) | swap;
        axis[i] ^= swap;
      }
    }
  }
  axes[0] = first;
  Cells keys{};
  for (unsigned bit = bits; bit-- > 0;) {
    for (const Cells& axis : axes) {
      for (Index i = 0; i < kBatch; ++i) {  // interleaves the bits, and undoes their Gray code
        keys[i] = (keys[i] << 1U) | (((axis[i] >> bit) ^ keys[i]) & 1U);
      }
    }
  }
  return keys;
}

}  // namespace

std::vector<Index> spatial_order(const MatrixView& points, Index first, Index count) {
  std::vector<Index> order(count);
  std::iota(order.begin(), order.end(), first);
  if (count < 4) return order;

  // A few cells for each point, so that one counting sort is enough.
  const auto budget = static_cast<Index>(std::bit_width(static_cast<std::size_t>(count))) + 1;
  const Index inputs = std::min(points.cols(), budget);
  const auto bits = static_cast<unsigned>(budget / inputs);
  const auto rows = points.block(first, 0, count, inputs);
  const Vector low = rows.colwise().minCoeff();
  const Vector span = (rows.colwise().maxCoeff().transpose() - low).cwiseMax(1e-290);
  const Vector rate = (static_cast<double>(1U << bits) - 0.001) / span.array();

  std::vector<std::uint32_t> keys(count);
  std::vector<Cells> axes(inputs);
  for (Index at = 0; at < count; at += kBatch) {
    const Index size = std::min(kBatch, count - at);
    for (Index j = 0; j < inputs; ++j) {
      for (Index i = 0; i < size; ++i) {
        axes[j][i] = static_cast<std::uint32_t>((rows(at + i, j) - low[j]) * rate[j]);
      }
    }
    std::copy_n(hilbert_keys(axes, bits).begin(), size, &keys[at]);
  }
  std::vector<std::uint32_t> starts((std::size_t{1} << (bits * inputs)) + 1);
  for (const std::uint32_t key : keys) ++starts[key + 1];
  std::partial_sum(starts.begin(), starts.end(), starts.begin());
  for (Index i = 0; i < count; ++i) order[starts[keys[i]]++] = first + i;
  return order;
}

}  // namespace hypercircle
