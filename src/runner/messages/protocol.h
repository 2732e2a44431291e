/* What a rank and its subprocesses say to each other, in the encoding of message.h. The rank asks, and each request has
 * one reply, whose type is the next. A field is an integer unless its sort is given.
 *
 * With a lane's subprocess:
 *
 *   1 STUDY          forks (flag): whether each run gets a fork of its own; study (bytes), from study_serialize();
 *                    site; checkpoints; bytes for shared beginnings
 *   2 READY          refusal (string): empty if the study was loaded
 *   3 RUN            runs, of which there is one
 *   4 OUTCOME        outcome; is_last (flag): the run changed the model's static variables, so the subprocess exits;
 *                    the job's error (string), or an empty one
 *
 * With a device's subprocess:
 *
 *   5 DEVICE_STUDY   the instruction set; the device's identity; is_gpu (flag); tracks; pack; threads; bytes on the
 *                    device; bytes on the host; timeout in seconds (real); study (bytes)
 *   6 DEVICE_READY   refusal (string): empty if the trial run passed; tracks; pack; warnings (string), a line each
 *   7 DEVICE_RUNS    runs, of which there may be none
 *   8 DEVICE_REPORT  is_lost (flag); slots; warnings (string); failure (string); a count, and each outcome
 *
 * These stand for several fields:
 *
 *   runs             A count of ranges. For each, its first run and its count of runs. In a search there follow, for
 *                    each config that the range touches, the offset of its replicates and its factors' values (reals)
 *   site             The members of a struct run_site: its flags, and then its strings, with an empty one for NULL
 *   checkpoints      The results file's path (string), or an empty one for none; the study's identity; the seconds
 *                    between checkpoints (real); a run's bytes
 *   outcome          run; seed; digest; ticks; status, stop reason and back end, as in run/outcome.h; build_ms, wall_ms
 *                    and weight (each a real); note (string); numbers (reals), laid out as measure/measure.h says */
#ifndef RUNNER_MESSAGES_PROTOCOL_H
#define RUNNER_MESSAGES_PROTOCOL_H

#include "base/ranges.h"
#include "run/checkpoint_folder.h"
#include "run/outcome.h"
#include "run/study.h"
#include "runner/messages/message.h"
#include "runner/site.h"

enum message_type {
    MESSAGE_STUDY = 1,
    MESSAGE_READY,
    MESSAGE_RUN,
    MESSAGE_OUTCOME,
    MESSAGE_DEVICE_STUDY,
    MESSAGE_DEVICE_READY,
    MESSAGE_DEVICE_RUNS,
    MESSAGE_DEVICE_REPORT
};

void message_put_study(struct text *message, const struct study *study);

void message_put_site(struct text *message, const struct run_site *site);
struct run_site message_take_site(struct message_reader *reader, struct arena *arena);

void message_put_checkpoints(struct text *message, const struct study *study);
/* They lack `warn`, and have no `results` if the study has no folder. */
struct checkpoint_options message_take_checkpoints(struct message_reader *reader, struct arena *arena);

void message_put_runs(struct text *message, const struct plan *plan, const struct range *ranges, size_t count);
/* Adds to `runs`, and in a search enters their configs among the plan's proposals. */
void message_take_runs(struct message_reader *reader, const struct plan *plan, struct ranges *runs);

void message_put_outcome(struct text *message, const struct study *study, const struct outcome *outcome);
/* The caller owns it. NULL if the reader is damaged. */
struct outcome *message_take_outcome(struct message_reader *reader, const struct study *study);

/* Take a string as an error's text. */
void message_take_error(struct message_reader *reader, struct error *err);

#endif
