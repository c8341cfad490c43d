cmake_minimum_required(VERSION 3.25)
project(conjugate LANGUAGES CXX)

find_package(hypercircle REQUIRED)
hypercircle_add_plugin(conjugate conjugate.cc)
