/* What a results file needs from the file system: enough room, and a name that appears all at once. */
#ifndef IO_RESULTS_DISK_H
#define IO_RESULTS_DISK_H

#include "base/error.h"
#include "base/ranges.h"

#include <stdbool.h>
#include <stdint.h>

/* Whether `path` leads to the open file. */
bool disk_has_name(int descriptor, const char *path);

/* open(), for a name that another node may only just have given. */
int disk_open_afresh(const char *path, int flags);

/* For writing, though another node may only just have named it. */
int disk_open(const char *path, int *descriptor, struct error *err);

bool disk_is_nfs(const char *path);

/* Whether it is on NFS, Lustre or GPFS. */
bool disk_is_remote(const char *path);

int disk_check_room(const char *path, double bytes, struct error *err);

/* A file is made under its name with this ending. */
#define DRAFT_ENDING ".partial"

/* Make a new draft of `path` as a copy, with the same holes. Fails first if there is no room to fill those. */
int disk_copy(const char *from, const char *draft, const char *path, struct error *err);
/* The same from an open file, whatever room there is. */
int disk_copy_open(int source, const char *draft, const char *path, struct error *err);

/* Reserve the draft's space, or only some ranges of its bytes, if the file system can. Then make it durable. */
int disk_reserve(const char *draft, const char *path, const struct ranges *reserved, struct error *err);
/* Give it the name `path`. */
int disk_rename(const char *draft, const char *path, bool replace, struct error *err);
/* Both. */
int disk_publish(const char *draft, const char *path, bool replace, const struct ranges *reserved, struct error *err);

#endif
