#include "core/base/file.h"

#include "core/base/limits.h"
#include "core/base/utf8.h"

#include <dirent.h>
#include <errno.h>
#include <fcntl.h>
#include <iconv.h>
#include <pwd.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/file.h>
#include <sys/stat.h>
#include <unistd.h>

#define DRAFT_PREFIX ".gpuadm-"

enum {
    LARGEST_FILE = 2047 * 1024 * 1024,
    MOST_KEYLESS = 2 * LIMIT_OBJECT_BYTES, /* twice, since it may be UTF-16 */
};

bool file_failure(struct error *err, const char *verb, const char *path)
{
    return fail(err, errno == ENOENT ? ERROR_NOT_FOUND : ERROR_IO, "cannot %s %s: %s", verb,
                file_label(path), strerror(errno));
}

const char *file_label(const char *path)
{
    return streq(path, "-") ? "standard input" : path;
}

static bool is_too_large(FILE *stream, size_t read_so_far)
{
    struct stat status;

    return read_so_far > LARGEST_FILE ||
           (fileno(stream) >= 0 && fstat(fileno(stream), &status) == 0 &&
            status.st_size > LARGEST_FILE);
}

static bool read_open(FILE *stream, const char *path, size_t most_keyless, struct buf *out,
                      struct error *err)
{
    char chunk[64 * 1024];
    size_t keyless = 0;

    for (size_t got; (got = fread(chunk, 1, sizeof(chunk), stream)) > 0;) {
        if (is_too_large(stream, out->length))
            return fail(err, ERROR_INVALID, "%s is larger than the limit of 2 GiB",
                        file_label(path));
        keyless = memchr(chunk, ':', got) ? 0 : keyless + got;
        if (keyless > most_keyless)
            return fail_too_large(err) ||
                   fail_at(err, "%s:%zu: ", file_label(path),
                           1 + count_lines(out->data, text_or(memrchr(out->data, ':', out->length),
                                                              out->data)));
        buf_add(out, chunk, got);
    }
    return !ferror(stream) || file_failure(err, "read", path);
}

static bool read_bounded(const char *path, size_t most_keyless, struct buf *out, struct error *err)
{
    FILE *stream = streq(path, "-") ? stdin : fopen(path, "rbe");
    bool ok =
        stream ? read_open(stream, path, most_keyless, out, err) : file_failure(err, "read", path);

    if (stream && stream != stdin)
        fclose(stream);
    return ok;
}

bool file_read(const char *path, struct buf *out, struct error *err)
{
    return read_bounded(path, SIZE_MAX, out, err);
}

static bool convert_utf16(struct buf *text, struct error *err)
{
    iconv_t converter = iconv_open("UTF-8", "UTF-16");
    size_t unread = text->length, room = text->length * 2;
    char *converted = xrealloc(NULL, room), *in = text->data, *out = converted;
    bool ok = iconv(converter, &in, &unread, &out, &room) != (size_t)-1;

    if (ok)
        buf_splice(text, 0, text->length, converted, (size_t)(out - converted));
    iconv_close(converter);
    free(converted);
    return ok ||
           fail(err, ERROR_INVALID, "its UTF-16 is damaged at byte %zu", text->length - unread);
}

bool text_decode(struct buf *text, struct error *err)
{
    if (starts_with(buf_text(text), "\xff\xfe") || starts_with(buf_text(text), "\xfe\xff"))
        return convert_utf16(text, err);
    if (utf8_mark_length(buf_text(text)) > 0)
        buf_splice(text, 0, utf8_mark_length(buf_text(text)), "", 0);
    return true;
}

bool file_read_text(const char *path, struct buf *out, struct error *err)
{
    return file_read(path, out, err) &&
           (text_decode(out, err) || fail_at(err, "%s: ", file_label(path)));
}

bool file_read_documents(const char *path, struct buf *out, struct error *err)
{
    return read_bounded(path, MOST_KEYLESS, out, err) &&
           (text_decode(out, err) || fail_at(err, "%s: ", file_label(path)));
}

