hypercircle_find(NLopt libnlopt-dev)

hypercircle_installed_plugin(nlopt nlopt.cc)
target_link_libraries(nlopt_plugin PRIVATE NLopt::nlopt)
target_compile_definitions(nlopt_plugin PRIVATE NLOPT_VERSION_TEXT="${NLopt_VERSION}")
