/* The GPUs that a rank can hand to the programs that it starts, and the variables that show a program only some. No
 * driver is started. */
#ifndef WORKERS_PROGRAM_GPUS_H
#define WORKERS_PROGRAM_GPUS_H

#include "base/text.h"
#include "place/device_assignment.h"

/* Those that CUDA_VISIBLE_DEVICES or one of its kin lists, or else all of NVIDIA's or AMD's that may be opened. */
void program_gpus_list(struct visible_devices *gpus);

/* Add NAME=VALUE lines. `chosen` has a bit for each GPU of that list. */
void program_gpus_show(uint64_t chosen, struct text *variables);

#endif
