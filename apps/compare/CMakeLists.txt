add_library(
  hypercircle_compare STATIC
  compare.cc conformance.cc scores.cc suite.cc tables.cc trial.cc
  report/figures.cc report/machine.cc report/report.cc)
hypercircle_source_target(hypercircle_compare)
target_link_libraries(hypercircle_compare PUBLIC hypercircle::hypercircle hypercircle_plot hypercircle_table
                                          PRIVATE fmt::fmt TBB::tbb)
set_source_files_properties(
  report/machine.cc PROPERTIES COMPILE_DEFINITIONS
  "HYPERCIRCLE_BUILD=\"${CMAKE_BUILD_TYPE} build by ${CMAKE_CXX_COMPILER_ID} ${CMAKE_CXX_COMPILER_VERSION}\"")
