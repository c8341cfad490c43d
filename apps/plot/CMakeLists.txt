add_library(hypercircle_plot STATIC axis.cc cells.cc chart.cc map.cc marks.cc raster.cc
                                    result_plot.cc text.cc)
hypercircle_source_target(hypercircle_plot)
target_link_libraries(hypercircle_plot PUBLIC hypercircle::hypercircle PRIVATE fmt::fmt)
