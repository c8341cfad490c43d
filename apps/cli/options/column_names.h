// What a column's name plainly says of its role.
#pragma once

#include <string_view>

namespace hypercircle {

// Such as "sigma", "y_err" or "Std. dev. (mm)".
[[nodiscard]] bool names_uncertainty(std::string_view name);
// Such as "id", "SampleID" or "Row".
[[nodiscard]] bool names_identifier(std::string_view name);

}  // namespace hypercircle
