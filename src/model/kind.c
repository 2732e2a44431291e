#include "model/kind.h"

#include "base/hash.h"
#include "drove/maths.h"

#include <math.h>
#include <stdio.h>

const struct kind *kind_of(const struct drove_model *model)
{
    static const struct kind *const kinds[] = {
        [DROVE_KIND_AUTOMATON] = &automaton_kind,  [DROVE_KIND_GRID] = &grid_kind,
        [DROVE_KIND_AGENTS] = &agents_kind,        [DROVE_KIND_NETWORK] = &network_kind,
        [DROVE_KIND_SERIAL] = &serial_kind,        [DROVE_KIND_COMMAND] = &command_kind,
        [DROVE_KIND_SEQUENTIAL] = &sequential_kind};
    return kinds[model->kind];
}

/* NaNs differ between processors. */
bool kind_can_save(const struct drove_model *model)
{
    const struct kind *kind = kind_of(model);
    return kind->save && (!kind->can_save || kind->can_save(model));
}

uint64_t kind_digest_stats(const double *stats, int count)
{
    uint64_t digest = 0;
    for (int at = 0; at < count; at++)
        digest = drove_hash_mix(digest + 1 +
                                (isnan(stats[at]) ? UINT64_MAX : (union drove_maths_bits){.real = stats[at]}.bits));
    return digest;
}

void kind_describe_failure(uint32_t tick, const char *why, struct note *note)
{
    snprintf(note->text, sizeof note->text, "failed at tick %u: %.*s", tick, DROVE_DIAGNOSTIC_CHARS - 1, why);
}

void kind_describe_diagnostics(const struct drove_diagnostics *diagnostics, struct note *note)
{
    const struct drove_diagnostic *failure = &diagnostics->failure, *refusal = &diagnostics->refusal;
    if (failure->after_tick)
        kind_describe_failure(failure->after_tick - 1, failure->text, note);
    else if (refusal->after_tick)
        snprintf(note->text, sizeof note->text, "an action at tick %u was refused: %.*s", refusal->after_tick - 1,
                 DROVE_DIAGNOSTIC_CHARS - 1, refusal->text);
}

int kind_check_raster(const struct input *input, uint32_t width, uint32_t height, const struct column sides[2],
                      struct error *err)
{
    if (!input->path)
        return 0;
    if (width > sides[0].low || height > sides[1].low)
        return error_at(err, input->place,
                        "%s is %u by %u cells, which does not fit a grid of %g by %g; raise %s and %s", input->path,
                        width, height, sides[0].low, sides[1].low, sides[0].param.id, sides[1].param.id);
    if (!input->raster.is_pattern && !input->may_be_padded && (width < sides[0].high || height < sides[1].high))
        return error_at(
            err, input->place,
            "%s is %u by %u cells, which does not fill a grid of %g by %g; lower %s and %s, or give the key "
            "pad = true to start the rest as 0",
            input->path, width, height, sides[0].high, sides[1].high, sides[0].param.id, sides[1].param.id);
    return 0;
}
