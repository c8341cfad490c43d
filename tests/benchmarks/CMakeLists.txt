hypercircle_find(benchmark libbenchmark-dev)
add_executable(inner_loops inner_loops.cc)
set_target_properties(inner_loops PROPERTIES RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/tests)
target_include_directories(inner_loops PRIVATE ${PROJECT_SOURCE_DIR})
target_compile_definitions(
  inner_loops PRIVATE $<TARGET_PROPERTY:hypercircle_core,INTERFACE_COMPILE_DEFINITIONS>)
target_link_libraries(inner_loops PRIVATE hypercircle benchmark::benchmark GTest::gtest)
