# Stops with the Debian package to install when a dependency is missing.
function(hypercircle_require found package)
  if(NOT ${found})
    message(FATAL_ERROR "A library is missing. Install it with: sudo apt-get install ${package}")
  endif()
endfunction()

macro(hypercircle_find name package)
  find_package(${name} ${ARGN} QUIET)
  hypercircle_require(${name}_FOUND ${package})
endmacro()

# Eigen 5 rejects a request for 3.4, and 3.4 rejects a range that reaches 5.
hypercircle_find(Eigen3 libeigen3-dev NO_MODULE)
if(Eigen3_VERSION VERSION_LESS 3.4)
  message(FATAL_ERROR "Eigen 3.4 or later is needed, but this is ${Eigen3_VERSION}")
endif()
hypercircle_find(hwy libhwy-dev)
hypercircle_find(TBB libtbb-dev)
hypercircle_find(Boost libboost-dev CONFIG)
hypercircle_find(fmt libfmt-dev)

# OpenBLAS is linked statically and hidden, so that the library's one-thread setting and the host
# program's own BLAS cannot affect each other. It must be the pthread build: Debian's serial build
# takes no locks, and is not safe to call from several threads.
find_library(OPENBLAS_LIBRARY libopenblas.a PATH_SUFFIXES openblas-pthread)
find_path(OPENBLAS_INCLUDE_DIR openblas_config.h PATH_SUFFIXES openblas-pthread openblas)
hypercircle_require(OPENBLAS_LIBRARY libopenblas-pthread-dev)
find_library(LAPACKE_LIBRARY liblapacke.a)
hypercircle_require(LAPACKE_LIBRARY liblapacke-dev)
