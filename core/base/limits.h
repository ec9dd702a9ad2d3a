/* Bounds on untrusted input, far above real use: etcd stores no object over 1.5 MiB. */
#pragma once

enum {
    LIMIT_OBJECT_BYTES = 16 * 1024 * 1024,
    LIMIT_OBJECT_VALUES = 500 * 1000,
    LIMIT_DEPTH = 200,
    /* What a file's aliases may stand for, counting each value as 64 bytes plus its text. */
    LIMIT_ALIAS_BYTES = 16 * 1024 * 1024,
};
