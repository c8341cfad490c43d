// A matrix that multiplies many batches of columns. BLAS would rearrange it anew for each batch,
// which costs up to a quarter of the time; here that is done once.
#pragma once

#include "core/linalg/dense.h"
#include "core/numeric/aligned.h"
#include "core/numeric/precision.h"

namespace hypercircle {

class PackedMatrix {
 public:
  static constexpr Index kHeight = 24;  // rows of a panel, whose columns lie one after another

  PackedMatrix() = default;
  // Any scales multiply the rows, after transposing.
  explicit PackedMatrix(ConstBlock a, Form form = Form::plain, const Vector& scales = {});

  // out = a·b, with rows of zeros down to the padded number.
  void times(ConstBlock b, Block out) const;

 private:
  Index rows_ = 0;
  Index columns_ = 0;
  Room<double> panels_;
};

}  // namespace hypercircle
