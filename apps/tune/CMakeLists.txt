hypercircle_find(NLopt libnlopt-dev)

# Only SLSQP is called, but other parts of NLopt are under the LGPL, so it stays a shared library.
hypercircle_layer(
  tune
  FOLDER .
  SOURCES review.cc
          rounding.cc
          tune.cc
          fit/curve.cc
          fit/likelihood.cc
          fit/noise.cc
          fit/period.cc
          fit/rows.cc
          fit/search.cc
          fit/shape.cc
  USES table
  CALLS host
  LIBRARIES NLopt::nlopt)
