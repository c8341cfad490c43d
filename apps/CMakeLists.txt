add_subdirectory(table)
add_subdirectory(plot)
add_subdirectory(cli)
