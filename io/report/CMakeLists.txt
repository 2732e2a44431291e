# The package goes into Drove as text, as sources.h says.
file(GLOB files CONFIGURE_DEPENDS RELATIVE ${CMAKE_CURRENT_SOURCE_DIR} *.py *.css *.js)
drove_embed_files(drove_report io/report/sources.h plot_source ${files})
target_sources(drove_report PRIVATE launch.c)
target_link_libraries(drove_report PUBLIC drove_core)
