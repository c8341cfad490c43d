# hypercircle_add_plugin(name sources...) builds name.so, which exports its descriptor alone and
# does not link to the library. It is optimised unless a build type says otherwise. A plugin that
# uses plugin_class.h must also be linked to hypercircle::hypercircle.
function(hypercircle_add_plugin name)
  add_library(${name} MODULE ${ARGN})
  set_target_properties(${name} PROPERTIES PREFIX "" C_VISIBILITY_PRESET hidden
                                           CXX_VISIBILITY_PRESET hidden)
  target_link_libraries(${name} PRIVATE hypercircle::plugin m)
  target_compile_options(${name} PRIVATE $<$<CONFIG:>:-O2>)
  get_property(languages GLOBAL PROPERTY ENABLED_LANGUAGES)
  if(CXX IN_LIST languages)
    target_compile_features(${name} PRIVATE cxx_std_20)
  endif()
  # Visibility alone leaves the standard library's templates and any static library exported.
  target_link_options(${name} PRIVATE
                      "LINKER:--version-script=${CMAKE_CURRENT_FUNCTION_LIST_DIR}/plugin.map")
endfunction()
