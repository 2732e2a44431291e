/* `drove compact`. */
#include "job/compact.h"

#include "base/number.h"
#include "base/terminal.h"
#include "cli/commands.h"
#include "cli/say.h"

int command_compact(const struct arguments *arguments, struct error *err)
{
    struct compaction compaction = {.path = arguments->operands[0],
                                    .out = arguments_value(arguments, OPTION_COMPACT_OUT),
                                    .replaces = arguments_find(arguments, OPTION_COMPACT_OVERWRITE) != NULL};
    int rc = compact_results(&compaction, err);
    say_warnings(&compaction.warnings);
    text_free(&compaction.warnings);
    if (rc == 0 && compaction.was_compact)
        terminal_printf(stderr, "%s is compact already, and its checksum holds\n", compaction.path);
    else if (rc == 0)
        terminal_printf(stderr, "compacted %s from %s to %s%s%s\n", compaction.path,
                        number_as_size((double)compaction.bytes_before).text,
                        number_as_size((double)compaction.bytes_after).text, compaction.out ? ", in " : "",
                        compaction.out ? compaction.out : "");
    return rc;
}
