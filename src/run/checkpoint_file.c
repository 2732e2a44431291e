#include "run/checkpoint_file.h"

#include "base/alloc.h"
#include "base/hash.h"
#include "base/number.h"
#include "base/stream.h"
#include "run/depends.h"

#include <errno.h>
#include <fcntl.h>
#include <inttypes.h>
#include <stdlib.h>
#include <sys/stat.h>
#include <sys/statvfs.h>
#include <unistd.h>

enum { BUFFER_BYTES = 1 << 18, STAT_BLOCK_BYTES = 512 };

struct header {
    char title[16];
    uint64_t program, key;
    double worked_s;
};

/* The contents are C structs, and a rule's result may be corrected, so no other build may read them. */
static uint64_t program_hash;

static void hash_program(void)
{
    program_hash = depends_hash_file("/proc/self/exe");
}

static struct header header_for(uint64_t key, double worked_s)
{
    static pthread_once_t once = PTHREAD_ONCE_INIT;
    pthread_once(&once, hash_program);
    return (struct header){"drove run state", program_hash, key, worked_s};
}

static bool hash_file(int file, uint64_t length, uint64_t *hash)
{
    char *piece = alloc_resize(NULL, BUFFER_BYTES, 1);
    bool is_read = true;
    *hash = 0;
    for (uint64_t done = 0, count; done < length && is_read; done += count) {
        count = smaller(length - done, BUFFER_BYTES);
        is_read = pread(file, piece, count, (off_t)done) == (ssize_t)count;
        *hash = is_read ? hash_many_bytes(*hash, piece, count) : 0;
    }
    free(piece);
    return is_read;
}

/* Where the file system could not reserve the results file's space, what that has yet to fill is not ours. */
static bool has_room(const struct checkpoint_folder *folder)
{
    struct stat results;
    struct statvfs disk;
    if (stat(folder->options.results, &results) || statvfs(folder->path.chars, &disk) || disk.f_blocks == 0)
        return true;
    uint64_t size = (uint64_t)results.st_size, filled = smaller((uint64_t)results.st_blocks * STAT_BLOCK_BYTES, size);
    return filled == size || (uint64_t)disk.f_bavail * disk.f_frsize >= size - filled + folder->options.run_bytes;
}

struct draft {
    int file, cause; /* the second is the first errno */
    uint64_t length;
};

/* The stream goes through this so that the cause of a failure outlasts whatever a model's save() does next. */
static ssize_t append(void *context, const char *bytes, size_t length)
{
    struct draft *draft = context;
    for (size_t done = 0; done < length && !draft->cause;) {
        ssize_t moved = pwrite(draft->file, bytes + done, length - done, (off_t)draft->length);
        if (moved > 0) {
            done += (size_t)moved;
            draft->length += (uint64_t)moved;
        } else if (moved == 0 || errno != EINTR) {
            draft->cause = moved ? errno : EIO;
        }
    }
    return draft->cause ? 0 : (ssize_t)length;
}

/* These three give NULL, or why they failed. */
static const char *fill(int file, struct header header, const char *(*write)(void *context, FILE *stream),
                        void *context)
{
    struct draft draft = {.file = file};
    FILE *stream = fopencookie(&draft, "w", (cookie_io_functions_t){.write = append});
    if (!stream)
        return strerror(errno);
    char *buffer = alloc_resize(NULL, BUFFER_BYTES, 1);
    setvbuf(stream, buffer, _IOFBF, BUFFER_BYTES);
    stream_put(stream, &header, sizeof header);
    const char *why = write(context, stream);
    fclose(stream);
    free(buffer);
    if (why || draft.cause)
        return draft.cause ? strerror(draft.cause) : why;
    uint64_t checksum;
    if (!hash_file(file, draft.length, &checksum))
        return "it cannot be read back";
    if (!append(&draft, (const char *)&checksum, sizeof checksum))
        return strerror(draft.cause);
    /* Or else a node that is lost could leave the new name with no contents, in place of a good checkpoint. */
    return fsync(file) ? strerror(errno) : NULL;
}

static const char *write_draft(const struct checkpoint_folder *folder, const char *path, struct header header,
                               const char *(*write)(void *context, FILE *stream), void *context)
{
    if (!checkpoint_folder_make(folder))
        return strerror(errno);
    if (!has_room(folder))
        return "the results need the space that is left";
    unlink(path);
    int file = open(path, O_RDWR | O_CREAT | O_EXCL | O_CLOEXEC, 0666);
    if (file < 0)
        return strerror(errno);
    const char *why = fill(file, header, write, context);
    return close(file) && !why ? strerror(errno) : why;
}

