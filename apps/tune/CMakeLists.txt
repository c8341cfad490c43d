hypercircle_find(NLopt libnlopt-dev)

# Only SLSQP is called, but other parts of NLopt are under the LGPL, so it stays a shared library.
hypercircle_layer(
  tune
  FOLDER .
  SOURCES estimate.cc
          review.cc
          rounding.cc
          tune.cc
          fit/curve.cc
          fit/exact.cc
          fit/likelihood.cc
          fit/noise.cc
          fit/period.cc
          fit/rows.cc
          fit/runs.cc
          fit/search.cc
          fit/shape.cc
          fit/trend.cc
  USES table
  CALLS host
  LIBRARIES NLopt::nlopt)
