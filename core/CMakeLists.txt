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
  kernels
  FOLDER kernels
  SOURCES kernels/evaluate.cc kernels/kernel.cc kernels/parse.cc
  USES numeric
  LIBRARIES fmt::fmt)

hypercircle_layer(
  design
  FOLDER design
  SOURCES design/design.cc design/functionals.cc design/ordering.cc design/queries.cc
          design/spline.cc design/trend.cc design/whitening.cc
  USES linalg kernels
  LIBRARIES fmt::fmt)

hypercircle_layer(
  factor
  FOLDER factor
  SOURCES factor/factor_rows.cc factor/factors.cc factor/full_factor.cc factor/pivots.cc factor/thin_factor.cc
  USES design
  LIBRARIES fmt::fmt)

hypercircle_layer(
  noise
  FOLDER noise
  SOURCES noise/ball.cc noise/box.cc noise/readings.cc
  USES design
  LIBRARIES fmt::fmt)

hypercircle_layer(
  certify
  FOLDER certify
  SOURCES certify/kernel.cc certify/spectral.cc certify/spectral_sums.cc
  USES factor noise)

hypercircle_layer(
  problem
  FOLDER problem
  SOURCES problem/ball_set.cc
          problem/box_set.cc
          problem/cone_form.cc
          problem/dataset.cc
          problem/end_problem.cc
          problem/forms.cc
          problem/intervals.cc
          problem/kernel_batch.cc
          problem/model.cc
          problem/normal_set.cc
          problem/posed_batch.cc
          problem/registry.cc
          problem/ridge.cc
          problem/smoothed.cc
          problem/solver.cc
          problem/spectral_batch.cc
          problem/spectral_witness.cc
          problem/sweep.cc
  USES certify
  LIBRARIES Boost::headers fmt::fmt)
