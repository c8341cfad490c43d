add_subdirectory(plot)
