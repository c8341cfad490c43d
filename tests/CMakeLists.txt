hypercircle_find(GTest libgtest-dev)
include(GoogleTest)

# hypercircle_add_tests(name SOURCES files... LIBRARIES targets...)
function(hypercircle_add_tests name)
  cmake_parse_arguments(PARSE_ARGV 1 ARG "" "" "SOURCES;LIBRARIES")
  add_executable(${name} ${ARG_SOURCES})
  set_target_properties(${name} PROPERTIES RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/tests)
  target_include_directories(${name} PRIVATE ${PROJECT_SOURCE_DIR})
  target_compile_definitions(${name} PRIVATE HYPERCIRCLE_SOURCE_DIR="${PROJECT_SOURCE_DIR}")
  target_compile_options(${name} PRIVATE -O1)
  target_link_libraries(${name} PRIVATE GTest::gtest_main ${ARG_LIBRARIES})
  gtest_discover_tests(${name} DISCOVERY_MODE PRE_TEST)
endfunction()

# hypercircle_add_pytest(name folder), with the packages of requirements.txt.
find_package(Python REQUIRED COMPONENTS Interpreter)
function(hypercircle_add_pytest name folder)
  add_test(NAME ${name} COMMAND ${Python_EXECUTABLE} -m pytest -q -p no:cacheprovider
                                ${CMAKE_CURRENT_SOURCE_DIR}/${folder})
  get_target_property(eigen Eigen3::Eigen INTERFACE_INCLUDE_DIRECTORIES)
  set_property(
    TEST ${name} PROPERTY ENVIRONMENT HYPERCIRCLE_BUILD_DIR=${PROJECT_BINARY_DIR}
                          EIGEN_INCLUDE_DIR=${eigen} PYTHONPATH=${PROJECT_BINARY_DIR}/python)
endfunction()

hypercircle_add_tests(
  core_tests SOURCES core/kernel_test.cc core/large_test.cc core/linalg_test.cc core/model_test.cc core/property_test.cc
  core/kernel_error_test.cc core/assist_test.cc core/normal_test.cc core/trend_test.cc
  core/rounding_test.cc core/separation_test.cc core/vector_test.cc
  LIBRARIES hypercircle fmt::fmt)
# Processors without AVX2 run other code.
add_test(NAME core_without_vectors COMMAND core_tests --gtest_filter=-ManySamples.*:Threads.*)
set_property(TEST core_without_vectors PROPERTY ENVIRONMENT HYPERCIRCLE_VECTORS=baseline)
add_test(NAME core_with_avx2 COMMAND core_tests --gtest_filter=ExactProduct.*:Kernel*-Kernels/*)
set_property(TEST core_with_avx2 PROPERTY ENVIRONMENT HYPERCIRCLE_VECTORS=avx2)

hypercircle_add_pytest(program cli)
hypercircle_add_pytest(docs docs)
set_property(TEST docs PROPERTY LABELS unsanitized)
hypercircle_add_pytest(layers layers)
add_subdirectory(benchmarks)
add_subdirectory(fuzz)
hypercircle_add_tests(table_tests SOURCES table/reader_test.cc table/writer_test.cc LIBRARIES hypercircle fmt::fmt)
add_subdirectory(plugins)
hypercircle_add_tests(plugin_tests SOURCES plugins/batch_test.cc plugins/machine/groups_test.cc plugins/plugins_test.cc LIBRARIES hypercircle_test_plugins)
hypercircle_add_tests(
  app_tests SOURCES compare/compare_test.cc compare/report_test.cc compare/suite_test.cc compare/measure_test.cc experiments/experiments_test.cc plot/plot_test.cc
  LIBRARIES hypercircle_test_plugins hypercircle_experiments)
hypercircle_add_tests(tune_tests SOURCES tune/tune_test.cc LIBRARIES hypercircle)
if(TARGET hypercircle_python)
  hypercircle_add_pytest(python python)
  hypercircle_add_pytest(soundness soundness)
endif()
