#include "load/trial.h"

#include "base/alloc.h"
#include "base/number.h"
#include "load/jobs.h"
#include "trace/trace.h"

#include <math.h>
#include <stdlib.h>
#include <sys/prctl.h>

struct job_times {
    double began, ended;
};

struct trial {
    struct executor *executor;
    const struct graph *graph;
    struct trial_options options;
    struct jobs jobs;
    struct trial **handles;  /* a job's state is the address of its entry, which gives both the trial and the node */
    struct task *tasks;      /* on a timetable */
    struct job_times *times; /* if jobs are timed */
    double first_due;
    _Alignas(LINE_BYTES) _Atomic uint32_t may_plan;
    uint32_t planned, planned_late;
};

static const struct task_type job_type;

static double due_time(const struct trial *trial, uint32_t level)
{
    return trial->first_due + level * trial->options.spacing_s;
}

/* Flat out, a job's task is made when it is ready. On a timetable it is made by planning, and waits. */
static void start_job(struct trial *trial, uint32_t node)
{
    if (trial->tasks)
        task_wake(trial->tasks[node]);
    else
        task_spawn(trial->executor, &job_type, &trial->handles[node]);
}

static uint32_t node_of(struct trial *const *handle)
{
    return (uint32_t)(handle - (*handle)->handles);
}

static enum task_status job_resume(void *handle, struct error *err)
{
    (void)err;
    struct trial *trial = *(struct trial **)handle;
    const struct links *after = &trial->graph->after;
    uint32_t node = node_of(handle);
    if (trial->times) {
        double began = clock_seconds();
        jobs_do(&trial->jobs, node);
        struct job_times times = trial->times[node] = (struct job_times){began, clock_seconds()};
        if (trace_is_on)
            trace_record((struct trace_event){times.began, times.ended, node, trial->graph->level_of[node], TRACE_JOB});
    } else {
        jobs_do(&trial->jobs, node);
    }
    for (uint32_t edge = after->starts[node]; edge < after->starts[node + 1]; edge++)
        if (jobs_arrive(&trial->jobs, after->nodes[edge]))
            start_job(trial, after->nodes[edge]);
    return TASK_DONE;
}

static void job_name(const void *handle, struct text *out)
{
    text_printf(out, "job %u", node_of(handle));
}

static const struct task_type job_type = {job_resume, NULL, job_name};

static enum task_status planner_resume(void *state, struct error *err)
{
    (void)err;
    struct trial *trial = state;
    const struct graph *graph = trial->graph;
    uint32_t first = trial->planned, may_plan = atomic_load_explicit(&trial->may_plan, memory_order_relaxed);
    uint32_t end = (uint32_t)smaller((uint64_t)first + trial->options.chunk, may_plan);
    double began = trial->tasks ? clock_seconds() : trace_now();
    for (uint32_t node = first; node < end; node++) {
        if (trial->tasks) {
            trial->tasks[node] = task_create(trial->executor, &job_type, &trial->handles[node]);
            trial->planned_late += began > due_time(trial, graph->level_of[node]);
        }
        if (jobs_plan(&trial->jobs, node, links_count(&graph->before, node) + trial->options.has_timetable))
            start_job(trial, node);
    }
    trial->planned = end;
    if (end > first)
        trace_span(TRACE_PLAN_CHUNK, began, first, end - first);
    if (end == graph->nodes)
        return TASK_DONE;
    return end < may_plan ? TASK_YIELDS : TASK_WAITS;
}

static void planner_name(const void *state, struct text *out)
{
    text_printf(out, "the planner at node %u", ((const struct trial *)state)->planned);
}

static const struct task_type planner_type = {planner_resume, NULL, planner_name};

static void release_level(struct trial *trial, uint32_t level)
{
    uint32_t first = trial->graph->level_starts[level], end = trial->graph->level_starts[level + 1];
    double began = trace_now();
    for (uint32_t node = first; node < end; node++)
        if (jobs_arrive(&trial->jobs, node))
            start_job(trial, node);
    trace_span(TRACE_LEVEL, began, level, end - first);
}

