hypercircle_layer(
  solvers
  FOLDER .
  SOURCES active-set/active_set.cc
          active-set/feasibility.cc
          active-set/search.cc
          assistant/minimizer.cc
          newton/newton.cc
          referee.cc
          socp/socp.cc
          spectral/batch_minima.cc
          spectral/feasibility.cc
          spectral/lambda_search.cc
          spectral/spectral.cc
          spectral/sums.cc
  USES support numeric linalg
  LIBRARIES fmt::fmt)
