hypercircle_layer(
  host
  FOLDER host
  PUBLIC_HEADERS include
  SOURCES host/batch_bridge.cc host/bridge.cc host/checked_batch.cc
          host/library.cc host/loader.cc host/plugin_solver.cc host/search.cc
          host/shared_library.cc
  CALLS solvers
  LIBRARIES fmt::fmt ${CMAKE_DL_LIBS})
target_compile_definitions(hypercircle_host PRIVATE HYPERCIRCLE_VERSION="${PROJECT_VERSION}")

# All that a plugin needs: the boundary's headers.
add_library(hypercircle_plugin INTERFACE)
add_library(hypercircle::plugin ALIAS hypercircle_plugin)
set_target_properties(hypercircle_plugin PROPERTIES EXPORT_NAME plugin)
target_include_directories(hypercircle_plugin
                           INTERFACE $<BUILD_INTERFACE:${CMAKE_CURRENT_SOURCE_DIR}/include>)
# The host accepts a C++ class only from a plugin that was built with its own version.
set(headers_version HYPERCIRCLE_HEADERS_VERSION="${PROJECT_VERSION}")
target_compile_definitions(hypercircle_plugin INTERFACE ${headers_version})
target_compile_definitions(hypercircle_host PRIVATE ${headers_version})
include(${PROJECT_SOURCE_DIR}/cmake/AddPlugin.cmake)

# The target NAME_plugin: a file with its solver's name, which the library finds beside itself.
function(hypercircle_installed_plugin name)
  set(target ${name}_plugin)
  hypercircle_add_plugin(${target} ${ARGN})
  hypercircle_layer(${name} FOLDER . ../storage.h TARGET ${target})
  set_target_properties(
    ${target} PROPERTIES OUTPUT_NAME ${name} LIBRARY_OUTPUT_DIRECTORY
                                             ${CMAKE_LIBRARY_OUTPUT_DIRECTORY}/hypercircle)
  target_link_options(${target} PRIVATE LINKER:--as-needed LINKER:--gc-sections)
  install(TARGETS ${target} LIBRARY DESTINATION ${CMAKE_INSTALL_LIBDIR}/hypercircle
                                    COMPONENT runtime)
endfunction()

add_subdirectory(ceres)
add_subdirectory(nlopt)
