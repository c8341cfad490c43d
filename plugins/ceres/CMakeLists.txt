# Ceres's own configuration fails obscurely without libunwind's headers.
find_path(UNWIND_INCLUDE_DIR libunwind.h)
hypercircle_require(UNWIND_INCLUDE_DIR libunwind-dev)
hypercircle_find(Ceres libceres-dev)

hypercircle_installed_plugin(ceres ceres.cc)

# Ceres's least-squares solvers bring in SuiteSparse and a shared BLAS, which starts a thread for
# each core as it loads. The line search calls neither. So Ceres is linked statically where that is
# possible, with a trap for each of those functions, and the linker then drops their libraries.
get_target_property(ceres_library Ceres::ceres LOCATION)
cmake_path(REPLACE_FILENAME ceres_library libceres.a OUTPUT_VARIABLE ceres_archive)
if(EXISTS ${ceres_archive})
  execute_process(COMMAND ${CMAKE_NM} --undefined-only --just-symbols ${ceres_archive}
                  OUTPUT_VARIABLE symbols ERROR_QUIET COMMAND_ERROR_IS_FATAL ANY)
  string(REPLACE "\n" ";" symbols "${symbols}")
  list(FILTER symbols INCLUDE REGEX "^(cholmod_|cs_di_|METIS_|_Z[0-9]+SuiteSparseQR|[sd][a-z]+_$)")
  list(REMOVE_DUPLICATES symbols)
  list(TRANSFORM symbols REPLACE "(.+)" "TRAP(\\1)")
  list(JOIN symbols "\n" traps)
  file(CONFIGURE OUTPUT traps.c
       CONTENT "#include <stdlib.h>\n#define TRAP(f) void f(void) { abort(); }\n${traps}\n")
  target_sources(ceres_plugin PRIVATE ${CMAKE_CURRENT_BINARY_DIR}/traps.c)
  target_link_libraries(ceres_plugin PRIVATE ${ceres_archive})
endif()
target_link_libraries(ceres_plugin PRIVATE Ceres::ceres)
