/* What a program is started with: its words, its variables and its CPUs.
 *
 * An MPI launcher takes no notice of the CPUs that it was given, and binds its ranks to the machine's first cores. So
 * hwloc, which Open MPI and MPICH both ask, is shown a machine that has only the run's own. */
#include "runner/command/attempt.h"

#include "base/files.h"

#include <sys/mman.h>
#include <unistd.h>

/* Launchers that share a folder for their sessions remove it from under each other, and one that is killed leaves it.
 * So each has its own, beside the run's. */
#define SESSION_ENDING ".mpi"

/* Holds the site's topology, or is 0. */
static int topology_file;

void command_enter_site(const struct run_site *site)
{
    if (site->cpus)
        process_pin_thread(site->cpus);
    int file = site->topology ? memfd_create("drove-topology", MFD_CLOEXEC) : -1;
    if (file > 0 && write(file, site->topology, strlen(site->topology)) == (ssize_t)strlen(site->topology))
        topology_file = file;
}

void command_remove_folder(struct text *folder)
{
    struct text session = {0};
    text_printf(&session, "%s" SESSION_ENDING, folder->chars);
    if (access(session.chars, F_OK) == 0)
        scratch_remove(&session);
    text_free(&session);
    /* Most programs leave it empty, and walking it takes a dozen calls. */
    if (rmdir(folder->chars) == 0)
        text_free(folder);
    scratch_remove(folder);
}

static const char *filled(const struct command *command, const char *word, const struct command_run *run,
                          struct arena *arena)
{
    struct text text = {0};
    struct error checked_before;
    command_fill(command, word, run, NOWHERE, &text, &checked_before);
    word = arena_printf(arena, "%s", text_string(&text));
    text_free(&text);
    return word;
}

const char **command_words(const struct command *command, const struct command_run *run, struct arena *arena)
{
    const char **words =
        arena_zeroed(arena, (size_t)(command->launcher_count + command->word_count) + 4, sizeof *words);
    int count = 0;
    if (command->ranks && !command->launcher_count) {
        words[count++] = "mpirun";
        words[count++] = "-np";
        words[count++] = arena_printf(arena, "%d", command->ranks);
    }
    for (int at = 0; at < command->launcher_count; at++)
        words[count++] = filled(command, command->launcher[at], run, arena);
    for (int at = 0; at < command->word_count; at++)
        words[count++] = filled(command, command->words[at], run, arena);
    return words;
}

struct environment {
    const char **variables;
    size_t count;
    struct arena *arena;
};

static bool is_among(const char *variable, const char *const *others, size_t count)
{
    size_t length = strcspn(variable, "=") + 1;
    for (size_t at = 0; at < count; at++)
        if (strncmp(variable, others[at], length) == 0)
            return true;
    return false;
}

/* The first to set a variable wins. */
static void add(struct environment *environment, const char *variable)
{
    if (!is_among(variable, environment->variables, environment->count))
        environment->variables[environment->count++] = variable;
}

static bool starts_with_any(const char *variable, struct names prefixes)
{
    for (int at = 0; at < prefixes.count; at++)
        if (strncmp(variable, names_at(prefixes, at), strlen(names_at(prefixes, at))) == 0)
            return true;
    return false;
}

/* With these, a program that uses MPI would take itself for one of this job's ranks. */
static bool is_the_launchers(const char *variable)
{
    static const char *const prefixes[] = {"OMPI_",      "PMIX_",         "PMI_",          "ORTE_",
                                           "PRTE_",      "HYDRA_",        "SLURM_STEP",    "SLURM_PMI",
                                           "SLURM_MPI_", "SLURM_PROCID=", "SLURM_LOCALID="};
    return starts_with_any(variable, NAMES_OF(prefixes)) &&
           strncmp(variable, "OMPI_ALLOW_", strlen("OMPI_ALLOW_")) != 0;
}

/* Either makes hwloc pass over a file that it is given. */
static bool hides_topology(const char *variable)
{
    static const char *const prefixes[] = {"HWLOC_COMPONENTS=", "HWLOC_SYNTHETIC="};
    return topology_file && starts_with_any(variable, NAMES_OF(prefixes));
}

/* For Open MPI 4, Open MPI 5, MPICH and Intel MPI, whether Drove starts the launcher or the user's script does. */
static void add_for_launchers(struct environment *environment, const struct command *command, const char *folder)
{
    /* They would otherwise ask the scheduler for the job's nodes, and spread over them all. */
    static const char *const on_this_node[] = {"OMPI_MCA_ras=^slurm,tm,lsf,gridengine",
                                               "OMPI_MCA_plm=^slurm,tm,lsf",
                                               "PRTE_MCA_ras=^slurm,pbs,lsf,gridengine",
                                               "PRTE_MCA_plm=^slurm,tm,lsf",
                                               "HYDRA_RMK=user",
                                               "I_MPI_HYDRA_RMK=user"};
    struct arena *arena = environment->arena;
    int cores = command->cores ? command->cores : 1;
    for (int at = 0; at < COUNT_OF(on_this_node); at++)
        add(environment, on_this_node[at]);
    add(environment, arena_printf(arena, "OMPI_MCA_orte_tmpdir_base=%s" SESSION_ENDING, folder));
    add(environment, "OMPI_MCA_rmaps_base_oversubscribe=1");
    if (topology_file) {
        add(environment, arena_printf(arena, "HWLOC_XMLFILE=/proc/%ld/fd/%d", (long)getpid(), topology_file));
        add(environment, "HWLOC_THISSYSTEM=1");
    }
    if (command->ranks && topology_file) {
        add(environment, arena_printf(arena, "OMPI_MCA_rmaps_base_mapping_policy=slot:PE=%d", cores));
        add(environment, arena_printf(arena, "PRTE_MCA_rmaps_default_mapping_policy=slot:PE=%d", cores));
        add(environment, arena_printf(arena, "HYDRA_BINDING=core:%d", cores));
    } else if (command->ranks) {
        add(environment, "OMPI_MCA_hwloc_base_binding_policy=none");
        add(environment, "PRTE_MCA_hwloc_default_binding_policy=none");
    }
    add(environment, "PRTE_MCA_rmaps_default_mapping_policy=:oversubscribe");
}

const char **command_environment(const struct command *command, const struct run_site *site,
                                 const struct command_run *run, const char *folder, struct arena *arena)
{
    enum { MOST_OF_OUR_OWN = 32 };
    size_t inherited = 0;
    while (environ[inherited])
        inherited++;
    size_t most = inherited + (size_t)command->variable_count + MOST_OF_OUR_OWN;
    struct environment environment = {arena_zeroed(arena, most, sizeof(char *)), 0, arena};
    add(&environment, arena_printf(arena, "PWD=%s", folder));
    char *rest = site->variables ? arena_printf(arena, "%s", site->variables) : NULL;
    for (const char *line; rest && (line = strtok_r(rest, "\n", &rest));)
        add(&environment, line);
    for (const struct command_pair *at = command->variables; at < command->variables + command->variable_count; at++)
        add(&environment, arena_printf(arena, "%s=%s", at->name, filled(command, at->value, run, arena)));
    add_for_launchers(&environment, command, folder);
    size_t own = environment.count;
    for (char **at = environ; *at; at++)
        if (!is_the_launchers(*at) && !hides_topology(*at) && !is_among(*at, environment.variables, own))
            environment.variables[environment.count++] = *at;
    return environment.variables;
}
