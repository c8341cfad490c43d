cmake_minimum_required(VERSION 3.25)
project(descent LANGUAGES C)

find_package(hypercircle REQUIRED)
hypercircle_add_plugin(descent descent.c)
