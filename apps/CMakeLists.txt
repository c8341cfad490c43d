function(hypercircle_source_target target)
  target_include_directories(${target} PRIVATE ${PROJECT_SOURCE_DIR})
  target_compile_options(
    ${target} PRIVATE -Wall -Wextra -Wpedantic -ffp-contract=off -fno-math-errno
                      -fno-semantic-interposition $<$<BOOL:${HYPERCIRCLE_WERROR}>:-Werror>)
endfunction()

add_subdirectory(library)
add_subdirectory(table)
add_subdirectory(plot)
add_subdirectory(compare)
add_subdirectory(experiments)
add_subdirectory(tune)
add_subdirectory(cli)
add_subdirectory(python)
