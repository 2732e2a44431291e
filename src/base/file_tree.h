/* Copying a folder's files. A false result leaves its cause in errno. */
#ifndef BASE_FILE_TREE_H
#define BASE_FILE_TREE_H

#include <stdbool.h>
#include <sys/types.h>

/* Make the folders above `path`, with what access the umask allows. */
bool folders_make_shared(char *path);

/* `choose` is given each file's path below the folder, and returns how many of its last bytes to copy, or -1 for none.
 * If it is NULL, all is copied, empty folders too. A file that is cut short gets ".tail" after its name.
 *
 * Files are hard links where that is possible. A symbolic link is copied as a link, and is never followed. Nothing that
 * is at the destination is replaced, and its folders are made as they are needed. */
bool file_tree_copy(const char *from, const char *to, off_t (*choose)(void *context, const char *name, off_t size),
                    void *context);

#endif
