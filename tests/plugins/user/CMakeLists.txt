cmake_minimum_required(VERSION 3.25)
project(user LANGUAGES CXX)

find_package(hypercircle 0.1 REQUIRED)
add_executable(user main.cc)
# Wider vectors change how Eigen allocates, which must not reach the library.
target_compile_options(user PRIVATE -march=native)
target_link_libraries(user PRIVATE hypercircle::hypercircle)
