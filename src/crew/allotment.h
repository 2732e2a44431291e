/* A rank's part of its node: the cores and devices that fall to it, as settled with the node's other ranks. */
#ifndef CREW_ALLOTMENT_H
#define CREW_ALLOTMENT_H

#include "crew/orders.h"
#include "gpu/device.h"
#include "place/placement.h"

/* Which devices to list. Looking for them starts their drivers, which takes time. */
enum survey { SURVEY_NONE, SURVEY_USABLE, SURVEY_ALL };

struct allotment {
    struct placement *placement;
    struct grant grant;
    struct device_info seen[MAX_DEVICES];
    int seen_count;
    int first_usable, usable_count; /* those that the orders allow */
    struct error advice;            /* on a GPU that OpenCL does not list, or empty */
    /* Once settled. */
    int node_index, node_ranks;
    struct node_cores node_cores;
    int workers;
    int users[MAX_DEVICES]; /* ranks that have each device; 0 if this one does not */
    bool is_near[MAX_DEVICES];
};

/* Look at this rank's own cores and devices. Free the allotment whether or not this fails. */
int allotment_survey(struct allotment *allotment, const struct crew_orders *orders, enum survey survey,
                     struct error *err);
void allotment_free(struct allotment *allotment);

/* Collective over the node, through `gather`, which gives every rank's bytes in a block to be freed. */
void allotment_settle(struct allotment *allotment, const struct crew_orders *orders,
                      void *(*gather)(const void *mine, int size_each, int *index, int *count));

#endif
