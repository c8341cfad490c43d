add_library(hypercircle SHARED host/bridge.cc host/library.cc host/loader.cc
                               host/plugin_solver.cc host/search.cc host/shared_library.cc)
add_library(hypercircle::hypercircle ALIAS hypercircle)
hypercircle_source_target(hypercircle)
target_compile_definitions(hypercircle PRIVATE HYPERCIRCLE_VERSION="${PROJECT_VERSION}")
target_include_directories(
  hypercircle PUBLIC $<BUILD_INTERFACE:${PROJECT_SOURCE_DIR}/core/include>
                     $<BUILD_INTERFACE:${PROJECT_SOURCE_DIR}/solvers/include>
                     $<BUILD_INTERFACE:${CMAKE_CURRENT_SOURCE_DIR}/include>)
target_compile_features(hypercircle PUBLIC cxx_std_20)
target_link_libraries(hypercircle PUBLIC Eigen3::Eigen PRIVATE hypercircle_core hypercircle_solvers
                                                               fmt::fmt ${CMAKE_DL_LIBS})

# All that a plugin needs: the boundary's headers.
add_library(hypercircle_plugin INTERFACE)
add_library(hypercircle::plugin ALIAS hypercircle_plugin)
set_target_properties(hypercircle_plugin PROPERTIES EXPORT_NAME plugin)
target_include_directories(hypercircle_plugin
                           INTERFACE $<BUILD_INTERFACE:${CMAKE_CURRENT_SOURCE_DIR}/include>)
include(${PROJECT_SOURCE_DIR}/cmake/AddPlugin.cmake)

# The target NAME_plugin: a file with its solver's name, which the library finds beside itself.
function(hypercircle_installed_plugin name)
  set(target ${name}_plugin)
  hypercircle_add_plugin(${target} ${ARGN})
  hypercircle_source_target(${target})
  set_target_properties(
    ${target} PROPERTIES OUTPUT_NAME ${name} LIBRARY_OUTPUT_DIRECTORY
                                             ${CMAKE_LIBRARY_OUTPUT_DIRECTORY}/hypercircle)
  target_link_options(${target} PRIVATE LINKER:--as-needed LINKER:--gc-sections)
  install(TARGETS ${target} LIBRARY DESTINATION ${CMAKE_INSTALL_LIBDIR}/hypercircle
                                    COMPONENT runtime)
endfunction()

add_subdirectory(ceres)
add_subdirectory(nlopt)
