# Gives hypercircle::hypercircle, hypercircle::plugin and hypercircle_add_plugin.
include(CMakeFindDependencyMacro)
# Eigen 5 rejects a request for 3.4, and 3.4 rejects a range that reaches 5.
find_dependency(Eigen3 NO_MODULE)
if(Eigen3_VERSION VERSION_LESS 3.4)
  set(hypercircle_FOUND FALSE)
  set(hypercircle_NOT_FOUND_MESSAGE "Eigen 3.4 or later is needed, but this is ${Eigen3_VERSION}")
  return()
endif()

include("${CMAKE_CURRENT_LIST_DIR}/hypercircleTargets.cmake")
include("${CMAKE_CURRENT_LIST_DIR}/AddPlugin.cmake")
