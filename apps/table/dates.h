// Moments in time, as ISO 8601 text and as days since 1970-01-01 00:00 UTC.
#pragma once

#include <optional>
#include <string>
#include <string_view>

#include "apps/table/precise.h"

namespace hypercircle {

// Attoseconds since 1970. Up to the year 9999 they need 98 bits, so days as a Precise keep them.
using Moment = Int128;
inline constexpr Moment kSecond = 1'000'000'000'000'000'000;

// A date, with or without a time and a zone.
[[nodiscard]] std::optional<Moment> parse_moment(std::string_view text);
[[nodiscard]] Precise to_days(Moment moment);
[[nodiscard]] Moment to_moment(Precise days);
[[nodiscard]] std::optional<Precise> parse_date(std::string_view text);

// The form of a written date is its number of decimals of a second, or this for no time of day.
inline constexpr int kDateOnly = -1;
// The shortest form that is exact: kDateOnly, 0, 3, 6 and so on.
[[nodiscard]] int decimals_needed(Moment moment);
// In UTC, which a time states by its Z. It has more decimals if it needs them.
[[nodiscard]] std::string format_date(Precise days, int decimals = kDateOnly);
// The roundest moment whose nearest double is `days`, for a label.
[[nodiscard]] std::string format_rounded_date(double days);

}  // namespace hypercircle
