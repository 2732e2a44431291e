#include "model_tools/trial_data.h"

#include "io/inputs/data.h"
#include "plan/plan.h"

#include <string.h>

/* Of data whose size is left to their file. */
enum { MADE_UP_LENGTH = 100 };

/* Whether an option is `start`, the input's name, and then one of `marks`. */
static bool starts_with_input(const char *option, const char *start, const char *input, const char *marks)
{
    if (strncmp(option, start, strlen(start)) != 0)
        return false;
    option += strlen(start);
    return strncmp(option, input, strlen(input)) == 0 && strspn(option + strlen(input), marks);
}

bool trial_data_are_all_options(const struct model_check_options *options, const struct drove_schema *schema)
{
    int found = 0;
    for (int at = 0; at < options->run_option_count; at++)
        for (int data = 0; data < schema->data_count; data++)
            found += starts_with_input(options->run_options[at], "--input=", schema->data[data].name, "=.");
    return found == options->run_option_count;
}

bool trial_data_have_free_size(const struct drove_schema *schema)
{
    for (int at = 0; at < schema->data_count; at++)
        if (schema->data[at].axes[0] < 0 ||
            (schema->data[at].form == DROVE_DATA_MATRIX && schema->data[at].axes[1] < 0))
            return true;
    return false;
}

bool trial_data_is_given(const struct model_check_options *options, const char *input)
{
    for (int at = 0; at < options->run_option_count; at++)
        if (starts_with_input(options->run_options[at], "--input=", input, "=") ||
            starts_with_input(options->run_options[at], "--vary=" INPUT_PREFIX, input, "="))
            return true;
    return false;
}

/* Ones are a fair count, rate, probability and index. */
void trial_data_make_up(const struct drove_schema *schema, const struct drove_data_input *data, struct arena *arena,
                        struct text *csv)
{
    struct names names = data_columns(data, arena);
    int rows = data->axes[0] < 0 ? MADE_UP_LENGTH : schema->axes[data->axes[0]].length;
    int columns = data->axes[1] < 0 ? MADE_UP_LENGTH : schema->axes[data->axes[1]].length;
    columns = data->form == DROVE_DATA_MATRIX ? columns : data->form == DROVE_DATA_TABLE ? names.count : 1;
    for (int row = 0; row <= rows; row++) {
        text_printf(csv, row ? "%d" : "%.0d", row);
        for (int column = 0; column < columns; column++)
            text_printf(csv, ",%s", row ? "1" : names.count ? names_at(names, column) : "V");
        text_puts(csv, "\n");
    }
}
