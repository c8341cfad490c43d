add_library(hypercircle_plot STATIC axis.cc cells.cc chart.cc map.cc marks.cc raster.cc
                                    result_plot.cc text.cc)
hypercircle_source_target(hypercircle_plot)
target_include_directories(hypercircle_plot PUBLIC ${PROJECT_SOURCE_DIR}/core/include)
target_link_libraries(hypercircle_plot PUBLIC Eigen3::Eigen PRIVATE fmt::fmt)
