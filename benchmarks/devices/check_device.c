/* check_device [--as-h100] [DEVICE [SCALE [STUDY]]]: run studies on an OpenCL device and on one CPU core, compare all
 * their results, and print what each cost. Exits 0 only if they are identical. It needs nothing but OpenCL. */
#include "base/number.h"
#include "benchmarks/devices/bench.h"

#include <math.h>
#include <stdio.h>
#include <string.h>
#include <unistd.h>

#define SQUARE(side) " --set grid_width=" #side " --set grid_height=" #side
#define AWKWARD " --zip --vary grid_width=1,33,257,2,700 --vary grid_height=1,7,130,65,600"
#define FLOCK(agents, side) "boids --set num_agents=" #agents " --set world_width=" #side " --set world_height=" #side

static const struct trial {
    const char *title, *study;
    double replicates, gpu_replicates;
    bool fails; /* as it is meant to */
} trials[] = {
    {"sir, odd sizes, actions",
     "sir" AWKWARD " --steps 120 --set recovery_rate=0.3 --act seed_outbreak@0 --act seed_outbreak@9 --stats-every 2 "
     "--stop Infected<=0",
     2, 64, false},
    {"ising, mixed sizes", "ising --zip --vary grid_width=2,34,700 --vary grid_height=2,66,900 --steps 20", 2, 64,
     false},
    {"game_of_life, odd sizes", "game_of_life" AWKWARD " --warmup 5 --steps 40 --act clear@20 --act randomise@20", 2,
     64, false},
    {"forest_fire 64, to its end", "forest_fire" SQUARE(64) " --steps 1000 --series-every 0 --stop Burning<=0", 1000,
     50000, false},
    {"sir 64", "sir" SQUARE(64) " --steps 200", 10000, 100000, false},
    {"sir 256", "sir" SQUARE(256) " --steps 200", 64, 8000, false},
    {"sir 1024", "sir" SQUARE(1024) " --steps 200", 4, 2000, false},
    {"game_of_life 1024", "game_of_life" SQUARE(1024) " --steps 200", 4, 2000, false},
    {"gray_scott 256", "gray_scott --steps 200", 4, 500, false},
    {"boids 10,000", FLOCK(10000, 450) " --steps 10", 2, 64, false},
    {"boids 3,000, in one bin", FLOCK(3000, 5) " --steps 3", 2, 64, false},
    {"ants 2,000", "ants --steps 200 --act reset_colony@50", 4, 2000, false},
    {"wolf_sheep", "wolf_sheep --steps 200 --act cull_wolves@50", 4, 500, false},
    {"wolf_sheep, failing", "wolf_sheep --steps 200 --set max_agents=700", 4, 128, true},
    {"virus_network, rewiring", "virus_network --steps 200 --set keep_rewiring=true --set initial_outbreak_size=99", 4,
     500, false},
};

struct setup {
    struct device *device;
    struct device_info info;
    double scale, copy_rate;
};

static bool check(const struct setup *setup, const struct trial *trial)
{
    char line[512];
    snprintf(line, sizeof line, "%s --reps %.0f", trial->study,
             ceil((setup->info.is_gpu ? trial->gpu_replicates : trial->replicates) * setup->scale));
    struct study *study = bench_study(line);
    struct device_study *device_study = bench_device_study(setup->device, study);
    struct bench core = bench_on_core(study);
    struct interleaver_options options = {
        .tracks = DEFAULT_TRACKS, .budget = setup->info.memory / 2, .threads = (int)sysconf(_SC_NPROCESSORS_ONLN)};
    struct bench found = bench_on_device(study, device_study, options);
    bool is_same = found.hash == core.hash && core.not_ok == (trial->fails ? core.runs : 0);
    double runs = (double)found.runs;
    printf("%-27s %7.0f  %-9s %9.2e %9.2e %7.3g %9.3g %9.0f %9.1f %9.1f %6.1f%% %6.1f%%\n", trial->title, runs,
           is_same ? "identical" : "DIFFERENT", found.updates / found.seconds, core.updates / core.seconds,
           core.seconds / found.seconds, (double)found.launches / runs, (double)found.bus_bytes / runs,
           found.busy_s / runs * 1e6, found.pool_s / runs * 1e6,
           2 * found.state_bytes / found.seconds / setup->copy_rate * 100, found.waiting_s / found.seconds * 100);
    fflush(stdout);
    device_study_destroy(device_study);
    study_destroy(study);
    return is_same;
}

static int show_usage(void)
{
    fputs("usage: check_device [--as-h100] [DEVICE [SCALE [STUDY]]]\n"
          "DEVICE is an index, GPUs first, or part of a name. SCALE multiplies the runs, of which a GPU has more.\n"
          "STUDY is the start of the titles to run, such as sir. --as-h100 sizes packs as an H100 would have them.\n",
          stderr);
    return EXIT_INPUT;
}

int main(int argc, char **argv)
{
    bool simulates = argc > 1 && strcmp(argv[1], "--as-h100") == 0;
    argc -= simulates, argv += simulates;
    const struct trial *chosen[COUNT_OF(trials)];
    int chosen_count = 0;
    for (int at = 0; at < COUNT_OF(trials); at++)
        if (argc <= 3 || strncmp(trials[at].title, argv[3], strlen(argv[3])) == 0)
            chosen[chosen_count++] = &trials[at];
    struct setup setup = {.scale = 1};
    if (argc > 4 || !chosen_count || (argc > 1 && *argv[1] == '-') ||
        (argc > 2 && !(number_parse(argv[2], &setup.scale) && setup.scale > 0)))
        return show_usage();
    setup.device = bench_device(argc > 1 ? argv[1] : NULL, &setup.info);
    setup.copy_rate = bench_copy_rate(setup.device);
    printf("%s; %s; %llu compute units; copies %.3g GB/s; its arithmetic is the host's\n", setup.info.name,
           setup.info.driver, (unsigned long long)setup.info.compute_units, setup.copy_rate / 1e9);
    if (simulates) {
        bench_simulate_h100(setup.device, &setup.info);
        puts("SIMULATED: packs and submissions are sized as for an H100. The speeds are this device's own.");
    }
    printf("\n%74s ------------- for each run ------------  -- share of --\n", "");
    printf("%-27s %7s  %-9s %9s %9s %7s %9s %9s %9s %9s %7s %7s\n", "study", "runs", "results", "updates/s", "one core",
           "ratio", "launches", "bus bytes", "host us", "pool us", "copying", "a core");
    bool all_same = true;
    for (int at = 0; at < chosen_count; at++)
        all_same &= check(&setup, chosen[at]);
    device_destroy(setup.device);
    return !all_same;
}
