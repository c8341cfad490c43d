hypercircle_layer(
  plot
  FOLDER .
  SOURCES axis.cc
          chart.cc
          map.cc
          marks.cc
          result_plot.cc
          style.cc
          text.cc
          results/cells.cc
          results/raster.cc
          results/scene.cc
  USES table)
