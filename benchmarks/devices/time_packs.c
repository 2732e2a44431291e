/* time_packs [DEVICE [STUDY]]: the same runs singly and in packs, in alternation. The first way is the baseline. */
#include "base/number.h"
#include "benchmarks/devices/bench.h"

#include <stdio.h>

enum { REPEATS = 5 };

static const struct way {
    const char *title;
    int tracks, pack;
    bool launches_each_tick;
} ways[] = {
    {"one run on one track, launched by the tick", 1, 1, true},
    {"one run on one track, in local memory", 1, 1, false},
    {"packs, launched by the tick", DEFAULT_TRACKS, 0, true},
    {"packs, in local memory", DEFAULT_TRACKS, 0, false},
};

enum { WAYS = COUNT_OF(ways) };

static double median(double *values)
{
    number_sort(values, REPEATS);
    return values[REPEATS / 2];
}

int main(int argc, char **argv)
{
    const char *line = argc > 2 ? argv[2] : "sir --set grid_width=64 --set grid_height=64 --steps 200 --reps 1024";
    struct device_info info;
    struct device *device = bench_device(argc > 1 ? argv[1] : NULL, &info);
    struct study *study = bench_study(line);
    struct device_study *device_studies[] = {bench_device_study(device, study), bench_device_study(device, study)};
    struct bench core = bench_on_core(study), found[WAYS];
    double rates[WAYS][REPEATS], ratios[WAYS][REPEATS];
    bool all_same = true;
    device_study_forbid_persistent(device_studies[1]);
    for (int repeat = 0; repeat < REPEATS; repeat++) {
        for (int at = 0; at < WAYS; at++) {
            struct interleaver_options options = {
                .tracks = ways[at].tracks, .pack = ways[at].pack, .budget = info.memory / 2};
            found[at] = bench_on_device(study, device_studies[ways[at].launches_each_tick], options);
            rates[at][repeat] = (double)found[at].runs / found[at].seconds;
            ratios[at][repeat] = found[0].seconds / found[at].seconds;
            all_same &= found[at].hash == core.hash;
        }
    }
    printf("%s: %s\n%-44s %10s %8s %13s\n", info.name, line, "", "runs/s", "ratio", "launches/run");
    for (int at = 0; at < WAYS; at++)
        printf("%-44s %10.0f %8.2f %13.3g\n", ways[at].title, median(rates[at]), median(ratios[at]),
               (double)found[at].launches / (double)found[at].runs);
    puts(all_same ? "Every way gave the CPU's results." : "THE RESULTS DIFFER FROM THE CPU'S.");
    device_study_destroy(device_studies[0]);
    device_study_destroy(device_studies[1]);
    study_destroy(study);
    device_destroy(device);
    return !all_same;
}
