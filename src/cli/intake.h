/* From the command line to a study. Destroy `*out` whether or not these fail. */
#ifndef CLI_INTAKE_H
#define CLI_INTAKE_H

#include "cli/settings.h"
#include "mpi/comm.h"

/* From a spec file, or from a model's name and options. */
int intake_study(const struct arguments *arguments, const struct settings *settings, struct study **out,
                 struct error *err);

/* Collective. Only rank 0 reads files; the others get the resolved spec and the inputs from it. */
int intake_study_on_all(const struct comm *comm, const struct arguments *arguments, const struct settings *settings,
                        struct study **out, struct error *err);

/* Such as "sir: 10 configs x 16 replicates = 160 runs, to tick 600". */
void intake_describe(const struct study *study, struct text *out);

/* Fill a zeroed study from a serialized study, which must outlive it. */
int intake_deserialize(struct bytes serialized, enum isa isa, struct study *study, struct error *err);

#endif
