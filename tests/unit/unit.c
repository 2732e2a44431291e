#include "tests/unit/unit.h"

#include "base/hash.h"
#include "formats/toml_tree.h"
#include "io/spec/spec.h"
#include "model/automaton/automaton.h"

#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>

bool unit_is_full(void)
{
    const char *full = getenv("DROVE_FULL");
    return full && strcmp(full, "1") == 0;
}

uint64_t unit_random(uint64_t *state, uint64_t bound)
{
    *state += 0x9E3779B97F4A7C15U;
    return drove_hash_mix(*state) % bound;
}

struct study *unit_try_study(const char *spec, const char *initial, struct error *err)
{
    struct study *study = alloc_zeroed(1, sizeof *study);
    const struct kept_input kept[] = {{.name = "initial", .text = initial}, {0}};
    struct node *root;
    int rc = toml_tree_parse(spec, "spec", &study->arena, &root, err);
    if (rc == 0)
        rc = spec_read(&(struct spec_source){.root = root, .isa = isa_best(), .kept_inputs = initial ? kept : NULL},
                       study, err);
    if (rc == 0)
        return study;
    study_destroy(study);
    return NULL;
}

struct study *unit_study(const char *format, ...)
{
    char spec[4096];
    struct error err;
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(spec, sizeof spec, format, arguments);
    va_end(arguments);
    struct study *study = unit_try_study(spec, NULL, &err);
    if (!study) {
        fprintf(stderr, "%s\nin:\n%s\n", err.text, spec);
        abort();
    }
    return study;
}

int unit_cell(struct world *world, uint32_t x, uint32_t y)
{
    const struct drove_automaton_driver *driver = automaton_of(world)->driver;
    const struct drove_lattice *lattice = &automaton_of(world)->lattice;
    for (uint32_t state = 1; state < driver->states; state++) {
        uint32_t plane = drove_lattice_plane_of(driver->states, driver->counted, state, lattice->front);
        uint32_t rows = lattice->shape.rows;
        if (lattice->words[drove_lattice_row_start(lattice->shape, plane, y % rows) + x] >> y / rows & 1U)
            return (int)state;
    }
    return 0;
}

struct executor *unit_executor(int workers)
{
    struct executor *executor;
    struct error err;
    if (executor_create(&(struct executor_options){.workers = workers}, &executor, &err)) {
        fprintf(stderr, "%s\n", err.text);
        exit(1);
    }
    return executor;
}

void unit_name(const void *state, struct text *out)
{
    (void)state;
    text_puts(out, "a task");
}
