# The source is divided into layers. Each can include its own folders, the core's public headers
# and the layers that it uses, with those that they use in turn. Anything else fails to compile.
#
# Private headers are named from the root, as in "core/linalg/dense.h", but the root is on no
# include path. A layer has a root of its own in the build tree, with a link to each of its folders.

# The interface target hypercircle_NAME_headers: what it takes to include the layer's headers.
function(hypercircle_layer_headers name)
  cmake_parse_arguments(PARSE_ARGV 1 ARG "" "" "FOLDER;USES")
  set(headers hypercircle_${name}_headers)
  set(root ${PROJECT_BINARY_DIR}/layers/${name})
  add_library(${headers} INTERFACE)
  target_include_directories(${headers} INTERFACE ${root} ${PROJECT_SOURCE_DIR}/core/include)
  target_link_libraries(${headers} INTERFACE Eigen3::Eigen)

  # This removes the links of an earlier configuration, and does not follow them.
  file(REMOVE_RECURSE ${root})
  foreach(folder IN LISTS ARG_FOLDER)
    cmake_path(ABSOLUTE_PATH folder NORMALIZE)
    string(REGEX REPLACE "/$" "" folder "${folder}")
    file(RELATIVE_PATH from_root ${PROJECT_SOURCE_DIR} ${folder})
    cmake_path(GET from_root PARENT_PATH parent)
    file(MAKE_DIRECTORY ${root}/${parent})
    file(CREATE_LINK ${folder} ${root}/${from_root} SYMBOLIC)
    if(IS_DIRECTORY ${folder}/include)
      target_include_directories(${headers} INTERFACE ${folder}/include)
    endif()
  endforeach()

  # Only earlier layers can be used, which rules out a cycle.
  foreach(used IN LISTS ARG_USES)
    if(used STREQUAL name OR NOT TARGET hypercircle_${used}_headers)
      message(FATAL_ERROR "The layer ${name} uses ${used}, which is not declared before it")
    endif()
    target_link_libraries(${headers} INTERFACE hypercircle_${used}_headers)
  endforeach()
endfunction()

# hypercircle_layer(NAME FOLDER folders... [SOURCES files...] [USES layers...]
#                   [LIBRARIES targets...] [HEADER_LIBRARIES targets...] [TARGET target])
#
# Makes the object library hypercircle_NAME, which becomes part of libhypercircle. Paths start at
# the current folder. A folder's `include` holds the layer's public headers. HEADER_LIBRARIES are
# the libraries that its headers include. A layer without SOURCES has headers only.
#
# A layer outside libhypercircle, such as a program or a plugin, gives its own TARGET instead.
function(hypercircle_layer name)
  cmake_parse_arguments(PARSE_ARGV 1 ARG "" "TARGET" "FOLDER;SOURCES;USES;LIBRARIES;HEADER_LIBRARIES")
  if(ARG_UNPARSED_ARGUMENTS OR NOT ARG_FOLDER)
    message(FATAL_ERROR "The layer ${name} needs FOLDER, and a keyword before each argument")
  endif()
  hypercircle_layer_headers(${name} FOLDER ${ARG_FOLDER} USES ${ARG_USES})
  target_link_libraries(hypercircle_${name}_headers INTERFACE ${ARG_HEADER_LIBRARIES})

  if(ARG_TARGET)
    set(target ${ARG_TARGET})
  elseif(ARG_SOURCES)
    set(target hypercircle_${name})
    add_library(${target} OBJECT)
    set_property(GLOBAL APPEND PROPERTY HYPERCIRCLE_LAYERS ${target})
  else()
    return()
  endif()
  target_sources(${target} PRIVATE ${ARG_SOURCES})
  target_link_libraries(${target} PRIVATE hypercircle_${name}_headers ${ARG_LIBRARIES})
  # The rounding analysis and double-double arithmetic need each operation done as written.
  target_compile_options(
    ${target} PRIVATE -Wall -Wextra -Wpedantic -ffp-contract=off -fno-math-errno
                      -fno-semantic-interposition $<$<BOOL:${HYPERCIRCLE_WERROR}>:-Werror>)
endfunction()
