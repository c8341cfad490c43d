add_subdirectory(table)
add_subdirectory(plot)
add_subdirectory(compare)
add_subdirectory(tune)
add_subdirectory(library)

# These link to the library.
add_subdirectory(experiments)
add_subdirectory(cli)
add_subdirectory(python)
