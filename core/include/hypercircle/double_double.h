#pragma once

namespace hypercircle {

// The unevaluated sum hi + lo, where lo is at most half of hi's last place.
template <class V>
struct Twofold {
  V hi;
  V lo;
};
using DoubleDouble = Twofold<double>;

}  // namespace hypercircle
