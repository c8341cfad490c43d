add_library(hypercircle_plot STATIC axis.cc chart.cc map.cc marks.cc result_plot.cc text.cc
                                    results/cells.cc results/raster.cc results/scene.cc)
hypercircle_source_target(hypercircle_plot)
target_link_libraries(hypercircle_plot PUBLIC hypercircle::hypercircle PRIVATE hypercircle_table fmt::fmt)
