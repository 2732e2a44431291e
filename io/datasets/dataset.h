/* A model's data from HDF5 and netCDF-4 files. Main thread only. */
#ifndef IO_DATASETS_DATASET_H
#define IO_DATASETS_DATASET_H

#include "io/inputs/dataset_request.h"

dataset_reader dataset_read;

#endif
