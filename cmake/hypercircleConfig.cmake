# Gives hypercircle::hypercircle, hypercircle::plugin and hypercircle_add_plugin.
include(CMakeFindDependencyMacro)
find_dependency(Eigen3 3.4)

include("${CMAKE_CURRENT_LIST_DIR}/hypercircleTargets.cmake")
include("${CMAKE_CURRENT_LIST_DIR}/AddPlugin.cmake")
