#include "core/linalg/packed.h"

#include <algorithm>

#include "core/numeric/dispatch.h"
#include "core/support/parallel.h"

// clang-format off
#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "core/linalg/packed.cc"
#include <hwy/foreach_target.h>
#include "core/numeric/pack-inl.h"
// clang-format on

HWY_BEFORE_NAMESPACE();
namespace hypercircle::HWY_NAMESPACE {

inline constexpr Index kHeight = PackedMatrix::kHeight;

// Part of a product: `depth` terms of each sum, for `width` columns.
struct Tile {
  const double* b;
  Index b_stride;
  Index out_stride;
  Index depth;
  Index width;
  bool accumulate;
};

// The sums fill the processor's registers.
template <Index kPacks, Index kWidth>
void multiply_tile(const double* panel, const Tile& tile, double* out) {
  const double* columns[kWidth];
  Pack sums[kWidth][kPacks];
#pragma GCC unroll 8
  for (Index j = 0; j < kWidth; ++j) {
    const Index column = std::min(j, tile.width - 1);
    columns[j] = tile.b + column * tile.b_stride;
    for (Index p = 0; p < kPacks; ++p) {
      sums[j][p] = splat(0.0);
      __builtin_prefetch(out + column * tile.out_stride + p * kLanes, 1);
    }
  }
  for (Index k = 0; k < tile.depth; ++k) {
    Pack entries[kPacks];
    for (Index p = 0; p < kPacks; ++p) entries[p] = load(panel + k * kHeight + p * kLanes);
#pragma GCC unroll 8
    for (Index j = 0; j < kWidth; ++j) {
      const Pack factor = splat(columns[j][k]);
      for (Index p = 0; p < kPacks; ++p) sums[j][p] = mul_add(entries[p], factor, sums[j][p]);
    }
  }
#pragma GCC unroll 8
  for (Index j = 0; j < kWidth; ++j) {
    if (j >= tile.width) break;
    for (Index p = 0; p < kPacks; ++p) {
      double* to = out + j * tile.out_stride + p * kLanes;
      store(tile.accumulate ? load(to) + sums[j][p] : sums[j][p], to);
    }
  }
}

template <Index kWidth>
void multiply_panel(const double* panel, Index rows, const Tile& tile, double* out) {
  Index i = 0;
  for (; i + 3 * kLanes <= rows; i += 3 * kLanes)
    multiply_tile<3, kWidth>(panel + i, tile, out + i);
  if (rows - i == 2 * kLanes) multiply_tile<2, kWidth>(panel + i, tile, out + i);
  if (rows - i == kLanes) multiply_tile<1, kWidth>(panel + i, tile, out + i);
}

// A band of panels stays in the second cache while b's columns pass by.
void packed_product(const double* panels, Index rows, ConstBlock b, Block& out) {
  constexpr Index kWidth = kLanes == 8 ? 8 : 4;
  constexpr Index kDepth = 1024, kBand = kLanes == 8 ? 2 * kHeight : kHeight;
  const Index inner = b.rows();
  for (Index band = 0; band < rows; band += kBand) {
    const Index end = std::min(band + kBand, rows);
    for (Index k = 0; k < inner; k += kDepth) {
      for (Index j = 0; j < b.cols(); j += kWidth) {
        const Tile tile{b.data() + j * b.outerStride() + k,
                        b.outerStride(),
                        out.outerStride(),
                        std::min(kDepth, inner - k),
                        std::min(kWidth, b.cols() - j),
                        k > 0};
        const auto multiply = tile.width == 1 ? multiply_panel<1> : multiply_panel<kWidth>;
        for (Index i = band; i < end; i += kHeight) {
          multiply(panels + i * inner + k * kHeight, std::min(kHeight, rows - i), tile, &out(i, j));
        }
      }
    }
  }
}

}  // namespace hypercircle::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace hypercircle {

PackedMatrix::PackedMatrix(ConstBlock a, Form form, const Vector& scales)
    : rows_(form == Form::plain ? a.rows() : a.cols()),
      columns_(form == Form::plain ? a.cols() : a.rows()),
      panels_(vector_room<double>((rows_ + kHeight) * columns_)) {
  const auto pack = [&](Index first, Index count) {
    Eigen::Map<Matrix> panel(&panels_[first * columns_], kHeight, columns_);
    panel.bottomRows(kHeight - count).setZero();
    if (form == Form::plain) {
      panel.topRows(count) = a.middleRows(first, count);
    } else {
      panel.topRows(count) = a.middleCols(first, count).transpose();
    }
    if (scales.size() > 0)
      panel.topRows(count).array().colwise() *= scales.segment(first, count).array();
  };
  for_each_block(rows_, 16 * kHeight, [&](Index first, Index count) {
    for (Index i = 0; i < count; i += kHeight) pack(first + i, std::min(kHeight, count - i));
  });
}

void PackedMatrix::times(ConstBlock b, Block out) const {
  static const auto kWidest = HYPERCIRCLE_WIDEST(packed_product);
  kWidest(panels_.get(), padded(rows_), b, out);
}

}  // namespace hypercircle
#endif
