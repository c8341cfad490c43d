hypercircle_find(dragonbox libdragonbox-dev)
hypercircle_find(nlohmann_json nlohmann-json3-dev)

hypercircle_layer(
  table
  FOLDER .
  SOURCES cbf.cc
          output.cc
          read/layout.cc
          read/records.cc
          reader.cc
          text/dates.cc
          text/names.cc
          text/numbers.cc
          text/precise.cc
          writer.cc
  LIBRARIES dragonbox::dragonbox nlohmann_json::nlohmann_json TBB::tbb
  HEADER_LIBRARIES fmt::fmt)
