add_library(hypercircle_experiments STATIC)
hypercircle_layer(
  experiments
  FOLDER .
  TARGET hypercircle_experiments
  SOURCES experiments.cc
          hide.cc
          primer.cc
  USES plot table
  LIBRARIES hypercircle::hypercircle)
