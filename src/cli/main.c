#include "base/names.h"
#include "cli/commands.h"
#include "cli/complete.h"
#include "cli/exit.h"
#include "cli/manual.h"
#include "cli/say.h"
#include "cli/slurm_files.h"
#include "io/results/results.h"
#include "job/load_study.h"
#include "job/stop.h"
#include "mpi/launcher.h"
#include "runner/subprocess/child.h"
#include "workers/device_subprocess.h"

#include <errno.h>
#include <string.h>

static const struct command_row commands[] = {
    {"run",
     "SPEC.toml|MODEL --out FILE.h5 [options]",
     "Run a study, alone or under mpirun or srun",
     1,
     1,
     GROUP_OUTPUT | GROUP_STUDY | GROUP_MACHINE | GROUP_PLACE,
     {.on_all = command_run},
     "  mpirun -np 2 --bind-to none drove run jobs/examples/sir_sweep.toml --out sir.h5\n"
     "  drove run sir --vary infection_rate=0.1:0.5:0.1 --steps 200 --reps 8 --out rates.h5\n"
     "  drove run ising --sample lhs:50 --vary temperature=1.5:3.5 --set grid_width=64 --set grid_height=64 \\\n"
     "      --warmup 1000 --series-every 0 --out ising.h5 --resume\n"},
    {"plan",
     "SPEC.toml|MODEL [options]",
     "Check a study and print its size, writing nothing",
     1,
     1,
     GROUP_OUTPUT | GROUP_STUDY | GROUP_MACHINE | GROUP_PLACE,
     {.alone = command_plan},
     "  drove plan jobs/examples/sir_sweep.toml\n"
     "  drove plan forest_fire --vary density=0.5:0.7:0.01 --reps 100 --stop 'Burning <= 0'\n"},
    {"models",
     "[MODEL] [--json]",
     "List the models, or describe one",
     0,
     1,
     GROUP_JSON,
     {.alone = command_models},
     "  drove models sir\n"},
    {"show",
     "FILE.h5 [options]",
     "Print progress, failures, the summary and each rank's share",
     1,
     1,
     GROUP_JSON | GROUP_SHOW,
     {.alone = command_show},
     "  drove show sir.h5 --column Infected:max\n"},
    {"export",
     "FILE.h5 [--table NAME]",
     "Print a table as CSV",
     1,
     1,
     GROUP_EXPORT,
     {.alone = command_export},
     "  drove export sir.h5 --table summary > summary.csv\n"},
    {"plot",
     "FILE.h5 --out REPORT.html [options]",
     "Draw a results file or a replay, as a report and as figures",
     1,
     1,
     GROUP_PLOT,
     {.alone = command_plot},
     "  drove plot sir.h5 --out sir.html\n"
     "  drove plot sir.h5 --column Infected:max --figures figures --format svg\n"},
    {"diff",
     "A.h5 B.h5",
     "Exit 0 if two files hold identical results, else 1 with the first difference",
     2,
     2,
     0,
     {.alone = command_diff},
     "  drove diff laptop.h5 cluster.h5\n"},
    {"merge",
     "SHARD.h5... --out FILE.h5",
     "Join the files that --shard wrote",
     1,
     MAX_SHARDS,
     GROUP_MERGE,
     {.alone = command_merge},
     "  drove merge shard-*.h5 --out sir.h5\n"},
    {"compact",
     "FILE.h5 [--out NEW.h5]",
     "Compress a finished file, to keep or to share",
     1,
     1,
     GROUP_COMPACT,
     {.alone = command_compact},
     "  drove compact sir.h5\n"},
    {"replay",
     "FILE.h5 --config C --replicate R --out STATES.h5 [options]",
     "Make a recorded run again, check its digest, and write its states",
     1,
     1,
     GROUP_REPLAY,
     {.alone = command_replay},
     "  drove replay sir.h5 --config 3 --replicate 0 --every 10 --out states.h5\n"},
    {"model",
     "new KIND NAME | check FILE.c [options] | check SPEC.toml | build FILE.c",
     "Start a model of your own, test it, or bundle it for nodes with no compiler",
     1,
     3,
     GROUP_STUDY,
     {.alone = command_model},
     "  drove model new automaton rumour\n"
     "  drove model new sequential foragers\n"
     "  drove model new serial fishery\n"
     "  drove model check fishery.c --set growth=2 --steps 500\n"
     "  drove model new command mine\n"
     "  drove model new python colony\n"
     "  drove model check mine.toml\n"
     "  drove model build rumour.c\n"},
    {"devices",
     "[options]",
     "Show the cores and devices, and where each rank would be placed",
     0,
     0,
     GROUP_PLACE | GROUP_JSON,
     {.on_all = command_devices},
     "  drove devices\n"
     "  mpirun -np 4 --map-by numa --bind-to numa drove devices\n"},
    {"load",
     "[options]",
     "Test and time the scheduler on a generated graph of jobs",
     0,
     0,
     GROUP_LOAD | GROUP_JSON,
     {.alone = command_load},
     "  drove load --preset trees --nodes 64 --dot trees.dot\n"
     "  drove load --preset bursts --spacing 1ms --pre-roll 5ms --trace load.json\n"
     "  drove load --preset mesh --job-time 5us --breaking-point\n"
     "  drove load --graphs 1000 --nodes 500 --job-time 0 --threads 130\n"},
};

