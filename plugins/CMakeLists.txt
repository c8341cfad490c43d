add_library(hypercircle SHARED host/library.cc)
add_library(hypercircle::hypercircle ALIAS hypercircle)
hypercircle_source_target(hypercircle)
target_compile_definitions(hypercircle PRIVATE HYPERCIRCLE_VERSION="${PROJECT_VERSION}")
target_include_directories(
  hypercircle PUBLIC $<BUILD_INTERFACE:${PROJECT_SOURCE_DIR}/core/include>
                     $<BUILD_INTERFACE:${PROJECT_SOURCE_DIR}/solvers/include>
                     $<BUILD_INTERFACE:${CMAKE_CURRENT_SOURCE_DIR}/include>)
target_link_libraries(hypercircle PUBLIC Eigen3::Eigen PRIVATE hypercircle_core hypercircle_solvers)
