/* Handing this folder's package to a Python that can run it. */
#ifndef IO_REPORT_LAUNCH_H
#define IO_REPORT_LAUNCH_H

#include "base/error.h"

/* `arguments` are those that command.py takes. Returns its exit code, having let it print any error of its own. A
 * signal to stop is passed on, and then ends this process too. */
int report_launch(const char *const *arguments, int count, void (*warn)(const char *line), struct error *err);

#endif
