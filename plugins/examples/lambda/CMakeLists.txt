cmake_minimum_required(VERSION 3.25)
project(lambda LANGUAGES CXX)

find_package(hypercircle REQUIRED)
hypercircle_add_plugin(lambda lambda.cc)
# Lets `#pragma omp simd` reorder sums, so that they are vectorised. It needs no OpenMP library.
target_compile_options(lambda PRIVATE -fopenmp-simd -fno-math-errno)
