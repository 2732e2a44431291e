/* check_device [DEVICE [SCALE [STUDY]]]: run studies on an OpenCL device and on one CPU core, compare all their
 * results, and print how fast each was. Exits 0 only if they are identical. It needs nothing but OpenCL. */
#include "base/number.h"
#include "benchmarks/devices/outing.h"

#include <math.h>
#include <stdio.h>
#include <string.h>

#define SQUARE(side) " --set grid_width=" #side " --set grid_height=" #side
#define AWKWARD " --zip --vary grid_width=1,33,257,2,700 --vary grid_height=1,7,130,65,600"

static const struct trial {
    const char *title, *study;
    double replicates;
    bool fails; /* as it is meant to */
} trials[] = {
    {"sir, odd sizes, actions",
     "sir" AWKWARD " --steps 120 --set recovery_rate=0.3 --act seed_outbreak@0 --act seed_outbreak@9 --stats-every 2 "
     "--stop Infected<=0",
     2, false},
    {"ising, mixed sizes", "ising --zip --vary grid_width=2,34,700 --vary grid_height=2,66,900 --steps 20", 2, false},
    {"game_of_life, odd sizes", "game_of_life" AWKWARD " --warmup 5 --steps 40 --act clear@20 --act randomise@20", 2,
     false},
    {"forest_fire 64, to its end", "forest_fire" SQUARE(64) " --steps 1000 --series-every 0 --stop Burning<=0", 1000,
     false},
    {"sir 64", "sir" SQUARE(64) " --steps 200", 1000, false},
    {"sir 256", "sir" SQUARE(256) " --steps 200", 64, false},
    {"sir 1024", "sir" SQUARE(1024) " --steps 200", 4, false},
    {"game_of_life 1024", "game_of_life" SQUARE(1024) " --steps 200", 4, false},
    {"gray_scott 256", "gray_scott --steps 200", 4, false},
    {"boids 10,000", "boids --set num_agents=10000 --set world_width=450 --set world_height=450 --steps 10", 2, false},
    {"ants 2,000", "ants --steps 200 --act reset_colony@50", 4, false},
    {"wolf_sheep", "wolf_sheep --steps 200 --act cull_wolves@50", 4, false},
    {"wolf_sheep, failing", "wolf_sheep --steps 200 --set max_agents=700", 4, true},
    {"virus_network, rewiring", "virus_network --steps 200 --set keep_rewiring=true --set initial_outbreak_size=99", 4,
     false},
};

static bool check(struct device *device, const struct device_info *info, const struct trial *trial, double scale)
{
    char line[512];
    snprintf(line, sizeof line, "%s --reps %.0f", trial->study, ceil(trial->replicates * scale));
    struct study *study = outing_study(line);
    struct rig *rig = outing_rig(device, study);
    struct outing core = outing_on_core(study);
    struct outing found =
        outing_on_device(study, rig, (struct interleaver_orders){.tracks = DEFAULT_TRACKS, .budget = info->memory / 2});
    bool is_same = found.hash == core.hash && core.not_ok == (trial->fails ? core.runs : 0);
    printf("%-27s %8llu  %-9s %10.2e %10.2e %10.3g %13.3g\n", trial->title, (unsigned long long)found.runs,
           is_same ? "identical" : "DIFFERENT", found.updates / found.seconds, core.updates / core.seconds,
           core.seconds / found.seconds, (double)found.launches / (double)found.runs);
    fflush(stdout);
    rig_destroy(rig);
    study_destroy(study);
    return is_same;
}

int main(int argc, char **argv)
{
    const struct trial *chosen[COUNT_OF(trials)];
    int chosen_count = 0;
    for (int at = 0; at < COUNT_OF(trials); at++)
        if (argc <= 3 || strncmp(trials[at].title, argv[3], strlen(argv[3])) == 0)
            chosen[chosen_count++] = &trials[at];
    double scale = 0;
    if (argc > 4 || !chosen_count || (argc > 1 && *argv[1] == '-') ||
        (argc > 2 && !(number_parse(argv[2], &scale) && scale > 0))) {
        fprintf(stderr,
                "usage: %s [DEVICE [SCALE [STUDY]]]\nDEVICE is an index, GPUs first, or part of a name. SCALE "
                "multiplies the "
                "runs; it is 32 for a GPU, and otherwise 1. STUDY is the start of the titles to run, such as sir.\n",
                argv[0]);
        return EXIT_INPUT;
    }
    struct device_info info;
    struct device *device = outing_device(argc > 1 ? argv[1] : NULL, &info);
    bool all_same = true;
    scale = scale > 0 ? scale : (info.is_gpu ? 32 : 1);
    printf("%s; %s; %llu compute units; its arithmetic is the host's\n\n", info.name, info.driver,
           (unsigned long long)info.compute_units);
    printf("%-27s %8s  %-9s %10s %10s %10s %13s\n", "study", "runs", "results", "updates/s", "one core", "ratio",
           "launches/run");
    for (int at = 0; at < chosen_count; at++)
        all_same &= check(device, &info, chosen[at], scale);
    device_destroy(device);
    return !all_same;
}
