cmake_minimum_required(VERSION 3.25)
project(
  hypercircle
  VERSION 0.1.0
  DESCRIPTION "Guaranteed error bars from noisy samples"
  LANGUAGES C CXX)

option(HYPERCIRCLE_TESTS "Build the tests" ${PROJECT_IS_TOP_LEVEL})
option(HYPERCIRCLE_WERROR "Treat warnings in the source as errors" OFF)

include(cmake/Settings.cmake)
include(cmake/Dependencies.cmake)
include(cmake/Layers.cmake)

add_subdirectory(core)
add_subdirectory(solvers)
add_subdirectory(plugins)
add_subdirectory(apps)
include(cmake/Install.cmake)

if(HYPERCIRCLE_TESTS)
  enable_testing()
  add_subdirectory(tests)
endif()
