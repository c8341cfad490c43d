add_library(hypercircle_solvers OBJECT active-set/active_set.cc newton/newton.cc socp/socp.cc
                                       spectral/spectral.cc)
hypercircle_source_target(hypercircle_solvers)
target_include_directories(hypercircle_solvers PUBLIC include)
target_link_libraries(hypercircle_solvers PRIVATE hypercircle_core)
