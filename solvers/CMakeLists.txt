hypercircle_layer(
  solvers
  FOLDER .
  SOURCES active-set/active_set.cc newton/newton.cc socp/socp.cc spectral/spectral.cc
  USES support numeric linalg
  LIBRARIES fmt::fmt)
