#include "cli/manual.h"

#include "base/process.h"
#include "model/catalogue.h"

#include <libgen.h>
#include <stdlib.h>
#include <string.h>

static const struct drove_named exit_codes[] = {{"0", "done"},
                                                {"1", "the machine failed"},
                                                {"2", "bad input, nothing written"},
                                                {"3", "done, but some runs are not ok"},
                                                {"75", "stopped early and saved"}};

static const struct drove_named variables[] = {
    {"DROVE_CC", "the compiler for a model of your own (cc)"},
    {"DROVE_CFLAGS", "more flags for it"},
    {"DROVE_CACHE_DIR", "where compiled models and kernels are kept ($XDG_CACHE_HOME/drove, or ~/.cache/drove)"},
    {"DROVE_DEVICE_TIMEOUT", "how long an OpenCL device may go without answering before the job ends (10m)"},
    {"DROVE_PYTHON", "a Python with h5py and matplotlib, for 'drove plot' (python3)"},
    {"TMPDIR", "where scratch folders go (/tmp)"}};

static const struct drove_named files[] = {{"share/doc/drove", "the manual"},
                                           {"share/drove/jobs/examples", "specs to run or copy"},
                                           {"share/drove/jobs/slurm", "scripts for sbatch"},
                                           {"share/drove/kernels/models", "the source of the built-in models"},
                                           {"include/drove", "the headers that a model includes"}};

/* The examples name files under jobs/, which someone with only an installation has yet to find. */
static void print_home_of_jobs(FILE *out)
{
    struct arena arena = {0};
    char *program = realpath(THIS_PROGRAM, NULL);
    char *jobs =
        program ? realpath(arena_printf(&arena, "%s/" DROVE_DATA_FROM_BIN "/jobs", dirname(program)), NULL) : NULL;
    if (jobs)
        fprintf(out, "Example specs and Slurm scripts are in %s.\n", jobs);
    free(jobs);
    free(program);
    arena_free(&arena);
}

void manual_print_ending(FILE *out)
{
    fputs("\nExit codes:\n", out);
    for (int at = 0; at < COUNT_OF(exit_codes); at++)
        fprintf(out, "  %-9s%s\n", exit_codes[at].name, exit_codes[at].help);
    fputs("\n'drove COMMAND --help' lists a command's options, and 'drove --version' prints the version.\n", out);
    print_home_of_jobs(out);
}

/* Left alone, roff would typeset hyphens and quotes as a shell cannot take them, and obey a line that begins with a
 * full stop. */
static void put_text(const char *text, size_t length)
{
    static const char special[] = "-\\'~^";
    static const char *const escapes[] = {"\\-", "\\e", "\\(aq", "\\(ti", "\\(ha"};
    for (size_t at = 0; at < length; at++) {
        const char *found = strchr(special, text[at]);
        if (text[at] == '.' && (at == 0 || text[at - 1] == '\n'))
            fputs("\\&", stdout);
        if (found)
            fputs(escapes[found - special], stdout);
        else
            putchar(text[at]);
    }
}

static void put(const char *before, const char *text, const char *after)
{
    fputs(before, stdout);
    put_text(text, strlen(text));
    fputs(after, stdout);
}

/* `form` may be NULL. */
static void print_item(const char *name, const char *form, const char *help)
{
    put(".TP\n\\fB", name, "\\fR");
    if (form)
        put(" \\fI", form, "\\fR");
    put("\n", help, "\n");
}

static void print_items(const struct drove_named *items, int count)
{
    for (int at = 0; at < count; at++)
        print_item(items[at].name, NULL, items[at].help);
}

static void print_usage(const struct command_row *command)
{
    for (const char *form = command->usage; form;) {
        const char *end = strstr(form, " | ");
        put(".SY \"drove ", command->name, "\"\n");
        put_text(form, end ? (size_t)(end - form) : strlen(form));
        puts("\n.YS");
        form = end ? end + strlen(" | ") : NULL;
    }
}

/* The first command that takes all of this one's options, which may be itself. */
static const struct command_row *first_with_options(const struct command_row *commands,
                                                    const struct command_row *command)
{
    while (command->groups & ~commands->groups)
        commands++;
    return commands;
}

/* Options that an earlier command has explained are only named. */
static void print_options(const struct command_row *command, const struct command_row *explainer)
{
    const char *heading = "";
    struct text help = {0};
    for (enum option_id id = 0; id < OPTIONS; id++) {
        const struct option_row *option = option_row(id);
        if (!(option->group & command->groups))
            continue;
        bool is_new_heading = strcmp(heading, option_heading(option->group)) != 0;
        heading = option_heading(option->group);
        if (is_new_heading)
            put(".PP\n", heading, explainer ? "" : ":\n");
        if (is_new_heading && explainer)
            put(", as for \\fBdrove ", explainer->name, "\\fR:\n");
        option_write_help(id, &help);
        if (explainer)
            put("\\fB", option->name, "\\fR\n");
        else
            print_item(option->name, option->form, help.chars);
    }
    text_free(&help);
}

static void print_command(const struct command_row *commands, const struct command_row *command)
{
    const struct command_row *explainer = first_with_options(commands, command);
    put(".SS drove ", command->name, "\n");
    put("", command->about, ".\n");
    print_options(command, explainer != command && (command->groups & GROUP_STUDY) ? explainer : NULL);
    put(".PP\nExamples:\n.PP\n.EX\n", command->examples, ".EE\n");
}

void manual_print_page(const struct command_row *commands, int count)
{
    puts(".TH DROVE 1 \"\" \"drove " DROVE_VERSION "\" \"User Commands\"\n.nr HY 0\n.nh\n.ad l\n"
         ".SH NAME\ndrove \\- run ensembles of simulations into one HDF5 file\n.SH SYNOPSIS");
    for (int at = 0; at < count; at++)
        print_usage(&commands[at]);
    puts(".SH DESCRIPTION\n" DROVE_PURPOSE "\n"
         "The results are the same bits on any number of ranks, threads or devices,\n"
         "and a killed job carries on with \\fB\\-\\-resume\\fR.\n.PP\n"
         "A \\fIMODEL\\fR is the name of a built-in model, a C file or a bundle.\n"
         "An option's default is in parentheses.\n"
         "Every command takes \\fB\\-\\-help\\fR, and \\fBdrove \\-\\-version\\fR prints the version.\n.SH COMMANDS");
    for (int at = 0; at < count; at++)
        print_command(commands, &commands[at]);
    puts(".SH MODELS");
    for (int at = 0; at < catalogue_size; at++)
        print_item(catalogue[at].name, NULL, catalogue[at].builds[ISA_LEVEL_BASELINE]->schema.about);
    puts(".SH EXIT STATUS");
    print_items(exit_codes, COUNT_OF(exit_codes));
    puts(".SH ENVIRONMENT");
    print_items(variables, COUNT_OF(variables));
    puts(".SH FILES\nThese are under the prefix that Drove was installed in, such as \\fI/usr\\fR.");
    print_items(files, COUNT_OF(files));
    puts(".SH SEE ALSO\n.BR mpirun (1),\n.BR sbatch (1)");
}
