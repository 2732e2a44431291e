/* Fitting what went wrong with a command, and the last that it printed, into its run's note. */
#include "runner/command/attempt.h"

#include "base/number.h"
#include "base/terminal.h"

/* Room that a note leaves for what is put before it. */
enum { TIMEOUT_WORDS = 48 };

/* Runs of blanks and control characters become one blank each, since room is short. */
static const char *on_one_line(const struct text *printed, struct text *line)
{
    char end[256], *words = end, *to = end;
    for (size_t at = printed->length - smaller(printed->length, sizeof end - 1); at < printed->length; at++)
        if ((unsigned char)printed->chars[at] > ' ' || (to > words && to[-1] != ' '))
            *to++ = (char)((unsigned char)printed->chars[at] > ' ' ? printed->chars[at] : ' ');
    *to = 0;
    while ((*words & 0xC0) == 0x80)
        words++;
    terminal_escape(line, text_trim(words));
    return text_string(line);
}

static void add_end(struct text *note, const char *lead, const char *words, size_t room)
{
    size_t skipped = strlen(words) - smaller(strlen(words), room);
    while ((words[skipped] & 0xC0) == 0x80)
        skipped++;
    if (words[skipped])
        text_printf(note, "%s%s%s", lead, skipped ? "..." : "", words + skipped);
}

/* The problem, and then the ends of standard error and standard output, which share what room is left. */
void attempt_write_note(const struct attempt *attempt, enum drove_halt halt, struct note *note)
{
    struct text lines[2] = {{0}}, whole = {0};
    const char *printed = on_one_line(&attempt->capture.printed[0], &lines[0]);
    const char *errors = attempt->gave_reason ? "" : on_one_line(&attempt->capture.printed[1], &lines[1]);
    size_t used =
        strlen(attempt->problem.text) + sizeof ": ...; output: ..." + (halt == DROVE_HALT_FAILED ? 0 : TIMEOUT_WORDS);
    size_t room = sizeof note->text - smaller(used, sizeof note->text);
    size_t for_errors = smaller(strlen(errors), room - smaller(strlen(printed), room / 2));
    text_puts(&whole, attempt->problem.text);
    add_end(&whole, whole.length ? ": " : "", errors, for_errors);
    add_end(&whole, whole.length ? "; output: " : "output: ", printed, room - for_errors);
    text_fit(note->text, sizeof note->text, text_string(&whole));
    text_free(&whole);
    text_free(&lines[0]);
    text_free(&lines[1]);
}
