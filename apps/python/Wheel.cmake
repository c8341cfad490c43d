# A wheel holds the module, the program and the plugins. `./run wheel` has auditwheel add the
# libraries that they load, under names that no other package can ask for.
# pyproject.toml points the install's folders into the package.
install(TARGETS hypercircle_python DESTINATION hypercircle COMPONENT python)
install(FILES _hypercircle_command.py DESTINATION . COMPONENT python)

set(plugins ceres_plugin nlopt_plugin)
set_property(TARGET hypercircle_python PROPERTY INSTALL_RPATH $ORIGIN/lib)
set_property(TARGET hypercircle PROPERTY INSTALL_RPATH $ORIGIN)
set_property(TARGET ${plugins} PROPERTY INSTALL_RPATH $ORIGIN/..)
set_property(TARGET hypercircle hypercircle_program hypercircle_python ${plugins}
             PROPERTY INSTALL_RPATH_USE_LINK_PATH ON)
