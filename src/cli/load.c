/* `drove load`. */
#include "cli/commands.h"
#include "cli/load_report.h"
#include "cli/load_request.h"
#include "cli/say.h"

int command_load(const struct arguments *arguments, struct error *err)
{
    struct load_request request;
    int rc = load_request_read(&request, arguments, err);
    if (rc)
        return rc;
    struct text warnings = {0};
    rc = load_test_run(&request, load_report_print, &warnings, err);
    say_warnings(&warnings);
    text_free(&warnings);
    return rc;
}
