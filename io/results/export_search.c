/* A search's tables as CSV. A row that names a config also has its factors' values. */
#include "io/results/answer.h"
#include "io/results/csv_writer.h"

#include <inttypes.h>

static int begin(struct csv_writer *writer, struct answer *answer, struct error *err)
{
    int rc = results_read_answer(writer->results, answer, err);
    if (rc == 0 && !answer->algorithm)
        return error_at(err, NOWHERE, "%s holds no search, since its spec had no [search]", writer->results->path);
    return rc;
}

static int lack(const struct csv_writer *writer, const struct answer *answer, const char *table, struct error *err)
{
    if (answer->told == 0)
        return error_at(err, NOWHERE, "the search in %s has no answer yet; carry on with --resume",
                        writer->results->path);
    return error_at(err, NOWHERE, "%s has no %s, since its algorithm, %s, makes none", writer->results->path, table,
                    answer->algorithm);
}

static void add_columns(struct csv_writer *writer, uint64_t row)
{
    for (int at = 0; at < writer->count; at++)
        csv_writer_add_cell(writer, writer->columns[at], row);
}

static void add_headings(struct csv_writer *writer, const struct answer *answer, const char *leading)
{
    text_puts(&writer->line, leading);
    for (int at = 0; at < writer->count; at++)
        csv_writer_add_name(writer, writer->columns[at]->name);
    for (int at = 0; at < answer->factor_count; at++)
        csv_writer_add_name(writer, answer->factors[at]->name);
}

static void write_headings(struct csv_writer *writer, const struct answer *answer, const char *leading)
{
    add_headings(writer, answer, leading);
    csv_writer_end_line(writer);
}

static void add_factors(struct csv_writer *writer, const struct answer *answer, uint64_t config)
{
    for (int at = 0; at < answer->factor_count; at++)
        csv_writer_add_cell(writer, answer->factors[at], answer_cell_of(answer->factors[at], config));
}

static void end_with_factors(struct csv_writer *writer, const struct answer *answer, uint64_t config)
{
    add_factors(writer, answer, config);
    csv_writer_end_line(writer);
}

static void end_headings_with_criteria(struct csv_writer *writer, const struct answer *answer)
{
    const struct kept_criteria *both[] = {&answer->front.objectives, &answer->requirements.all};
    for (int which = 0; which < COUNT_OF(both); which++)
        for (int at = 0; at < both[which]->count; at++)
            csv_writer_add_name(writer, both[which]->names[at]);
    csv_writer_end_line(writer);
}

static void end_with_criteria(struct csv_writer *writer, const struct answer *answer, uint64_t config)
{
    const struct kept_criteria *both[] = {&answer->front.objectives, &answer->requirements.all};
    add_factors(writer, answer, config);
    for (int which = 0; which < COUNT_OF(both); which++)
        for (uint64_t at = 0, count = (uint64_t)both[which]->count; at < count; at++)
            csv_writer_add_cell(writer, both[which]->values, config * count + at);
    csv_writer_end_line(writer);
}

int export_search(struct csv_writer *writer, struct error *err)
{
    static const char *const paths[] = {SEARCH_GROUP "batch", SEARCH_GROUP "origin", SEARCH_GROUP "original_config",
                                        SEARCH_GROUP "replicate_offset", SEARCH_GROUP "objective"};
    struct answer answer;
    struct array *origin = NULL;
    int rc = begin(writer, &answer, err);
    for (int at = 0; at < COUNT_OF(paths) && rc == 0; at++)
        rc = results_require(writer->results, paths[at], &writer->columns[writer->count++], err);
    if (rc || (rc = results_require(writer->results, SEARCH_GROUP "origin", &origin, err)))
        return rc;
    if (answer.requirements.miss)
        writer->columns[writer->count++] = answer.requirements.miss;
    add_headings(writer, &answer, "config");
    end_headings_with_criteria(writer, &answer);
    for (uint64_t config = 0;
         config < origin->cells && array_at(origin, config).bits != ORIGIN_NONE && !ferror(writer->out); config++) {
        text_printf(&writer->line, "%" PRIu64, config);
        add_columns(writer, config);
        end_with_criteria(writer, &answer, config);
    }
    return 0;
}

