# The package goes into Drove as text, as sources.h says.
file(GLOB files CONFIGURE_DEPENDS RELATIVE ${CMAKE_CURRENT_SOURCE_DIR} *.py *.css *.js)
set(texts "")
set(entries "")
foreach(file IN LISTS files)
  string(MAKE_C_IDENTIFIER text_of_${file} symbol)
  drove_embed(text ${symbol} ${CMAKE_CURRENT_SOURCE_DIR}/${file})
  string(APPEND texts "static ${text}")
  string(APPEND entries "{\"${file}\", ${symbol}},\n")
endforeach()
file(CONFIGURE OUTPUT sources.c @ONLY CONTENT [[
#include "io/plot/sources.h"
@texts@
const struct embedded_file plot_sources[] = {
@entries@};
const int plot_source_count = sizeof plot_sources / sizeof *plot_sources;
]])
add_library(drove_plot STATIC ${CMAKE_CURRENT_BINARY_DIR}/sources.c)
