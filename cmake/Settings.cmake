include(GNUInstallDirs)

if(NOT CMAKE_BUILD_TYPE)
  set(CMAKE_BUILD_TYPE Release CACHE STRING "" FORCE)
endif()
set(CMAKE_CXX_STANDARD 20)
set(CMAKE_CXX_STANDARD_REQUIRED ON)
set(CMAKE_CXX_EXTENSIONS OFF)
set(CMAKE_POSITION_INDEPENDENT_CODE ON)
set(CMAKE_EXPORT_COMPILE_COMMANDS ON)
set(CMAKE_RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/bin)
set(CMAKE_LIBRARY_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/lib)

# What every target of the product's own source shares. Private headers are named from the root.
function(hypercircle_source_target target)
  target_include_directories(${target} PRIVATE ${PROJECT_SOURCE_DIR})
  # The rounding analysis and double-double arithmetic need each operation done as written.
  target_compile_options(
    ${target} PRIVATE -Wall -Wextra -Wpedantic -ffp-contract=off -fno-math-errno
                      -fno-semantic-interposition $<$<BOOL:${HYPERCIRCLE_WERROR}>:-Werror>)
endfunction()