static const char *replace_file(const struct checkpoint_folder *folder, const char *draft, const char *path,
                                struct header header, const char *(*write)(void *context, FILE *stream), void *context)
{
    const char *why = write_draft(folder, draft, header, write, context);
    if (!why && rename(draft, path))
        why = strerror(errno);
    if (why)
        unlink(draft);
    return why;
}

bool checkpoint_file_write(struct checkpoint_folder *folder, uint64_t run, double worked_s,
                           const char *(*write)(void *context, FILE *stream), void *context)
{
    struct text draft = {0}, path = {0}, line = {0};
    checkpoint_folder_path(folder, run, CHECKPOINT_DRAFT, &draft);
    checkpoint_folder_path(folder, run, CHECKPOINT_STATE, &path);
    struct header header = header_for(checkpoint_folder_key(folder, run), worked_s);
    const char *why = replace_file(folder, draft.chars, path.chars, header, write, context);
    if (why) {
        text_printf(&line, "a run in progress was not saved, and a stop will cost it its work: %s", why);
        checkpoint_folder_warn(folder, line.chars);
    } else {
        checkpoint_folder_add(folder, run);
    }
    text_free(&draft);
    text_free(&path);
    text_free(&line);
    return !why;
}

/* Gives NULL, or what is wrong with it. */
static const char *check_and_read(FILE *stream, struct header wanted, double *worked_s,
                                  bool (*read)(void *context, FILE *stream), void *context)
{
    struct stat facts;
    struct header found;
    uint64_t checksum, hash;
    int file = fileno(stream);
    off_t end = fstat(file, &facts) ? 0 : facts.st_size - (off_t)sizeof checksum;
    if (end < (off_t)sizeof found || pread(file, &checksum, sizeof checksum, end) != sizeof checksum ||
        !hash_file(file, (uint64_t)end, &hash) || hash != checksum || !stream_get(stream, &found, sizeof found))
        return "is damaged";
    if (memcmp(found.title, wanted.title, sizeof found.title) != 0 || found.program != wanted.program)
        return "is from another build of Drove";
    if (found.key != wanted.key)
        return "is from another study or model";
    if (!read(context, stream) || ftello(stream) != end)
        return "did not load as it was saved";
    *worked_s = found.worked_s;
    return NULL;
}

bool checkpoint_file_read(struct checkpoint_folder *folder, uint64_t run, double *worked_s,
                          bool (*read)(void *context, FILE *stream), void *context)
{
    struct text path = {0}, line = {0};
    checkpoint_folder_path(folder, run, CHECKPOINT_STATE, &path);
    FILE *stream = fopen(path.chars, "rbe");
    bool is_missing = !stream && errno == ENOENT;
    const char *flaw =
        stream ? check_and_read(stream, header_for(checkpoint_folder_key(folder, run), 0), worked_s, read, context)
               : "cannot be opened";
    if (stream)
        fclose(stream);
    if (flaw && !is_missing) {
        text_printf(&line, "a checkpoint %s, so its run starts again", flaw);
        checkpoint_folder_warn(folder, line.chars);
    }
    text_free(&path);
    text_free(&line);
    return !flaw;
}

/* Gives the path, and opens the file if it has the place's key. */
static FILE *open_beginning(const struct checkpoint_folder *folder, struct beginning_place place, struct text *path)
{
    struct header found;
    text_printf(path, "%s/" BEGINNING_PREFIX "%" PRIu64, folder->path.chars, place.index);
    FILE *stream = fopen(path->chars, "rbe");
    if (!stream || (pread(fileno(stream), &found, sizeof found, 0) == sizeof found && found.key == place.key))
        return stream;
    fclose(stream);
    return NULL;
}

void checkpoint_file_write_beginning(const struct checkpoint_folder *folder, struct beginning_place place, uint64_t run,
                                     const char *(*write)(void *context, FILE *stream), void *context)
{
    struct text path = {0}, draft = {0};
    FILE *same = open_beginning(folder, place, &path);
    text_printf(&draft, "%s.%" PRIu64 ".partial", path.chars, run);
    if (same)
        fclose(same);
    else
        replace_file(folder, draft.chars, path.chars, header_for(place.key, 0), write, context);
    text_free(&path);
    text_free(&draft);
}

bool checkpoint_file_read_beginning(const struct checkpoint_folder *folder, struct beginning_place place,
                                    bool (*read)(void *context, FILE *stream), void *context)
{
    struct text path = {0};
    double unused;
    FILE *stream = open_beginning(folder, place, &path);
    bool is_read = stream && !check_and_read(stream, header_for(place.key, 0), &unused, read, context);
    if (stream)
        fclose(stream);
    text_free(&path);
    return is_read;
}
