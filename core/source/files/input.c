#include "core/source/files/input.h"

#include "core/base/file.h"
#include "core/base/limits.h"
#include "core/source/files/kustomize.h"
#include "core/source/files/libarchive.h"

#include <errno.h>
#include <sys/stat.h>
#include <unistd.h>

enum { BLOCK_BYTES = 64 * 1024 };

struct walk {
    const struct input_visitor *visitor;
    int64_t unpacked; /* bytes, of all archives and compressed files */
};

/* The entry of an archive that is being read. */
struct member {
    struct walk *walk;
    struct archive *archive;
    const char *path;
    int64_t bytes;
    struct error failure; /* a stream can only say that there was one */
};

static struct archive *archive_new(void)
{
    struct archive *archive = libarchive()->read_new();

    libarchive()->read_support_filter_gzip(archive);
    libarchive()->read_support_filter_xz(archive);
    libarchive()->read_support_filter_zstd(archive);
    libarchive()->read_support_format_tar(archive);
    libarchive()->read_support_format_zip(archive);
    libarchive()->read_support_format_raw(archive);
    libarchive()->read_support_format_empty(archive);
    return archive;
}

static bool fail_to_unpack(struct archive *archive, const char *label, struct error *err)
{
    return fail(err, ERROR_INVALID, "cannot unpack %s: %s", label,
                text_or(libarchive()->error_string(archive), "it is damaged or cut short"));
}

static int archive_open(struct archive *archive, const struct input *input)
{
    if (input->held)
        return libarchive()->read_open_memory(archive, buf_text(input->held), input->held->length);
    return libarchive()->read_open_filename(archive, input->path, BLOCK_BYTES);
}

static bool count_unpacked(struct walk *walk, int64_t bytes, const char *path, struct error *err)
{
    if (bytes > ((int64_t)LIMIT_UNPACKED_GIB << 30) - walk->unpacked)
        return fail(err, ERROR_INVALID, "%s: the files unpack to more than the limit of %d GiB",
                    path, LIMIT_UNPACKED_GIB);
    walk->unpacked += bytes;
    return true;
}

static ssize_t read_member(void *context, char *bytes, size_t room)
{
    struct member *member = context;
    ssize_t got = member->failure.code ? -1 : libarchive()->read_data(member->archive, bytes, room);

    if (got < 0 && !member->failure.code)
        fail_to_unpack(member->archive, member->path, &member->failure);
    else if (got > 0 && (member->bytes += got) > (int64_t)LIMIT_MEMBER_GIB << 30)
        error_set(&member->failure, ERROR_INVALID, "",
                  "%s unpacks to more than the limit of %d GiB for one file", member->path,
                  LIMIT_MEMBER_GIB);
    else if (got > 0)
        count_unpacked(member->walk, got, member->path, &member->failure);
    if (!member->failure.code)
        return got;
    errno = EIO;
    return -1;
}

typedef bool stream_taker(struct walk *walk, const char *path, FILE *stream, struct error *err);

static bool take_member(struct walk *walk, struct archive *archive, const char *path,
                        stream_taker *take, struct error *err)
{
    struct member member = { walk, archive, path };
    FILE *stream = fopencookie(&member, "r", (cookie_io_functions_t){ .read = read_member });
    bool ok = stream ? take(walk, path, stream, err) : file_failure(err, "read", path);

    if (stream)
        fclose(stream);
    if (member.failure.code)
        *err = member.failure;
    return ok && !member.failure.code;
}

static bool take_as_it_is(struct walk *walk, const char *path, FILE *stream, struct error *err)
{
    return walk->visitor->take(walk->visitor->context, &(struct input_file){ path, stream }, err);
}

static bool take_from_tree(struct walk *walk, const char *path, FILE *stream, struct error *err)
{
    struct archive_entry *entry;
    struct archive *archive;
    int status;
    bool ok;

    if (!ends_with(path, ".gz"))
        return take_as_it_is(walk, path, stream, err);
    archive = archive_new();
    if ((status = libarchive()->read_open_FILE(archive, stream)) >= ARCHIVE_WARN)
        status = libarchive()->read_next_header(archive, &entry);
    if (status < ARCHIVE_WARN)
        ok = fail_to_unpack(archive, path, err);
    else
        ok = status == ARCHIVE_EOF || take_member(walk, archive, path, take_as_it_is, err);
    libarchive()->read_free(archive);
    return ok;
}

static bool take_file(struct walk *walk, const char *path, stream_taker *take, struct error *err)
{
    FILE *stream = fopen(path, "rbe");
    bool ok = stream ? take(walk, path, stream, err) : file_failure(err, "read", path);

    if (stream)
        fclose(stream);
    return ok;
}

