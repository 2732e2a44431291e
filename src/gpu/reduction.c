/* Setting a device up to reduce. The kernel is a program by itself, the same for every model. */
#include "gpu/device_study_kernels.h"

#include "gpu/source.h"
#include "reduce/plan.h"

/* Enough for the usual reducers, and for a series' points to be written side by side. */
enum { REDUCE_GROUP = 32 };

static void write_plan(const struct measure *measure, struct text *bytes)
{
    const struct observed *observed = &measure->observed;
    struct reduce_plan plan = {.reducer_count = (uint32_t)measure->reducer_count,
                               .first_fold = (uint32_t)measure_first_fold(measure)};
    if (observed->form) {
        plan.form = observed_form(observed);
        plan.rows = observed->rows;
        plan.column_count = (uint32_t)observed->column_count;
    }
    for (uint32_t at = 0; at < plan.column_count; at++)
        plan.matches[at] = observed->columns[at].rule;
    text_add(bytes, (const char *)&plan, sizeof plan);
    for (int at = 0; at < measure->reducer_count; at++)
        text_add(bytes, (const char *)&measure->reducers[at].rule, sizeof(struct reducer_rule));
    if (plan.rows)
        text_add(bytes, (const char *)observed->ticks, plan.rows * sizeof(double));
    for (uint32_t at = 0; at < plan.column_count; at++) {
        text_add(bytes, (const char *)observed->columns[at].values, plan.rows * sizeof(double));
        text_add(bytes, (const char *)observed->columns[at].spreads, plan.rows * sizeof(double));
    }
}

int reduction_prepare(struct device_study *device_study, struct error *err)
{
    struct text source = {0}, plan = {0};
    source_add(&source, "reduce", "#include \"reduce/driver.cl\"");
    int rc = program_build(device_study->device, &source, "", (const char *[]){"reduce"}, 1,
                           &device_study->kernels[KERNEL_REDUCE], err);
    text_free(&source);
    if (rc)
        return rc;
    cl_int status = device_study_size_group(device_study, KERNEL_REDUCE, REDUCE_GROUP);
    write_plan(&device_study->study->measure, &plan);
    if (status == CL_SUCCESS)
        device_study->reduce_plan = clCreateBuffer(
            device_study->device->context, CL_MEM_READ_ONLY | CL_MEM_COPY_HOST_PTR, plan.length, plan.chars, &status);
    text_free(&plan);
    return device_check(device_study->device, status, "taking the reducers", err);
}