static void keep_timetable(struct trial *trial, struct task planner)
{
    const struct graph *graph = trial->graph;
    /* Linux lets a sleep run 50 microseconds over unless told otherwise, and 0 puts that back. */
    prctl(PR_SET_TIMERSLACK, 1UL);
    for (uint32_t level = 0, may_plan = 0; level < graph->levels;) {
        double plan_at =
            may_plan < graph->nodes ? due_time(trial, graph->level_of[may_plan]) - trial->options.pre_roll_s : INFINITY;
        clock_sleep_until(fmin(plan_at, due_time(trial, level)));
        if (plan_at <= due_time(trial, level)) {
            may_plan = (uint32_t)smaller((uint64_t)may_plan + trial->options.chunk, graph->nodes);
            atomic_store_explicit(&trial->may_plan, may_plan, memory_order_relaxed);
            task_wake(planner);
        } else {
            release_level(trial, level++);
        }
    }
    prctl(PR_SET_TIMERSLACK, 0UL);
}

static struct lateness lateness_of(const struct trial *trial)
{
    size_t nodes = trial->graph->nodes;
    double *late_s = alloc_zeroed(nodes, sizeof *late_s), total_s = 0;
    for (size_t node = 0; node < nodes; node++)
        total_s += late_s[node] = trial->times[node].began - due_time(trial, trial->graph->level_of[node]);
    number_sort(late_s, nodes);
    struct lateness lateness = {total_s / (double)nodes, late_s[nodes / 2], late_s[nodes * 99 / 100],
                                late_s[nodes - 1]};
    free(late_s);
    return lateness;
}

static void read_times(const struct trial *trial, struct trial_report *report)
{
    report->wall_s = 0;
    for (const struct job_times *times = trial->times; times < trial->times + trial->graph->nodes; times++) {
        report->real_s += times->ended - times->began;
        report->wall_s = fmax(report->wall_s, times->ended - trial->first_due);
    }
    if (trial->options.has_timetable)
        report->lateness = lateness_of(trial);
}

static struct executor_counts counts_since(const struct executor *executor, struct executor_counts then)
{
    struct executor_counts now = executor_counts(executor);
    return (struct executor_counts){now.resumptions - then.resumptions, now.buckets - then.buckets,
                                    now.steals - then.steals,           now.stolen - then.stolen,
                                    now.overflows - then.overflows,     now.parks - then.parks};
}

int trial_run(struct executor *executor, const struct graph *graph, const struct trial_options *options,
              struct trial_report *report, struct error *err)
{
    /* alloc_lines() touches its memory, so no page fault is timed. */
    struct trial trial = {
        .executor = executor,
        .graph = graph,
        .options = *options,
        .jobs = jobs_for(graph, (uint64_t)llround(options->job_s * options->rounds_per_s)),
        .handles = alloc_lines(graph->nodes, sizeof(struct trial *)),
        .tasks = options->has_timetable ? alloc_lines(graph->nodes, sizeof *trial.tasks) : NULL,
        .times = options->times_jobs ? alloc_lines(graph->nodes, sizeof *trial.times) : NULL,
        .may_plan = options->has_timetable ? 0 : graph->nodes,
    };
    for (uint32_t node = 0; node < graph->nodes; node++)
        trial.handles[node] = &trial;
    struct executor_counts counts = executor_counts(executor);
    struct task planner = task_create(executor, &planner_type, &trial);
    trial.first_due = clock_seconds() + (options->has_timetable ? options->pre_roll_s : 0);
    if (options->has_timetable)
        keep_timetable(&trial, planner);
    else
        task_wake(planner);
    int rc = executor_finish(executor, err);
    *report = (struct trial_report){
        .wall_s = clock_seconds() - trial.first_due,
        .nominal_s = (double)graph->weight * options->job_s,
        .counts = counts_since(executor, counts),
        .planned_late = trial.planned_late,
    };
    report->hash = jobs_exit_hash(&trial.jobs);
    if (trial.times)
        read_times(&trial, report);
    jobs_free(&trial.jobs);
    free(trial.handles);
    free(trial.tasks);
    free(trial.times);
    return rc;
}
