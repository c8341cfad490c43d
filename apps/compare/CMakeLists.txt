hypercircle_layer(
  compare
  FOLDER .
  SOURCES compare.cc
          conformance.cc
          entrants.cc
          measure.cc
          runs.cc
          scores.cc
          stopping.cc
          suite.cc
          suite_export.cc
          tables.cc
          trial.cc
          report/convergence.cc
          report/figures.cc
          report/machine.cc
          report/report.cc
          report/scaling.cc
          report/series.cc
  USES plot table
  CALLS host
  LIBRARIES TBB::tbb)
set_source_files_properties(
  report/machine.cc PROPERTIES COMPILE_DEFINITIONS
  "HYPERCIRCLE_BUILD=\"${CMAKE_BUILD_TYPE} build by ${CMAKE_CXX_COMPILER_ID} ${CMAKE_CXX_COMPILER_VERSION}\"")
