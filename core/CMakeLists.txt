hypercircle_layer(
  support
  FOLDER support
  SOURCES support/control_groups.cc support/errors.cc support/machine.cc support/parallel.cc
  LIBRARIES TBB::tbb fmt::fmt)

hypercircle_layer(numeric FOLDER numeric)
target_include_directories(hypercircle_numeric_headers SYSTEM
                           INTERFACE $<TARGET_PROPERTY:hwy::hwy,INTERFACE_INCLUDE_DIRECTORIES>)
# Highway compiles for AVX-512, AVX2 and the baseline. Its scalable vectors cannot be members.
# The bits below HWY_AVX3 are its refinements, of which each release of Highway has more.
set(HYPERCIRCLE_SKIPPED_TARGETS
    "HWY_SSSE3|HWY_SSE4|(HWY_AVX3-1)|HWY_SVE|HWY_SVE2|HWY_SVE_256|HWY_SVE2_128|HWY_RVV")
target_compile_definitions(hypercircle_numeric_headers
                           INTERFACE "HWY_DISABLED_TARGETS=(${HYPERCIRCLE_SKIPPED_TARGETS})")

hypercircle_layer(
  linalg
  FOLDER linalg
  SOURCES linalg/dense.cc linalg/eigen.cc linalg/loops.cc linalg/openblas.cc linalg/packed.cc
  USES support numeric
  LIBRARIES TBB::tbb fmt::fmt ${LAPACKE_LIBRARY} ${OPENBLAS_LIBRARY} -l:libgfortran.a
            $<$<STREQUAL:${CMAKE_SYSTEM_PROCESSOR},x86_64>:-l:libquadmath.a>)
target_include_directories(hypercircle_linalg SYSTEM PRIVATE ${OPENBLAS_INCLUDE_DIR})
# See linalg/openblas.cc.
foreach(symbol blas_memory_alloc blas_memory_free blas_thread_init dgemm_ mmap
               openblas_num_threads_env)
  target_link_options(hypercircle_linalg INTERFACE LINKER:--wrap=${symbol})
endforeach()

hypercircle_layer(
  core
  FOLDER basis kernels l2 linf problem samples solving
  SOURCES basis/full_spectrum.cc
          basis/ladder.cc
          basis/pivots.cc
          basis/ridge.cc
          basis/thin_spectrum.cc
          kernels/evaluate.cc
          kernels/kernel.cc
          kernels/parse.cc
          l2/curve.cc
          l2/forecast.cc
          l2/frame.cc
          l2/l2_model.cc
          l2/passes.cc
          linf/active_set.cc
          linf/box.cc
          linf/box_search.cc
          linf/feasibility.cc
          linf/linf_model.cc
          problem/cone_form.cc
          problem/end_problem.cc
          problem/forms.cc
          problem/intervals.cc
          problem/model.cc
          samples/dataset.cc
          samples/exact_readings.cc
          samples/functionals.cc
          samples/ordering.cc
          samples/queries.cc
          samples/whitening.cc
          solving/minimizer.cc
          solving/registry.cc
          solving/solver.cc
  USES linalg
  LIBRARIES TBB::tbb fmt::fmt)