bool stream_read(FILE *stream, const char *label, struct buf *out, struct error *err)
{
    return read_open(stream, label, SIZE_MAX, out, err);
}

bool stream_read_documents(FILE *stream, const char *label, struct buf *out, struct error *err)
{
    return read_open(stream, label, MOST_KEYLESS, out, err) &&
           (text_decode(out, err) || fail_at(err, "%s: ", label));
}

static bool write_all(int file, const char *bytes, size_t length)
{
    while (length > 0) {
        ssize_t written = write(file, bytes, length);

        if (written < 0 && errno != EINTR)
            return false;
        if (written > 0) {
            bytes += written;
            length -= (size_t)written;
        }
    }
    return true;
}

static void sync_folder(const char *path)
{
    int folder = open(path, O_RDONLY | O_DIRECTORY | O_CLOEXEC);

    if (folder >= 0) {
        fsync(folder);
        close(folder);
    }
}

bool file_replace(const char *path, const char *bytes, size_t length, mode_t mode,
                  struct error *err)
{
    return file_replace_as(path, bytes, length, &(struct file_access){ .mode = mode }, err);
}

static bool fill(int file, const char *bytes, size_t length, const struct file_access *access)
{
    if (access->sets_owner && fchown(file, access->owner, access->group) != 0)
        return false;
    return fchmod(file, access->mode) == 0 && write_all(file, bytes, length) && fsync(file) == 0;
}

/* A link cannot replace a file, so then the draft has a name for the span of one call. */
static bool give_name(struct arena *arena, int file, const char *path)
{
    const char *self = arena_printf(arena, "/proc/self/fd/%d", file);
    const char *draft = path_beside(arena, path, arena_printf(arena, DRAFT_PREFIX "%d", getpid()));

    if (linkat(AT_FDCWD, self, AT_FDCWD, path, AT_SYMLINK_FOLLOW) == 0)
        return true;
    if (errno != EEXIST || linkat(AT_FDCWD, self, AT_FDCWD, draft, AT_SYMLINK_FOLLOW) != 0)
        return false;
    if (rename(draft, path) == 0)
        return true;
    unlink(draft);
    return false;
}

/* The draft has no name while it is written, so a kill leaves nothing. Some systems refuse. */
static bool replace_by_unnamed(struct arena *arena, const char *path, const char *bytes,
                               size_t length, const struct file_access *access)
{
    int file = open(path_beside(arena, path, "."), O_TMPFILE | O_WRONLY | O_CLOEXEC, 0600);
    bool ok;

    if (file < 0)
        return false;
    ok = fill(file, bytes, length, access) && give_name(arena, file, path);
    close(file);
    return ok;
}

/* Leaves the cause of a failure in errno. */
static bool replace_by_named(struct arena *arena, const char *path, const char *bytes,
                             size_t length, const struct file_access *access)
{
    char *draft = arena_strdup(arena, path_beside(arena, path, DRAFT_PREFIX "XXXXXX"));
    int file = mkostemp(draft, O_CLOEXEC), problem;
    bool ok;

    if (file < 0)
        return false;
    ok = fill(file, bytes, length, access) && rename(draft, path) == 0;
    problem = errno;
    if (!ok)
        unlink(draft);
    close(file);
    errno = problem;
    return ok;
}

bool file_replace_as(const char *path, const char *bytes, size_t length,
                     const struct file_access *access, struct error *err)
{
    struct arena scratch = { 0 };
    bool ok = replace_by_unnamed(&scratch, path, bytes, length, access) ||
              replace_by_named(&scratch, path, bytes, length, access);

    if (ok)
        sync_folder(path_beside(&scratch, path, "."));
    else
        file_failure(err, "write", path);
    arena_release(&scratch);
    return ok;
}

