// The array types of the whole library.
#pragma once

#include <Eigen/Core>

namespace hypercircle {

using Index = Eigen::Index;
using Vector = Eigen::VectorXd;
// A set of points is a matrix with one point in each row.
using Matrix = Eigen::MatrixXd;
using AnyStride = Eigen::Stride<Eigen::Dynamic, Eigen::Dynamic>;
// Someone else's matrix, in any layout.
using MatrixView = Eigen::Map<const Matrix, Eigen::Unaligned, AnyStride>;

}  // namespace hypercircle
