/* The data for the trial of `drove model check`, if the model declares any. */
#ifndef MODEL_TOOLS_TRIAL_DATA_H
#define MODEL_TOOLS_TRIAL_DATA_H

#include "base/alloc.h"
#include "base/text.h"
#include "common/model.h"
#include "model_tools/check.h"

/* Whether every option, if there are any, gives data or says how to read them. */
bool trial_data_are_all_options(const struct model_check_options *options, const struct drove_schema *schema);

/* Whether some size is FROM_FILE. */
bool trial_data_have_free_size(const struct drove_schema *schema);

bool trial_data_is_given(const struct model_check_options *options, const char *input);

/* A file of the declared shape, to be read with the key in_order. */
void trial_data_make_up(const struct drove_schema *schema, const struct drove_data_input *data, struct arena *arena,
                        struct text *csv);

#endif
