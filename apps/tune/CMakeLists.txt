hypercircle_find(NLopt libnlopt-dev)

add_library(
  hypercircle_tune STATIC
  review.cc
  rounding.cc
  tune.cc
  fit/curve.cc
  fit/likelihood.cc
  fit/noise.cc
  fit/period.cc
  fit/rows.cc
  fit/search.cc
  fit/shape.cc)
hypercircle_source_target(hypercircle_tune)
target_link_libraries(hypercircle_tune PUBLIC hypercircle::hypercircle
                      PRIVATE hypercircle_table NLopt::nlopt fmt::fmt)
