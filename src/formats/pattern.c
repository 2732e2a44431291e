#include "formats/pattern.h"

#include <string.h>

#define PCRE2_CODE_UNIT_WIDTH 8
#include <pcre2.h>

struct message {
    PCRE2_UCHAR text[160];
};

static struct message message_of(int code)
{
    struct message message = {{0}};
    pcre2_get_error_message(code, message.text, sizeof message.text);
    return message;
}

/* As bytes and not as UTF-8, which PCRE2 would check all over again for each match. */
static int compile(const char *pattern, struct place place, pcre2_code **code, struct error *err)
{
    int cause;
    PCRE2_SIZE offset;
    *code = pcre2_compile((PCRE2_SPTR)pattern, PCRE2_ZERO_TERMINATED, PCRE2_MULTILINE, &cause, &offset, NULL);
    if (*code)
        return 0;
    return error_at(err, place, "the pattern '%.200s' is wrong at character %zu: %s", pattern, offset,
                    (const char *)message_of(cause).text);
}

int pattern_check(const char *pattern, struct place place, struct error *err)
{
    pcre2_code *code;
    uint32_t groups = 0;
    int rc = compile(pattern, place, &code, err);
    if (rc)
        return rc;
    pcre2_pattern_info(code, PCRE2_INFO_CAPTURECOUNT, &groups);
    pcre2_code_free(code);
    if (groups == 0)
        return error_at(err, place, "the pattern '%.200s' needs a group round the number, as in 'loss = (\\S+)'",
                        pattern);
    if (groups > 1)
        return error_at(err, place,
                        "the pattern '%.200s' has %u groups; keep the one round the number, and write the others as "
                        "(?:...), or \\( for a bracket",
                        pattern, groups);
    return 0;
}

int pattern_find(const char *pattern, const char *text, const char *source, bool takes_first, struct text *found,
                 struct error *err)
{
    pcre2_code *code;
    int rc = compile(pattern, NOWHERE, &code, err), result = 0;
    if (rc)
        return rc;
    pcre2_match_data *match = pcre2_match_data_create(2, NULL);
    size_t length = strlen(text), first = PCRE2_UNSET, end = 0;
    for (size_t from = 0; from <= length && !(takes_first && first != PCRE2_UNSET);) {
        if ((result = pcre2_match(code, (PCRE2_SPTR)text, length, from, 0, match, NULL)) < 0)
            break;
        const PCRE2_SIZE *spans = pcre2_get_ovector_pointer(match);
        if (result == 2 && spans[3] > spans[2]) {
            first = spans[2];
            end = spans[3];
        }
        from = spans[1] > from ? spans[1] : from + 1;
    }
    if (result < 0 && result != PCRE2_ERROR_NOMATCH)
        rc = error_at(err, NOWHERE, "cannot search %.100s for '%.100s': %s", source, pattern,
                      (const char *)message_of(result).text);
    else if (first == PCRE2_UNSET)
        rc = error_at(err, NOWHERE, "nothing in %.100s matches '%.100s'", source, pattern);
    else
        text_add(found, text + first, end - first);
    pcre2_match_data_free(match);
    pcre2_code_free(code);
    return rc;
}
