#include "workers/program_sites.h"

#include "runner/command/command.h"
#include "workers/program_gpus.h"

struct run_needs program_needs(const struct study *study)
{
    const struct command *command = command_of(study);
    if (!command || !(command->cores || command->ranks || command->gpus))
        return (struct run_needs){0};
    return (struct run_needs){command_cores(command), command->gpus, command->cores == 0};
}

struct run_site *program_sites_create(const struct rank_placement *share, int count, bool pins, struct arena *arena)
{
    struct run_site *sites = arena_zeroed(arena, (size_t)count + 1, sizeof *sites);
    struct text text = {0};
    for (int at = 0; at < count; at++) {
        char cpus[sizeof share->limits.cpus];
        placement_describe(share->placement, at, cpus, sizeof cpus);
        sites[at].cpus = pins ? arena_printf(arena, "%s", cpus) : NULL;
        text_clear(&text);
        if (pins && placement_write_topology(share->placement, at, &text))
            sites[at].topology = arena_printf(arena, "%s", text.chars);
        text_clear(&text);
        if (share->slots.count && share->slots.gpus[at]) {
            program_gpus_show(share->slots.gpus[at], &text);
            sites[at].variables = arena_printf(arena, "%s", text_string(&text));
        }
    }
    text_free(&text);
    return sites;
}