bool file_append(const char *path, size_t kept, const char *bytes, size_t length, struct error *err)
{
    int file = open(path, O_WRONLY | O_CLOEXEC);
    bool ok;

    if (file < 0)
        return file_failure(err, "write", path);
    ok = lseek(file, (off_t)kept, SEEK_SET) >= 0 && write_all(file, bytes, length) &&
         fdatasync(file) == 0;
    if (!ok) {
        file_failure(err, "write", path);
        if (ftruncate(file, (off_t)kept) != 0)
            error_append(err, "; part of it was left behind");
    }
    close(file);
    return ok;
}

int file_lock(const char *path, bool wait, struct error *err)
{
    int file = open(path, O_RDWR | O_CREAT | O_CLOEXEC, 0600);

    if (file >= 0 && flock(file, LOCK_EX | (wait ? 0 : LOCK_NB)) == 0)
        return file;
    if (file >= 0 && errno == EWOULDBLOCK)
        error_set(err, ERROR_CONFLICT, "", "another process has locked %s", path);
    else
        file_failure(err, "lock", path);
    if (file >= 0)
        close(file);
    return -1;
}

bool is_regular_file(const char *path)
{
    struct stat status;

    return !streq(path, "-") && stat(path, &status) == 0 && S_ISREG(status.st_mode);
}

bool is_folder(const char *path)
{
    struct stat status;

    return stat(path, &status) == 0 && S_ISDIR(status.st_mode);
}

bool folder_make(const char *path, struct error *err)
{
    char *parent = xstrdup(path), *slash = strrchr(parent, '/');
    bool ok = true;

    if (slash && slash > parent && !is_folder(path)) {
        *slash = '\0';
        ok = folder_make(parent, err);
    }
    free(parent);
    return ok && (mkdir(path, 0700) == 0 || errno == EEXIST || file_failure(err, "create", path));
}

bool folder_list(struct arena *arena, const char *path, string_list *names, struct error *err)
{
    DIR *folder = opendir(path);

    if (!folder)
        return file_failure(err, "read", path);
    for (const struct dirent *entry; (entry = readdir(folder));)
        if (entry->d_name[0] != '.')
            vec_push(arena, names, arena_strdup(arena, entry->d_name));
    closedir(folder);
    strings_sort(names);
    return true;
}

void folder_remove_drafts(const char *path)
{
    DIR *folder = opendir(path);

    if (!folder)
        return;
    for (const struct dirent *entry; (entry = readdir(folder));)
        if (starts_with(entry->d_name, DRAFT_PREFIX))
            unlinkat(dirfd(folder), entry->d_name, 0);
    closedir(folder);
}

const char *path_normalized(struct arena *arena, const char *path)
{
    string_list parts = strings_split(arena, path, '/'), kept = { 0 };

    vec_each(part, &parts) {
        if (streq(*part, "..") && kept.count > 0 && !streq(kept.items[kept.count - 1], ".."))
            kept.count--;
        else if (**part && !streq(*part, "."))
            vec_push(arena, &kept, *part);
    }
    return arena_printf(arena, "%s%s", *path == '/' ? "/" : "", strings_join(arena, &kept, "/"));
}

const char *path_beside(struct arena *arena, const char *anchor, const char *path)
{
    const char *slash = strrchr(anchor, '/');

    if (*path == '/' || !slash)
        return path;
    return arena_printf(arena, "%.*s/%s", (int)(slash - anchor), anchor, path);
}

const char *home_folder(void)
{
    const char *home = getenv("HOME");
    const struct passwd *account;

    if (home && *home)
        return home;
    account = getpwuid(getuid());
    return account ? account->pw_dir : "/";
}

static const char *xdg_folder(struct arena *arena, const char *variable, const char *usual)
{
    const char *base = getenv(variable);

    if (base && *base)
        return arena_printf(arena, "%s/gpuadm", base);
    return arena_printf(arena, "%s/%s/gpuadm", home_folder(), usual);
}

const char *state_folder(struct arena *arena)
{
    return xdg_folder(arena, "XDG_STATE_HOME", ".local/state");
}

const char *config_folder(struct arena *arena)
{
    return xdg_folder(arena, "XDG_CONFIG_HOME", ".config");
}
