set(HYPERCIRCLE_PYTHON AUTO CACHE STRING "Build the Python package: ON, OFF, or AUTO for where nanobind is installed")
if(NOT HYPERCIRCLE_PYTHON)
  return()
endif()

find_package(Python 3.11 QUIET COMPONENTS Interpreter Development.Module)
if(Python_FOUND)
  execute_process(COMMAND ${Python_EXECUTABLE} -m nanobind --cmake_dir OUTPUT_VARIABLE nanobind_ROOT
                  OUTPUT_STRIP_TRAILING_WHITESPACE ERROR_QUIET)
  find_package(nanobind 3.1 CONFIG QUIET)
endif()
if(NOT nanobind_FOUND)
  if(HYPERCIRCLE_PYTHON STREQUAL "AUTO")
    return()
  endif()
  hypercircle_require(Python_FOUND python3-dev)
  message(FATAL_ERROR "nanobind is missing. Install it with: ${Python_EXECUTABLE} -m pip install 'nanobind>=3.1,<4'")
endif()

nanobind_add_module(
  hypercircle_python NB_SUPPRESS_WARNINGS
  bindings/comparisons.cc
  bindings/convert.cc
  bindings/interrupt.cc
  bindings/models.cc
  bindings/module.cc
  bindings/reports.cc
  bindings/solvers.cc
  bindings/solvers_batch.cc
  bindings/tuning.cc)
hypercircle_layer(
  python
  FOLDER bindings
  TARGET hypercircle_python
  USES experiments plot table
  LIBRARIES hypercircle::hypercircle hypercircle_experiments)

# The build tree holds the package too, as links to its source: put build/python on PYTHONPATH.
set(package ${PROJECT_BINARY_DIR}/python/hypercircle)
set_target_properties(hypercircle_python PROPERTIES OUTPUT_NAME _core LIBRARY_OUTPUT_DIRECTORY ${package})
file(MAKE_DIRECTORY ${package})
file(GLOB entries CONFIGURE_DEPENDS RELATIVE ${CMAKE_CURRENT_SOURCE_DIR}/hypercircle hypercircle/*.py
     hypercircle/*.pyi)
foreach(entry IN LISTS entries ITEMS _internal py.typed)
  file(CREATE_LINK ${CMAKE_CURRENT_SOURCE_DIR}/hypercircle/${entry} ${package}/${entry} SYMBOLIC)
endforeach()

if(SKBUILD)
  include(Wheel.cmake)
endif()
