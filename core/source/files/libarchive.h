/*
 * libarchive, loaded only when files are read. It brings libxml2 and ICU with it, and linking
 * those would slow every small read from a server by a tenth.
 */
#pragma once

#include "core/base/error.h"

#include <archive.h>
#include <archive_entry.h>

#define LIBARCHIVE_FUNCTIONS(X)                                                                    \
    X(entry_filetype)                                                                              \
    X(entry_pathname)                                                                              \
    X(entry_size)                                                                                  \
    X(error_string)                                                                                \
    X(filter_count)                                                                                \
    X(format)                                                                                      \
    X(read_data)                                                                                   \
    X(read_free)                                                                                   \
    X(read_new)                                                                                    \
    X(read_next_header)                                                                            \
    X(read_open_FILE)                                                                              \
    X(read_open_filename)                                                                          \
    X(read_open_memory)                                                                            \
    X(read_support_filter_gzip)                                                                    \
    X(read_support_filter_xz)                                                                      \
    X(read_support_filter_zstd)                                                                    \
    X(read_support_format_empty)                                                                   \
    X(read_support_format_raw) X(read_support_format_tar) X(read_support_format_zip)

#define LIBARCHIVE_MEMBER(name) __typeof__ (&archive_##name)(name);

struct libarchive {
    LIBARCHIVE_FUNCTIONS(LIBARCHIVE_MEMBER)
};

/* Fails if it is not installed. */
bool libarchive_load(struct error *err);
/* Only after that has succeeded. */
const struct libarchive *libarchive(void);
