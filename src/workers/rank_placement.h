/* A rank's part of its node: the cores and devices that fall to it, as agreed with the node's other ranks. */
#ifndef WORKERS_RANK_PLACEMENT_H
#define WORKERS_RANK_PLACEMENT_H

#include "gpu/device.h"
#include "place/placement.h"
#include "workers/options.h"

/* Which devices to list. Looking for them starts their drivers, which takes time. */
enum survey { SURVEY_NONE, SURVEY_USABLE, SURVEY_ALL };

struct rank_placement {
    struct placement *placement;
    struct cpu_limits limits;
    struct device_info seen[MAX_DEVICES];
    int seen_count;
    int first_usable, usable_count; /* those that the options allow */
    struct error advice;            /* on a GPU that OpenCL does not list, or empty */
    /* Once agreed. */
    int node_index, node_ranks;
    struct node_cores node_cores;
    int workers;
    struct run_slots slots; /* if runs have needs */
    int users[MAX_DEVICES]; /* ranks that have each device; 0 if this one does not */
    bool is_near[MAX_DEVICES];
};

/* Look at this rank's own cores and devices. Free the rank's placement whether or not this fails. */
int rank_placement_survey(struct rank_placement *share, const struct workers_options *options, enum survey survey,
                          struct error *err);
void rank_placement_free(struct rank_placement *share);

/* Collective over the node, through `gather`, which gives every rank's bytes in a block to be freed. */
void rank_placement_agree(struct rank_placement *share, const struct workers_options *options,
                          void *(*gather)(const void *mine, int size_each, int *index, int *count));

#endif
