/* From a spec to the study of a job. Destroy `*out` whether or not these fail. */
#ifndef JOB_LOAD_STUDY_H
#define JOB_LOAD_STUDY_H

#include "io/spec/spec.h"
#include "job/options.h"
#include "mpi/comm.h"

/* Only the source's `root` and `path` are used. They must outlive the study. */
int load_study(const struct spec_source *source, const struct job_options *options, struct study **out,
               struct error *err);

/* Collective. Only rank 0 has a source and reads files; the others get the resolved spec and the inputs from it. */
int load_study_on_all(const struct comm *comm, const struct spec_source *source, const struct job_options *options,
                      struct study **out, struct error *err);

/* Fill a zeroed study from what study_serialize() wrote, which must outlive it. */
int load_serialized_study(struct bytes serialized, enum isa isa, struct study *study, struct error *err);

#endif
