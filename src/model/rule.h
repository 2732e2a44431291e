/* Whether two texts of a model's C file state the same rule. */
#ifndef MODEL_RULE_H
#define MODEL_RULE_H

#include <stdint.h>

/* Returns 0 if they differ only in comments, white space and help texts, or if one is a built-in model and the other
 * lacks only its SENSED_IF. Otherwise it is the line of `given` on which
 * they part. */
int rule_first_change(const char *kept, const char *given);

/* The same for any two texts that differ only in comments, white space and help texts. */
uint64_t rule_hash(const char *source);

#endif
