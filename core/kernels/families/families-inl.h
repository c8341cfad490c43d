// Every kernel family. To add one, write its header and name it here.
#if defined(HYPERCIRCLE_FAMILIES_INL_H) == defined(HWY_TARGET_TOGGLE)
#ifdef HYPERCIRCLE_FAMILIES_INL_H
#undef HYPERCIRCLE_FAMILIES_INL_H
#else
#define HYPERCIRCLE_FAMILIES_INL_H
#endif

#include <tuple>

#include "core/kernels/families/dot_product-inl.h"
#include "core/kernels/families/periodic-inl.h"
#include "core/kernels/families/radial-inl.h"
#include "core/kernels/families/sobolev-inl.h"

HWY_BEFORE_NAMESPACE();
namespace hypercircle::HWY_NAMESPACE {

using Families = std::tuple<Gaussian, Matern12, Matern32, Matern52, RationalQuadratic, Periodic,
                            Constant, Linear, Polynomial, Rational, Sobolev>;

}  // namespace hypercircle::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#endif
