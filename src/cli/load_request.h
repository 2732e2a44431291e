/* The options of `drove load`. */
#ifndef CLI_LOAD_REQUEST_H
#define CLI_LOAD_REQUEST_H

#include "cli/options.h"
#include "load/load_test.h"

int load_request_read(struct load_request *request, const struct arguments *arguments, struct error *err);

#endif
