set(folder ${PROJECT_BINARY_DIR}/tests/plugins/built)

# What a test links to in order to load these plugins.
add_library(hypercircle_test_plugins INTERFACE)
target_compile_definitions(hypercircle_test_plugins INTERFACE HYPERCIRCLE_TEST_PLUGINS="${folder}")
target_link_libraries(hypercircle_test_plugins INTERFACE GTest::gmock hypercircle fmt::fmt)
add_dependencies(hypercircle_test_plugins ceres_plugin nlopt_plugin)

# test_plugin(name source definitions...)
function(test_plugin name source)
  hypercircle_add_plugin(${name} ${source})
  set_target_properties(${name} PROPERTIES LIBRARY_OUTPUT_DIRECTORY ${folder})
  target_compile_definitions(${name} PRIVATE ${ARGN})
  add_dependencies(hypercircle_test_plugins ${name})
endfunction()

test_plugin(behaviour faulty/behaviour.c)
test_plugin(throwing faulty/throwing.cc)
test_plugin(no_symbol faulty/descriptor.c SYMBOL=misspelt)
test_plugin(wrong_version faulty/descriptor.c VERSION=99)
test_plugin(wrong_size faulty/descriptor.c SIZE=8)
test_plugin(no_minimize faulty/descriptor.c MINIMIZE=NULL)
foreach(name newton ceres first)
  test_plugin(takes_${name} faulty/descriptor.c NAME="${name}")
endforeach()
test_plugin(conjugate ${PROJECT_SOURCE_DIR}/plugins/examples/cpp/conjugate.cc)
test_plugin(fast_math ${PROJECT_SOURCE_DIR}/plugins/examples/c/descent.c)
target_compile_options(fast_math PRIVATE -ffast-math)
target_link_options(fast_math PRIVATE -ffast-math)
test_plugin(bad_calls faulty/bad_calls.c)
test_plugin(one_step one_step.c)
test_plugin(batches batches.cc)
test_plugin(lambda ${PROJECT_SOURCE_DIR}/plugins/examples/lambda/lambda.cc)
target_compile_options(lambda PRIVATE -fopenmp-simd)
test_plugin(classes classes.cc)
target_link_libraries(classes PRIVATE hypercircle::hypercircle)
test_plugin(other_library faulty/descriptor.c LIBRARY="hypercircle 0.0.1")

# released/ has the headers and the manual's plugins of version 0.1.0. Each plugin is built with
# today's headers, and with those, which makes it the binary that a user of that version has.
foreach(source released/mine.cc released/slope.c faulty/descriptor.c)
  cmake_path(GET source STEM name)
  test_plugin(${name}_rebuilt ${source})
  test_plugin(${name}_released ${source})
  target_include_directories(${name}_released BEFORE PRIVATE released)
  # That adapter counted on other headers for this one, which GCC 14's no longer include.
  target_compile_options(${name}_released PRIVATE "$<$<COMPILE_LANGUAGE:CXX>:SHELL:-include cstdint>")
endforeach()

# Libraries that machine/test_machine.py preloads. A sanitizer allows neither that nor `ulimit -v`.
foreach(name refusing_nlopt sixteen_cores)
  add_library(${name} MODULE machine/${name}.c)
  set_target_properties(${name} PROPERTIES PREFIX "" LIBRARY_OUTPUT_DIRECTORY
                                                     ${CMAKE_CURRENT_BINARY_DIR}/preloaded)
endforeach()
target_compile_definitions(sixteen_cores PRIVATE _GNU_SOURCE)
target_link_libraries(sixteen_cores PRIVATE ${CMAKE_DL_LIBS})
hypercircle_add_pytest(machine machine)
set_property(TEST machine PROPERTY LABELS unsanitized)

# install.sh builds this one. The target tells editors and linters how.
add_library(library_user OBJECT EXCLUDE_FROM_ALL user/main.cc)
target_link_libraries(library_user PRIVATE hypercircle::hypercircle)

add_test(NAME install COMMAND ${CMAKE_CURRENT_SOURCE_DIR}/install.sh ${PROJECT_SOURCE_DIR}
                              ${PROJECT_BINARY_DIR})
set_tests_properties(install PROPERTIES LABELS unsanitized)
