/* Bounds on untrusted input, far above real use: etcd stores no object over 1.5 MiB. */
#pragma once

#include "core/base/error.h"

enum {
    LIMIT_OBJECT_BYTES = 16 * 1024 * 1024,
    LIMIT_OBJECT_VALUES = 500 * 1000,
    LIMIT_DEPTH = 200,
    /* What a file's aliases may stand for, counting each value as 64 bytes plus its text. */
    LIMIT_ALIAS_BYTES = 16 * 1024 * 1024,
    /* What one file of an archive, and all of them together, may unpack to. */
    LIMIT_MEMBER_GIB = 1,
    LIMIT_UNPACKED_GIB = 16,
    LIMIT_ARCHIVE_ENTRIES = 1000 * 1000,
};

/* Each says in `err` that its limit is passed, and returns false. */
bool fail_too_large(struct error *err);
bool fail_too_many(struct error *err);
bool fail_too_deep(struct error *err);
