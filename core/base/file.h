/* Files and folders. On failure `err` names the path and the cause. */
#pragma once

#include "core/base/buf.h"
#include "core/base/error.h"
#include "core/base/strings.h"

#include <stdio.h>
#include <sys/types.h>

/* Appends the file's bytes to `out`; "-" is standard input. */
bool file_read(const char *path, struct buf *out, struct error *err);
/* The same, then text_decode. */
bool file_read_text(const char *path, struct buf *out, struct error *err);
/* The same for YAML or JSON. It gives up early on a stretch without keys that no object can hold.
 */
bool file_read_documents(const char *path, struct buf *out, struct error *err);
/* file_read and file_read_documents for the rest of an open stream. */
bool stream_read(FILE *stream, const char *label, struct buf *out, struct error *err);
bool stream_read_documents(FILE *stream, const char *label, struct buf *out, struct error *err);
/* Drops a byte order mark, and turns the UTF-16 that it announces into UTF-8. */
bool text_decode(struct buf *text, struct error *err);
/* How messages name `path`. */
const char *file_label(const char *path);

/* Replaces `path` whole or not at all, and waits until that is on the disk. */
bool file_replace(const char *path, const char *bytes, size_t length, mode_t mode,
                  struct error *err);

struct file_access {
    mode_t mode;
    bool sets_owner;
    uid_t owner;
    gid_t group;
};

/* file_replace with an owner, which only root can choose freely. */
bool file_replace_as(const char *path, const char *bytes, size_t length,
                     const struct file_access *access, struct error *err);
/*
 * Writes the bytes after the first `kept` of the file, and waits until they are on the disk. On
 * failure the file is cut back to `kept`.
 */
bool file_append(const char *path, size_t kept, const char *bytes, size_t length,
                 struct error *err);
/*
 * Takes an exclusive lock, which lasts until the descriptor is closed. Returns it, or -1: with
 * ERROR_CONFLICT if it is held and `wait` is false.
 */
int file_lock(const char *path, bool wait, struct error *err);
/* Sets `err` from errno, as "cannot VERB PATH: cause", and returns false. */
bool file_failure(struct error *err, const char *verb, const char *path);

/* Makes the folder and its parents, for the owner alone. */
bool folder_make(const char *path, struct error *err);
/* The names in a folder, sorted, without hidden ones. */
bool folder_list(struct arena *arena, const char *path, string_list *names, struct error *err);
/* Removes what killed calls of file_replace have left. Nobody else may be writing there. */
void folder_remove_drafts(const char *path);
bool is_folder(const char *path);
/* False for "-", which is standard input. */
bool is_regular_file(const char *path);
/* Without "." and empty parts, and with ".." only at its start. It follows no links. */
const char *path_normalized(struct arena *arena, const char *path);
/* `path` if it is absolute, else `path` within the folder that holds the file `anchor`. */
const char *path_beside(struct arena *arena, const char *anchor, const char *path);

/* gpuadm's folders under $XDG_STATE_HOME and $XDG_CONFIG_HOME. They may not exist yet. */
const char *state_folder(struct arena *arena);
const char *config_folder(struct arena *arena);
const char *home_folder(void);