static bool walk_folder(struct walk *walk, const char *path, struct error *err)
{
    struct arena scratch = { 0 };
    string_list names = { 0 };
    bool ok = folder_list(&scratch, path, &names, err);

    for (size_t i = 0; ok && i < names.count; i++) {
        const char *inner =
            arena_printf(&scratch, "%s%s%s", path, ends_with(path, "/") ? "" : "/", names.items[i]);
        struct stat status;

        /* Links to folders are not followed, since they can form a loop. */
        if (lstat(inner, &status) == 0 && S_ISDIR(status.st_mode))
            ok = walk_folder(walk, inner, err);
        else if (is_regular_file(inner) && walk->visitor->wants(walk->visitor->context, inner))
            ok = take_file(walk, inner, take_from_tree, err);
    }
    arena_release(&scratch);
    return ok;
}

/* NULL for what a walk of the unpacked folder would not see. */
static const char *entry_path(struct arena *arena, const char *label, struct archive_entry *entry)
{
    const char *name = path_normalized(arena, text_or(libarchive()->entry_pathname(entry), ""));

    while (starts_with(name, "/") || starts_with(name, "../"))
        name = strchr(name, '/') + 1;
    if (libarchive()->entry_filetype(entry) != AE_IFREG || *name == '.' || strstr(name, "/."))
        return NULL;
    return arena_printf(arena, "%s/%s", label, name);
}

static bool walk_archive(struct walk *walk, const struct input *input, struct archive *archive,
                         struct error *err)
{
    struct archive_entry *entry;
    bool ok = true;

    for (size_t count = 1; ok; count++) {
        int status = libarchive()->read_next_header(archive, &entry);
        struct arena scratch = { 0 };
        const char *path;

        if (status == ARCHIVE_EOF)
            break;
        if (status != ARCHIVE_OK && status != ARCHIVE_WARN)
            return fail_to_unpack(archive, input->label, err);
        if (input->form == INPUT_COMPRESSED)
            return take_member(walk, archive, input->label, take_as_it_is, err);
        if (count > LIMIT_ARCHIVE_ENTRIES)
            return fail(err, ERROR_INVALID, "%s has more than the limit of %d entries",
                        input->label, LIMIT_ARCHIVE_ENTRIES);
        path = entry_path(&scratch, input->label, entry);
        /* To pass over an entry of a compressed archive is to unpack it too. */
        if (path && walk->visitor->wants(walk->visitor->context, path))
            ok = take_member(walk, archive, path, take_from_tree, err);
        else
            ok = count_unpacked(walk, libarchive()->entry_size(entry), input->label, err);
        arena_release(&scratch);
    }
    return ok;
}

bool input_walk(const struct input *input, const struct input_visitor *visitor, struct error *err)
{
    struct walk walk = { visitor };
    struct archive *archive;
    bool ok;

    if (input->form == INPUT_FOLDER)
        return walk_folder(&walk, input->path, err);
    if (input->form == INPUT_PLAIN && input->held)
        return visitor->take(visitor->context,
                             &(struct input_file){ input->label, .text = input->held }, err);
    if (input->form == INPUT_PLAIN)
        return take_file(&walk, input->path, take_as_it_is, err);
    archive = archive_new();
    ok = archive_open(archive, input) >= ARCHIVE_WARN ? walk_archive(&walk, input, archive, err)
                                                      : fail_to_unpack(archive, input->label, err);
    libarchive()->read_free(archive);
    return ok;
}

static bool ask_libarchive(struct input *input, struct error *err)
{
    struct archive *archive = archive_new();
    struct archive_entry *entry;
    bool ok = (archive_open(archive, input) >= ARCHIVE_WARN &&
               libarchive()->read_next_header(archive, &entry) >= ARCHIVE_WARN) ||
              fail_to_unpack(archive, input->label, err);
    int format = libarchive()->format(archive);

    if (ok && format != ARCHIVE_FORMAT_RAW && format != ARCHIVE_FORMAT_EMPTY)
        input->form = INPUT_ARCHIVE;
    else if (ok)
        input->form = libarchive()->filter_count(archive) > 1 ? INPUT_COMPRESSED : INPUT_PLAIN;
    libarchive()->read_free(archive);
    return ok;
}

static void release_text(void *text)
{
    buf_release(text);
}

static bool hold(struct arena *arena, struct input *input, struct error *err)
{
    struct buf *text = arena_new(arena, struct buf);

    arena_defer(arena, release_text, text);
    if (!(input->kustomize ? kustomize_render : file_read_documents)(input->path, text, err))
        return false;
    input->held = text;
    return true;
}

bool input_open(struct arena *arena, struct input *input, struct error *err)
{
    if (input->form != INPUT_UNOPENED)
        return true;
    if (!libarchive_load(err))
        return false;
    input->label = input->kustomize ? arena_printf(arena, "%s (rendered)", input->path)
                                    : file_label(input->path);
    if (!input->kustomize && !streq(input->path, "-") && is_folder(input->path)) {
        input->form = INPUT_FOLDER;
        return true;
    }
    if (!input->held && (input->kustomize || !is_regular_file(input->path)) &&
        !hold(arena, input, err))
        return false;
    if (!input->held && access(input->path, R_OK) != 0)
        return file_failure(err, "read", input->path);
    return ask_libarchive(input, err);
}
