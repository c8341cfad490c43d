hypercircle_find(Boost libboost-program-options-dev COMPONENTS program_options)

set_property(DIRECTORY APPEND PROPERTY CMAKE_CONFIGURE_DEPENDS commands/commands.def)
file(STRINGS commands/commands.def commands REGEX "^HYPERCIRCLE_COMMAND")
list(TRANSFORM commands REPLACE "HYPERCIRCLE_COMMAND\\((.*)\\)" "commands/\\1.cc")

# A library, so that the Python package can provide the command too.
add_library(hypercircle_cli STATIC)
hypercircle_layer(
  cli
  FOLDER .
  TARGET hypercircle_cli
  SOURCES ${commands}
          frame/arguments.cc
          frame/progress.cc
          options/column_names.cc
          options/data.cc
          options/grid.cc
          options/model.cc
          options/output.cc
          options/plugins.cc
          options/points.cc
          options/queries.cc
          options/solver.cc
          options/tuned.cc
          program.cc
          results/infeasible.cc
          results/listing.cc
          results/picture.cc
          results/witness_file.cc
  USES experiments plot table
  LIBRARIES hypercircle::hypercircle hypercircle_experiments Boost::program_options TBB::tbb)

add_executable(hypercircle_program main.cc)
hypercircle_layer(program FOLDER . TARGET hypercircle_program LIBRARIES hypercircle_cli)
set_target_properties(hypercircle_program PROPERTIES OUTPUT_NAME hypercircle)
add_dependencies(hypercircle_program ceres_plugin nlopt_plugin)
