// The array types of the whole library.
#pragma once

#include <Eigen/Core>

namespace hypercircle {

using Index = Eigen::Index;
// Eigen's aligned types allocate differently under other compiler flags, such as -march=native, so
// they could not pass between a program and the library. These convert to and from them.
using Vector = Eigen::Matrix<double, Eigen::Dynamic, 1, Eigen::DontAlign>;
// A set of points is a matrix with one point in each row.
using Matrix = Eigen::Matrix<double, Eigen::Dynamic, Eigen::Dynamic, Eigen::DontAlign>;
using AnyStride = Eigen::Stride<Eigen::Dynamic, Eigen::Dynamic>;
// Someone else's matrix, in any layout.
using MatrixView = Eigen::Map<const Matrix, Eigen::Unaligned, AnyStride>;

}  // namespace hypercircle
