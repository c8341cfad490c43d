add_library(hypercircle_experiments STATIC experiments.cc hide.cc primer.cc)
hypercircle_source_target(hypercircle_experiments)
target_link_libraries(hypercircle_experiments PUBLIC hypercircle::hypercircle hypercircle_table
                                              PRIVATE hypercircle_plot fmt::fmt)
