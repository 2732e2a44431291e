/* Copying a folder's files. A false result leaves its cause in errno. */
#ifndef BASE_FILE_TREE_H
#define BASE_FILE_TREE_H

#include <stdbool.h>
#include <sys/types.h>

/* Make the folders above `path`, with what access the umask allows. */
bool folders_make_shared(char *path);

/* A zeroed one copies everything. */
struct file_choice {
    /* Given a file's path below the folder, it returns how many of its last bytes to copy, or -1 for none. A file that
     * is cut short gets ".tail" after its name. Folders are then made only as files need them. */
    off_t (*choose)(void *context, const char *name, off_t size);
    void *context;
    bool may_link;     /* hard links serve where they can, since nothing will write to the files again */
    bool trusts_links; /* nor through another name that one has already */
};

/* A symbolic link is copied as a link, and is never followed. Nothing that is at the destination is replaced. */
bool file_tree_copy(const char *from, const char *to, const struct file_choice *choice);

#endif
