/* What libFuzzer calls. DROVE_FUZZ_TARGET names the target, and without it the names are listed.
 * The target's seeds are first written to the folder DROVE_FUZZ_SEEDS, if that is set. */
#include "tests/fuzz/fuzz.h"

#include "base/files.h"
#include "model/catalogue.h"

#include <stdio.h>
#include <stdlib.h>

int LLVMFuzzerInitialize(const int *argc, char ***argv);
int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size);

/* Only these models, and one build of each, as none is ever stepped and they are slow to compile. */
extern const struct drove_model model_sir_baseline, model_probe_baseline, model_moss_baseline, model_herd_baseline,
    model_gossip_baseline;
const struct catalogue_entry catalogue[] = {{"sir", "", {&model_sir_baseline}},
                                            {"probe", "", {&model_probe_baseline}},
                                            {"moss", "", {&model_moss_baseline}},
                                            {"herd", "", {&model_herd_baseline}},
                                            {"gossip", "", {&model_gossip_baseline}}};
const int catalogue_size = COUNT_OF(catalogue);

static const struct fuzz_target *target;

int LLVMFuzzerInitialize(const int *argc, char ***argv)
{
    (void)argc, (void)argv;
    const char *name = getenv("DROVE_FUZZ_TARGET"), *folder = getenv("DROVE_FUZZ_SEEDS");
    for (int at = 0; (target = fuzz_target_at(at)) && !(name && strcmp(target->name, name) == 0); at++)
        if (!name)
            puts(target->name);
    if (!target && name)
        fprintf(stderr, "there is no target called %s\n", name);
    if (!target)
        exit(name ? EXIT_INPUT : EXIT_OK);
    for (int at = 0; folder && target->seeds[at].first; at++) {
        char path[4096];
        snprintf(path, sizeof path, "%s/seed-%d", folder, at);
        remove(path);
        if (!file_save_new(path, target->seeds[at].first, target->seeds[at].length)) {
            perror(path);
            exit(EXIT_MACHINE);
        }
    }
    return 0;
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    fuzz_run(target, (struct bytes){(const char *)data, size});
    return 0;
}
