/* check_device links with nothing but OpenCL. It runs no commands, so it does without Jansson and PCRE2. */
#include "formats/json.h"
#include "formats/pattern.h"
#include "runner/worker/worker.h"

static int refuse(struct error *err)
{
    return error_of_machine(err, "check_device cannot run a command");
}

int json_path_check(const char *path, struct place place, struct error *err)
{
    (void)path, (void)place;
    return refuse(err);
}

int json_find_number(const char *text, const char *source, const char *path, double *number, struct error *err)
{
    (void)text, (void)source, (void)path;
    *number = 0;
    return refuse(err);
}

int worker_parse_greeting(const char *line, struct arena *arena, struct node **greeting, struct error *err)
{
    (void)line, (void)arena, (void)greeting;
    return refuse(err);
}

int worker_parse_reply(const char *line, struct arena *arena, struct worker_reply *reply, struct error *err)
{
    (void)line, (void)arena, (void)reply;
    return refuse(err);
}

int pattern_check(const char *pattern, struct place place, struct error *err)
{
    (void)pattern, (void)place;
    return refuse(err);
}

int pattern_find(const char *pattern, const char *text, const char *source, bool takes_first, struct text *found,
                 struct error *err)
{
    (void)pattern, (void)text, (void)source, (void)takes_first, (void)found;
    return refuse(err);
}
