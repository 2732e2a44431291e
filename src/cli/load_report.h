/* What `drove load` found, for people or as JSON. */
#ifndef CLI_LOAD_REPORT_H
#define CLI_LOAD_REPORT_H

#include "load/load_test.h"

void load_report_print(const struct load_findings *findings);

#endif
