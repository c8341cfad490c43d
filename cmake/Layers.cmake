# The source is divided into layers. Each can include its own folders, the core's public headers
# and the layers that it uses, with those that they use in turn. Anything else fails to compile.
#
# Private headers are named from the root, as in "core/linalg/dense.h", but the root is on no
# include path. A layer has a root of its own in the build tree, with a link to each of its folders.

# Makes `root` hold a link to each of the folders, under its name from the project's root.
function(hypercircle_link_folders root)
  # This removes the links of an earlier configuration, and does not follow them.
  file(REMOVE_RECURSE ${root})
  foreach(folder IN LISTS ARGN)
    get_filename_component(folder ${folder} ABSOLUTE)
    file(RELATIVE_PATH from_root ${PROJECT_SOURCE_DIR} ${folder})
    cmake_path(GET from_root PARENT_PATH parent)
    file(MAKE_DIRECTORY ${root}/${parent})
    file(CREATE_LINK ${folder} ${root}/${from_root} SYMBOLIC)
  endforeach()
endfunction()

# The interface target hypercircle_NAME_public, for those of the folders that exist.
function(hypercircle_public_headers name)
  add_library(hypercircle_${name}_public INTERFACE)
  foreach(folder IN LISTS ARGN)
    get_filename_component(folder ${folder} ABSOLUTE)
    if(IS_DIRECTORY ${folder})
      target_include_directories(hypercircle_${name}_public INTERFACE ${folder})
      set_property(GLOBAL APPEND PROPERTY HYPERCIRCLE_PUBLIC_HEADERS ${folder})
    endif()
  endforeach()
endfunction()

# hypercircle_layer(NAME FOLDER folders... [SOURCES files...] [USES layers...] [CALLS layers...]
#                   [LIBRARIES targets...] [HEADER_LIBRARIES targets...] [PUBLIC_HEADERS folder]
#                   [TARGET target])
#
# Makes the object library hypercircle_NAME, which becomes part of libhypercircle, and the interface
# target hypercircle_NAME_headers. Paths start at the current folder.
#
#   SOURCES           without any, the layer has headers only
#   USES              layers whose every header it may include
#   CALLS             layers whose public headers alone it may include
#   HEADER_LIBRARIES  the libraries that its headers include, and so its users need too
#   PUBLIC_HEADERS    installed with the library, as is `include` within a FOLDER
#   TARGET            for a layer outside libhypercircle, such as a program: its existing target
function(hypercircle_layer name)
  cmake_parse_arguments(PARSE_ARGV 1 ARG "" "TARGET;PUBLIC_HEADERS"
                        "FOLDER;SOURCES;USES;CALLS;LIBRARIES;HEADER_LIBRARIES")
  if(ARG_UNPARSED_ARGUMENTS OR NOT ARG_FOLDER)
    message(FATAL_ERROR "The layer ${name} needs FOLDER, and a keyword before each argument")
  endif()
  # Only earlier layers can be named, which rules out a cycle.
  foreach(other IN LISTS ARG_USES ARG_CALLS)
    if(NOT TARGET hypercircle_${other}_headers)
      message(FATAL_ERROR "The layer ${name} needs ${other}, which is not declared before it")
    endif()
  endforeach()

  set(root ${PROJECT_BINARY_DIR}/layers/${name})
  hypercircle_link_folders(${root} ${ARG_FOLDER})
  list(TRANSFORM ARG_FOLDER APPEND /include OUTPUT_VARIABLE public)
  hypercircle_public_headers(${name} ${public} ${ARG_PUBLIC_HEADERS})

  list(TRANSFORM ARG_USES REPLACE ".+" "hypercircle_\\0_headers")
  list(TRANSFORM ARG_CALLS REPLACE ".+" "hypercircle_\\0_public")
  add_library(hypercircle_${name}_headers INTERFACE)
  target_include_directories(hypercircle_${name}_headers
                             INTERFACE ${root} ${PROJECT_SOURCE_DIR}/core/include)
  target_link_libraries(
    hypercircle_${name}_headers INTERFACE hypercircle_${name}_public Eigen3::Eigen ${ARG_USES}
                                          ${ARG_CALLS} ${ARG_HEADER_LIBRARIES})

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
