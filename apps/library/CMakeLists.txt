# libhypercircle: every layer that is declared before this folder.
get_property(layers GLOBAL PROPERTY HYPERCIRCLE_LAYERS)
add_library(hypercircle SHARED)
add_library(hypercircle::hypercircle ALIAS hypercircle)
target_link_libraries(hypercircle PUBLIC Eigen3::Eigen PRIVATE ${layers})
target_compile_features(hypercircle PUBLIC cxx_std_20)
target_link_options(hypercircle PRIVATE LINKER:--exclude-libs,ALL LINKER:--gc-sections
                    LINKER:-Bsymbolic-functions)

hypercircle_public_headers(library include ${PROJECT_SOURCE_DIR}/core/include)
get_property(folders GLOBAL PROPERTY HYPERCIRCLE_PUBLIC_HEADERS)
foreach(folder IN LISTS folders)
  target_include_directories(hypercircle PUBLIC $<BUILD_INTERFACE:${folder}>)
  install(DIRECTORY ${folder}/ TYPE INCLUDE COMPONENT development)
endforeach()
