#include "cli/given_spec.h"

#include "base/hash.h"
#include "cli/option_spec.h"
#include "formats/toml_tree.h"
#include "io/spec/worker.h"
#include "jit/bundle.h"

#include <string.h>
#include <sys/stat.h>

static bool names_a_spec(const char *operand)
{
    const struct catalogue_entry *entry;
    const char *dot = strrchr(operand, '.');
    struct error unused;
    struct stat facts;
    if (catalogue_find(operand, NOWHERE, &entry, &unused) == 0 || bundle_is_path(operand) ||
        (worker_is_named(operand) && strcmp(operand, WORKER_MODEL) != 0))
        return false;
    return dot || strchr(operand, '/') || stat(operand, &facts) == 0;
}

static int read_spec_file(const struct arguments *arguments, const char *path, struct arena *arena, struct node **root,
                          struct error *err)
{
    for (const struct option_given *at = arguments->options; at < arguments->options + arguments->option_count; at++)
        if (at->group == GROUP_STUDY)
            return error_at(err, at->place, "this shapes the results, so it belongs in %s and not beside it", path);
    struct spec_source source = {.path = path, .out = arguments_value(arguments, OPTION_OUT)};
    char *text;
    int rc = spec_read_file(&source, NULL, arena, &path, &text, err);
    return rc ? rc : toml_tree_parse(text, path, arena, root, err);
}

int given_spec_read(const struct arguments *arguments, struct arena *arena, struct spec_source *source,
                    struct error *err)
{
    const char *operand = arguments->operands[0];
    struct node *root = NULL;
    source->path = names_a_spec(operand) ? operand : NULL;
    int rc = source->path ? read_spec_file(arguments, operand, arena, &root, err)
                          : option_spec_build(arguments, operand, arena, &root, err);
    source->root = root;
    return rc;
}

/* Collective. Rank 0's word would win in silence, so a rank that was told something else says so. */
static int check_same_study(const struct comm *comm, const struct arguments *arguments, struct error *err)
{
    uint64_t mine = hash_bytes(0, arguments->operands[0], strlen(arguments->operands[0]));
    for (const struct option_given *at = arguments->options; at < arguments->options + arguments->option_count; at++)
        if (!(at->group & (GROUP_MACHINE | GROUP_PLACE)))
            mine += hash_bytes(0, at->place.source, strlen(at->place.source));
    uint64_t leader = mine;
    comm_broadcast(&leader, sizeof leader);
    int rc = mine == leader
                 ? 0
                 : error_at(err, NOWHERE,
                            "the study or --out differs from rank 0's; only options that never change results may");
    return comm_agree(comm, rc, err);
}

int given_spec_read_once(const struct comm *comm, struct arguments *arguments, struct spec_source *source,
                         struct error *err)
{
    int rc = check_same_study(comm, arguments, err);
    if (rc)
        return rc;
    return comm_agree(comm, comm->rank == 0 ? given_spec_read(arguments, &arguments->arena, source, err) : 0, err);
}
