#include "io/results/notes.h"

#include "base/number.h"
#include "io/results/layout.h"

#include <string.h>

/* A job killed between a note and its run's status leaves the note behind, and the rerun may make another. */
static void keep(struct notes *notes, struct kept_note note)
{
    size_t at = notes->count;
    while (at && notes->items[at - 1].run > note.run)
        at--;
    if (at && notes->items[at - 1].run == note.run) {
        notes->items[at - 1] = note;
        return;
    }
    memmove(notes->items + at + 1, notes->items + at, (notes->count++ - at) * sizeof note);
    notes->items[at] = note;
}

int results_read_notes(struct results *results, struct notes *notes, struct error *err)
{
    struct array *count = NULL, *runs = NULL, *statuses = NULL, *texts = NULL;
    int rc = results_require(results, NOTE_COUNT, &count, err);
    if (rc)
        return rc;
    if ((rc = results_require(results, NOTE_RUN, &runs, err)))
        return rc;
    if ((rc = results_require(results, NOTE_STATUS, &statuses, err)))
        return rc;
    if ((rc = results_require(results, NOTE_TEXT, &texts, err)))
        return rc;
    uint64_t made = array_at(count, 0).bits, stored = smaller(made, runs->cells);
    *notes = (struct notes){arena_zeroed(&results->arena, stored, sizeof *notes->items), 0, made - stored};
    struct text text = {0};
    for (uint64_t at = 0; at < stored && rc == 0; at++) {
        uint64_t run = array_at(runs, at).bits;
        text_clear(&text);
        rc = array_read_text(texts, at, &text, err);
        uint64_t status = array_at(statuses, at).bits;
        if (rc == 0 && status != STATUS_PENDING && array_at(results->status, run).bits == status)
            keep(notes, (struct kept_note){run, arena_printf(&results->arena, "%s", text_string(&text))});
    }
    text_free(&text);
    return rc ? rc : results_check(results, err);
}