int export_best(struct csv_writer *writer, struct error *err)
{
    struct answer answer;
    int rc = begin(writer, &answer, err);
    if (rc)
        return rc;
    if (answer.front.configs)
        return error_at(err, NOWHERE, "%s has several objectives, so no config is the best; use --table front",
                        writer->results->path);
    struct array *ends[] = {results_find(writer->results, SEARCH_BEST_LOW),
                            results_find(writer->results, SEARCH_BEST_HIGH)};
    add_headings(writer, &answer, "place,config,objective,replicates");
    text_puts(&writer->line, answer.is_validated ? ",objective_ci95_low,objective_ci95_high" : "");
    csv_writer_end_line(writer);
    for (uint64_t place = 0; place < answer.ranked; place++) {
        text_printf(&writer->line, "%" PRIu64, place);
        csv_writer_add_cell(writer, answer.best, place);
        csv_writer_add_cell(writer, answer.best_objective, place);
        csv_writer_add_cell(writer, answer.best_replicates, place);
        add_factors(writer, &answer, array_at(answer.best, place).bits);
        for (int at = 0; at < COUNT_OF(ends) && answer.is_validated; at++)
            csv_writer_add_cell(writer, ends[at], place);
        csv_writer_end_line(writer);
    }
    return 0;
}

int export_front(struct csv_writer *writer, struct error *err)
{
    struct answer answer;
    int rc = begin(writer, &answer, err);
    if (rc)
        return rc;
    if (!answer.front.configs)
        return error_at(err, NOWHERE, "%s has no Pareto front, since its search had no list of objectives",
                        writer->results->path);
    add_headings(writer, &answer, "config");
    end_headings_with_criteria(writer, &answer);
    for (uint64_t place = 0; place < answer.front.length; place++) {
        text_printf(&writer->line, "%" PRIu64, array_at(answer.front.configs, place).bits);
        end_with_criteria(writer, &answer, array_at(answer.front.configs, place).bits);
    }
    return 0;
}

int export_archive(struct csv_writer *writer, struct error *err)
{
    struct answer answer;
    const struct archive *archive = &answer.archive;
    int rc = begin(writer, &answer, err);
    if (rc || !archive->hits)
        return rc ? rc : lack(writer, &answer, "archive", err);
    write_headings(writer, &answer, "x_cell,y_cell,x_low,x_high,y_low,y_high,hits,config");
    for (uint64_t cell = 0; cell < archive->hits->cells && archive->lows[1]->cells; cell++) {
        const uint64_t along[] = {cell / archive->lows[1]->cells, cell % archive->lows[1]->cells};
        if (array_at(archive->occupants, cell).integer < 0)
            continue;
        text_printf(&writer->line, "%" PRIu64 ",%" PRIu64, along[0], along[1]);
        for (int axis = 0; axis < 2; axis++) {
            csv_writer_add_cell(writer, archive->lows[axis], along[axis]);
            csv_writer_add_cell(writer, archive->highs[axis], along[axis]);
        }
        csv_writer_add_cell(writer, archive->hits, cell);
        csv_writer_add_cell(writer, archive->occupants, cell);
        end_with_factors(writer, &answer, array_at(archive->occupants, cell).bits);
    }
    return 0;
}

int export_posterior(struct csv_writer *writer, struct error *err)
{
    struct answer answer;
    const struct kept_posterior *posterior = &answer.posterior;
    int rc = begin(writer, &answer, err);
    if (rc || !posterior->configs)
        return rc ? rc : lack(writer, &answer, "posterior", err);
    if (posterior->is_tempered && posterior->particles == 0)
        return error_at(err, NOWHERE,
                        "%s has no posterior, since the likelihood's power has not reached 1; 'drove show' says why",
                        writer->results->path);
    if (posterior->generations == 0)
        return error_at(err, NOWHERE,
                        "%s has no posterior yet, since no generation is complete; that takes several times the "
                        "population in evaluations, so raise max_evaluations if need be, and use --resume",
                        writer->results->path);
    write_headings(writer, &answer, "particle,config,weight");
    for (uint64_t particle = 0; particle < posterior->configs->cells; particle++) {
        if (array_at(posterior->configs, particle).integer < 0)
            continue;
        text_printf(&writer->line, "%" PRIu64, particle);
        csv_writer_add_cell(writer, posterior->configs, particle);
        csv_writer_add_cell(writer, posterior->weights, particle);
        end_with_factors(writer, &answer, array_at(posterior->configs, particle).bits);
    }
    return 0;
}

int export_generations(struct csv_writer *writer, struct error *err)
{
    struct answer answer;
    struct array *count = results_find(writer->results, SEARCH_GROUP "generations");
    const struct array *axis = results_find(writer->results, SEARCH_GROUP "generation");
    int rc = begin(writer, &answer, err);
    for (struct array *array = writer->results->first; array && axis; array = array->next)
        if (results_in_group(array, SEARCH_GROUP) && array_lies_along(array, axis))
            writer->columns[writer->count++] = array;
    if (rc || !count || !writer->count || answer.told == 0)
        return rc ? rc : lack(writer, &answer, "generations", err);
    csv_writer_headings(writer, "generation");
    for (uint64_t row = 0; (int64_t)row < array_at(count, 0).integer && row < writer->columns[0]->cells; row++) {
        text_printf(&writer->line, "%" PRIu64, row);
        add_columns(writer, row);
        csv_writer_end_line(writer);
    }
    return 0;
}