static void print_overview(FILE *out)
{
    fputs(DROVE_PURPOSE "\n\nUsage: drove COMMAND [arguments]\n\nCommands:\n", out);
    for (int at = 0; at < COUNT_OF(commands); at++)
        fprintf(out, "  %-9s%s\n", commands[at].name, commands[at].about);
    fprintf(out, "\nExamples:\n%s%s%s", commands[0].examples, commands[3].examples, commands[4].examples);
    manual_print_ending(out);
}

static void print_help(const struct command_row *command)
{
    printf("%s.\n\nUsage: drove %s %s\n", command->about, command->name, command->usage);
    options_print_help(stdout, command->groups);
    printf("\nExamples:\n%s", command->examples);
}

static bool is_help(const char *word)
{
    return strcmp(word, "--help") == 0 || strcmp(word, "-h") == 0;
}

static bool asks_for_help(char *const *words)
{
    while (*words && !is_help(*words))
        words++;
    return *words != NULL;
}

static int parse(const struct command_row *command, char *const *words, struct arguments *arguments, struct error *err)
{
    int rc = arguments_parse(arguments, words, command->groups, err);
    if (rc == 0 && arguments->operand_count > command->most_operands)
        return error_at(err, NOWHERE, "'%.200s' is one argument too many; usage: drove %s %s",
                        arguments->operands[command->most_operands], command->name, command->usage);
    if (rc == 0 && arguments->operand_count < command->fewest_operands)
        return error_at(err, NOWHERE, "an argument is missing; usage: drove %s %s", command->name, command->usage);
    return rc;
}

/* Rank 0 speaks before MPI ends, since a launcher kills the other ranks once one has left with an error. */
static int run_on_all_ranks(const struct command_row *command, char *const *words)
{
    struct comm comm;
    struct arguments arguments = {0};
    struct error err = {{0}};
    if (command->run.on_all == command_run)
        stop_listen();
    int rc = comm_start(&comm, &err);
    rc = comm_agree(&comm, rc ? rc : parse(command, words, &arguments, &err), &err);
    if (rc == 0)
        rc = command->run.on_all(&comm, &arguments, &err);
    if (comm.rank == 0 && (rc == EXIT_INPUT || rc == EXIT_MACHINE))
        say_error(&err);
    comm_agree(&comm, 0, &err);
    comm_end();
    arguments_free(&arguments);
    return rc;
}

static int run_alone(char *const *words, struct error *err)
{
    bool is_help_command = strcmp(words[1], "help") == 0;
    const char *name = is_help_command ? words[2] : words[1];
    if (!name || is_help(name)) {
        print_overview(stdout);
        return 0;
    }
    if (strcmp(name, "--version") == 0) {
        puts("drove " DROVE_VERSION);
        return 0;
    }
    if (strcmp(words[1], "--man") == 0) {
        manual_print_page(commands, COUNT_OF(commands));
        return 0;
    }
    if (strcmp(words[1], "--slurm-functions") == 0) {
        fputs(slurm_files->text, stdout);
        return 0;
    }
    if (strcmp(words[1], "--complete") == 0) {
        complete_print(commands, COUNT_OF(commands), words + 2);
        return 0;
    }
    int index, rc = names_require(NAMES_OF(commands), name, "command", NOWHERE, &index, err);
    if (rc)
        return rc;
    if (is_help_command || asks_for_help(words + 2)) {
        print_help(&commands[index]);
        return 0;
    }
    struct arguments arguments;
    rc = parse(&commands[index], words, &arguments, err);
    if (rc == 0)
        rc = commands[index].run.alone(&arguments, err);
    arguments_free(&arguments);
    return rc;
}

/* Under a launcher every rank would say the same. Commands on files are left alone: each may have its own. */
static bool is_an_echo(int index)
{
    return launcher_rank() > 0 && (index < 0 || (commands[index].groups & (GROUP_STUDY | GROUP_PLACE | GROUP_LOAD)));
}

static int dispatch(int argc, char **argv)
{
    results_start_library();
    int index = argc > 1 ? names_find(NAMES_OF(commands), argv[1]) : -1;
    if (index >= 0 && commands[index].run.on_all && !asks_for_help(argv + 2))
        return run_on_all_ranks(&commands[index], argv);
    if (is_an_echo(index))
        return 0;
    if (argc < 2) {
        print_overview(stderr);
        return EXIT_INPUT;
    }
    struct error err = {{0}};
    int rc = run_alone(argv, &err);
    if ((fflush(stdout) || ferror(stdout)) && !*err.text)
        rc = error_of_machine(&err, "cannot write to standard output: %s", strerror(errno));
    if (rc && *err.text)
        say_error(&err);
    return rc;
}

int main(int argc, char **argv)
{
    if (argc == 2 && strcmp(argv[1], RUN_SUBPROCESS_ARGUMENT) == 0)
        return run_subprocess_main(load_serialized_study);
    if (argc == 2 && strcmp(argv[1], DEVICE_SUBPROCESS_ARGUMENT) == 0)
        return device_subprocess_main(load_serialized_study);
    exit_guard();
    exit_with(dispatch(argc, argv));
}
