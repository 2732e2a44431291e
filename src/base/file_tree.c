#include "base/file_tree.h"

#include "base/text.h"

#include <errno.h>
#include <fcntl.h>
#include <fts.h>
#include <limits.h>
#include <string.h>
#include <sys/sendfile.h>
#include <sys/stat.h>
#include <unistd.h>

/* From the deepest up, since most of them are there. */
bool folders_make_shared(char *path)
{
    char *slash = strrchr(path, '/');
    if (!slash || slash == path)
        return true;
    *slash = 0;
    bool is_made = mkdir(path, ACCESSPERMS) == 0 || errno == EEXIST;
    if (!is_made && errno == ENOENT && folders_make_shared(path))
        is_made = mkdir(path, ACCESSPERMS) == 0 || errno == EEXIST;
    *slash = '/';
    return is_made;
}

static bool copy_end(const FTSENT *entry, const char *to, off_t bytes)
{
    int source = open(entry->fts_path, O_RDONLY | O_NOFOLLOW | O_CLOEXEC);
    if (source < 0)
        return false;
    int copy = open(to, O_WRONLY | O_CREAT | O_EXCL | O_CLOEXEC, entry->fts_statp->st_mode & ACCESSPERMS);
    off_t offset = entry->fts_statp->st_size - bytes;
    ssize_t sent = copy;
    while (copy >= 0 && (sent = sendfile(copy, source, &offset, INT_MAX / 2)) > 0)
        continue;
    int cause = errno;
    close(source);
    if (copy >= 0 && close(copy) != 0)
        return false;
    errno = cause;
    return sent == 0;
}

static bool copy_entry(const FTSENT *entry, struct text *to, off_t bytes, const struct file_choice *choice)
{
    char target[PATH_MAX] = {0};
    if (entry->fts_info == FTS_F && bytes < entry->fts_statp->st_size)
        text_puts(to, ".tail");
    if (!folders_make_shared(to->chars))
        return false;
    if (entry->fts_info != FTS_F)
        return readlink(entry->fts_path, target, sizeof target - 1) > 0 && symlink(target, to->chars) == 0;
    /* A file that has another name may be changed through that. */
    if (choice->may_link && bytes == entry->fts_statp->st_size &&
        (choice->trusts_links || entry->fts_statp->st_nlink == 1) && link(entry->fts_path, to->chars) == 0)
        return true;
    return copy_end(entry, to->chars, bytes);
}

static int by_name(const FTSENT **a, const FTSENT **b)
{
    return strcmp((*a)->fts_name, (*b)->fts_name);
}

bool file_tree_copy(const char *from, const char *to, const struct file_choice *choice)
{
    FTS *tree = fts_open((char *[]){(char *)from, NULL}, FTS_PHYSICAL | FTS_COMFOLLOW | FTS_NOCHDIR, by_name);
    struct text path = {0};
    bool is_copied = tree != NULL;
    for (const FTSENT *entry; is_copied && (entry = fts_read(tree));) {
        const char *name = entry->fts_path + strlen(from) + (entry->fts_level > 0);
        text_clear(&path);
        text_printf(&path, "%s/%s%s", to, name, entry->fts_info == FTS_D ? "/" : "");
        if (entry->fts_info == FTS_D && !choice->choose)
            is_copied = folders_make_shared(path.chars);
        if (entry->fts_info != FTS_F && entry->fts_info != FTS_SL && entry->fts_info != FTS_SLNONE)
            continue;
        off_t bytes = choice->choose ? choice->choose(choice->context, name, entry->fts_statp->st_size)
                                     : entry->fts_statp->st_size;
        /* What a program made unreadable is no fault of the destination's. */
        is_copied = bytes < 0 || copy_entry(entry, &path, bytes, choice) || errno == EEXIST ||
                    (errno == EACCES && access(entry->fts_path, R_OK) != 0);
    }
    int cause = errno;
    if (tree)
        fts_close(tree);
    text_free(&path);
    errno = cause;
    return is_copied;
}
