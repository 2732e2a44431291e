/* A search's tables as CSV. A row that names a config also has its factors' values. */
#include "io/results/answer.h"
#include "io/results/printout.h"

#include <inttypes.h>

static int begin(struct printout *printout, struct answer *answer, struct error *err)
{
    int rc = results_read_answer(printout->results, answer, err);
    if (rc == 0 && !answer->algorithm)
        return error_at(err, NOWHERE, "%s holds no search, since its spec had no [search]", printout->results->path);
    return rc;
}

static int lack(const struct printout *printout, const struct answer *answer, const char *table, struct error *err)
{
    if (answer->told == 0)
        return error_at(err, NOWHERE, "the search in %s has no answer yet; carry on with --resume",
                        printout->results->path);
    return error_at(err, NOWHERE, "%s has no %s, since its algorithm, %s, makes none", printout->results->path, table,
                    answer->algorithm);
}

static void add_columns(struct printout *printout, uint64_t row)
{
    for (int at = 0; at < printout->count; at++)
        printout_add_cell(printout, printout->columns[at], row);
}

static void add_headings(struct printout *printout, const struct answer *answer, const char *leading)
{
    text_puts(&printout->line, leading);
    for (int at = 0; at < printout->count; at++)
        printout_add_name(printout, printout->columns[at]->name);
    for (int at = 0; at < answer->factor_count; at++)
        printout_add_name(printout, answer->factors[at]->name);
}

static void write_headings(struct printout *printout, const struct answer *answer, const char *leading)
{
    add_headings(printout, answer, leading);
    printout_end_line(printout);
}

static void add_factors(struct printout *printout, const struct answer *answer, uint64_t config)
{
    for (int at = 0; at < answer->factor_count; at++)
        printout_add_cell(printout, answer->factors[at], answer_cell_of(answer->factors[at], config));
}

static void end_with_factors(struct printout *printout, const struct answer *answer, uint64_t config)
{
    add_factors(printout, answer, config);
    printout_end_line(printout);
}

int export_search(struct printout *printout, struct error *err)
{
    static const char *const paths[] = {SEARCH_GROUP "batch", SEARCH_GROUP "origin", SEARCH_GROUP "original_config",
                                        SEARCH_GROUP "replicate_offset", SEARCH_GROUP "objective"};
    struct answer answer;
    struct array *origin = NULL;
    int rc = begin(printout, &answer, err);
    for (int at = 0; at < COUNT_OF(paths) && rc == 0; at++)
        rc = results_require(printout->results, paths[at], &printout->columns[printout->count++], err);
    if (rc || (rc = results_require(printout->results, SEARCH_GROUP "origin", &origin, err)))
        return rc;
    write_headings(printout, &answer, "config");
    for (uint64_t config = 0;
         config < origin->cells && array_at(origin, config).bits != ORIGIN_NONE && !ferror(printout->out); config++) {
        text_printf(&printout->line, "%" PRIu64, config);
        add_columns(printout, config);
        end_with_factors(printout, &answer, config);
    }
    return 0;
}

int export_best(struct printout *printout, struct error *err)
{
    struct answer answer;
    int rc = begin(printout, &answer, err);
    if (rc)
        return rc;
    struct array *ends[] = {results_find(printout->results, SEARCH_BEST_LOW),
                            results_find(printout->results, SEARCH_BEST_HIGH)};
    add_headings(printout, &answer, "place,config,objective,replicates");
    text_puts(&printout->line, answer.is_validated ? ",objective_ci95_low,objective_ci95_high" : "");
    printout_end_line(printout);
    for (uint64_t place = 0; place < answer.ranked; place++) {
        text_printf(&printout->line, "%" PRIu64, place);
        printout_add_cell(printout, answer.best, place);
        printout_add_cell(printout, answer.best_objective, place);
        printout_add_cell(printout, answer.best_replicates, place);
        add_factors(printout, &answer, array_at(answer.best, place).bits);
        for (int at = 0; at < COUNT_OF(ends) && answer.is_validated; at++)
            printout_add_cell(printout, ends[at], place);
        printout_end_line(printout);
    }
    return 0;
}

int export_archive(struct printout *printout, struct error *err)
{
    struct answer answer;
    const struct archive *archive = &answer.archive;
    int rc = begin(printout, &answer, err);
    if (rc || !archive->hits)
        return rc ? rc : lack(printout, &answer, "archive", err);
    write_headings(printout, &answer, "x_cell,y_cell,x_low,x_high,y_low,y_high,hits,config");
    for (uint64_t cell = 0; cell < archive->hits->cells && archive->lows[1]->cells; cell++) {
        const uint64_t along[] = {cell / archive->lows[1]->cells, cell % archive->lows[1]->cells};
        if (array_at(archive->occupants, cell).integer < 0)
            continue;
        text_printf(&printout->line, "%" PRIu64 ",%" PRIu64, along[0], along[1]);
        for (int axis = 0; axis < 2; axis++) {
            printout_add_cell(printout, archive->lows[axis], along[axis]);
            printout_add_cell(printout, archive->highs[axis], along[axis]);
        }
        printout_add_cell(printout, archive->hits, cell);
        printout_add_cell(printout, archive->occupants, cell);
        end_with_factors(printout, &answer, array_at(archive->occupants, cell).bits);
    }
    return 0;
}

int export_posterior(struct printout *printout, struct error *err)
{
    struct answer answer;
    const struct kept_posterior *posterior = &answer.posterior;
    int rc = begin(printout, &answer, err);
    if (rc || !posterior->configs)
        return rc ? rc : lack(printout, &answer, "posterior", err);
    if (posterior->generations == 0)
        return error_at(err, NOWHERE,
                        "%s has no posterior yet, since no generation is complete; that takes several times the "
                        "population in evaluations, so raise max_evaluations if need be, and use --resume",
                        printout->results->path);
    write_headings(printout, &answer, "particle,config,weight");
    for (uint64_t particle = 0; particle < posterior->configs->cells; particle++) {
        if (array_at(posterior->configs, particle).integer < 0)
            continue;
        text_printf(&printout->line, "%" PRIu64, particle);
        printout_add_cell(printout, posterior->configs, particle);
        printout_add_cell(printout, posterior->weights, particle);
        end_with_factors(printout, &answer, array_at(posterior->configs, particle).bits);
    }
    return 0;
}

int export_generations(struct printout *printout, struct error *err)
{
    struct answer answer;
    struct array *count = results_find(printout->results, SEARCH_GROUP "generations");
    const struct array *axis = results_find(printout->results, SEARCH_GROUP "generation");
    int rc = begin(printout, &answer, err);
    for (struct array *array = printout->results->first; array && axis; array = array->next)
        if (results_in_group(array, SEARCH_GROUP) && array_lies_along(array, axis))
            printout->columns[printout->count++] = array;
    if (rc || !count || !printout->count || answer.told == 0)
        return rc ? rc : lack(printout, &answer, "generations", err);
    printout_headings(printout, "generation");
    for (uint64_t row = 0; (int64_t)row < array_at(count, 0).integer && row < printout->columns[0]->cells; row++) {
        text_printf(&printout->line, "%" PRIu64, row);
        add_columns(printout, row);
        printout_end_line(printout);
    }
    return 0;
}
