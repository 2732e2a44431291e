/* The files of this folder, as part of the program, so that it can be moved or installed alone. */
#ifndef IO_REPORT_SOURCES_H
#define IO_REPORT_SOURCES_H

#include "model/embedded.h"

/* The build generates these. */
extern const struct embedded_file plot_sources[];
extern const int plot_source_count;

#endif
