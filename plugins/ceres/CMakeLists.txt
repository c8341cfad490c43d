# Ceres's own configuration fails obscurely without libunwind's headers.
find_path(UNWIND_INCLUDE_DIR libunwind.h)
hypercircle_require(UNWIND_INCLUDE_DIR libunwind-dev)
hypercircle_find(Ceres libceres-dev)

hypercircle_installed_plugin(ceres ceres.cc)
target_link_libraries(ceres_plugin PRIVATE Ceres::ceres)
