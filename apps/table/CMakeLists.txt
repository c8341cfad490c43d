hypercircle_find(dragonbox libdragonbox-dev)
hypercircle_find(nlohmann_json nlohmann-json3-dev)

add_library(
  hypercircle_table STATIC
  cbf.cc
  output.cc
  read/layout.cc
  read/records.cc
  reader.cc
  text/dates.cc
  text/names.cc
  text/numbers.cc
  text/precise.cc
  writer.cc)
hypercircle_source_target(hypercircle_table)
target_include_directories(hypercircle_table PUBLIC ${PROJECT_SOURCE_DIR}/core/include)
target_link_libraries(
  hypercircle_table
  PUBLIC Eigen3::Eigen fmt::fmt
  PRIVATE dragonbox::dragonbox nlohmann_json::nlohmann_json TBB::tbb)
