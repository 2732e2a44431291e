/* A missing rule shows up inside Drove's own files, in words that do not say what to do. */
#ifndef IO_USER_MODEL_LACKING_H
#define IO_USER_MODEL_LACKING_H

/* For a model that does not compile: a rule that its kind needs and its text never names, or NULL. */
const char *lacking_rule(const char *kind, const char *source);

#endif
