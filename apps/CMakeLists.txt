add_subdirectory(table)
add_subdirectory(plot)
