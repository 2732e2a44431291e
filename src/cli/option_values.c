#include "cli/option_values.h"

#include "base/number.h"

#include <string.h>

int option_time(const struct option_given *option, bool may_be_zero, double *seconds, struct error *err)
{
    if (option && !(number_parse_time(option->value, seconds) && (*seconds > 0 || may_be_zero)))
        return error_at(err, option->place, "this needs a time%s, such as %s", may_be_zero ? "" : " above 0",
                        option->group == GROUP_LOAD ? "500ns, 10us or 2ms" : "90, 15m, 2h or 01:30:00");
    return 0;
}

int option_size(const struct option_given *option, uint64_t *bytes, struct error *err)
{
    if (option && !(number_parse_size(option->value, bytes) && *bytes > 0))
        return error_at(err, option->place, "this needs a size above 0, such as 512M or 4G");
    return 0;
}

int option_count(const struct option_given *option, uint64_t least, uint64_t most, uint64_t *count, struct error *err)
{
    if (option && !(number_parse_count(option->value, count) && *count >= least && *count <= most))
        return error_at(err, option->place, "this needs a whole number from %s to %s", number_as_count(least).text,
                        number_as_count(most).text);
    return 0;
}

int option_count_or_auto(const struct option_given *option, uint64_t most, uint64_t *count, struct error *err)
{
    if (option && strcmp(option->value, "auto") != 0 && option_count(option, 1, most, count, err))
        return error_at(err, option->place, "this needs auto or a whole number from 1 to %.0f", (double)most);
    return 0;
}

struct side_file option_side_file(const struct option_given *option, const char *opening)
{
    return option ? (struct side_file){option->value, opening, option->place} : (struct side_file){0};
}
