# A wheel holds the module, the program, the plugins and the libraries that they load.
# pyproject.toml points the install's folders into the package.
install(TARGETS hypercircle_python DESTINATION hypercircle COMPONENT python)
install(FILES _hypercircle_command.py DESTINATION . COMPONENT python)

set(plugins ceres_plugin nlopt_plugin)
set_property(TARGET hypercircle_python PROPERTY INSTALL_RPATH $ORIGIN/lib)
set_property(TARGET hypercircle PROPERTY INSTALL_RPATH $ORIGIN)
set_property(TARGET ${plugins} PROPERTY INSTALL_RPATH $ORIGIN/..)
set(files)
foreach(target hypercircle hypercircle_program hypercircle_python ${plugins})
  # Unlike a RUNPATH, an RPATH also serves the libraries' own dependencies.
  target_link_options(${target} PRIVATE LINKER:--disable-new-dtags)
  list(APPEND files $<TARGET_FILE:${target}>)
endforeach()

install(CODE "set(files \"${files}\")" COMPONENT python)
install(
  CODE [[
    file(GET_RUNTIME_DEPENDENCIES LIBRARIES ${files} RESOLVED_DEPENDENCIES_VAR libraries
         PRE_EXCLUDE_REGEXES "^(ld-linux|lib(c|m|mvec|dl|rt|pthread|gcc_s|stdc..|hypercircle)[.]so)")
    # A wheel cannot hold links, so each library is copied under the name that is asked for.
    foreach(library IN LISTS libraries)
      cmake_path(GET library FILENAME name)
      file(REAL_PATH ${library} contents)
      file(INSTALL ${contents} DESTINATION ${CMAKE_INSTALL_PREFIX}/hypercircle/lib RENAME ${name})
    endforeach()
  ]]
  COMPONENT python)
