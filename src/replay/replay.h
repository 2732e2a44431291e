/* Making one recorded run again, checking its digest, and writing its states. */
#ifndef REPLAY_REPLAY_H
#define REPLAY_REPLAY_H

#include "replay/recorded.h"

struct replay_options {
    uint64_t config, replicate; /* both within the file */
    uint32_t every;             /* ticks from one frame to the next */
    struct given_file out;
    bool overwrite;
    struct recorded_options recorded;
    /* These speak at once, since a run that crashed may end this process too. */
    void (*warn)(const char *line);
    void (*saved)(const char *out, uint32_t last_tick, uint64_t frames, bool has_digest);
};

int replay_run(struct results *results, const struct replay_options *options, struct error *err);

#endif
