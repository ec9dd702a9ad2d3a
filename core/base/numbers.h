/* The smaller, the larger and the order of two numbers. */
#pragma once

#include <stddef.h>
#include <stdint.h>

static inline size_t min_size(size_t a, size_t b)
{
    return a < b ? a : b;
}

static inline size_t max_size(size_t a, size_t b)
{
    return a > b ? a : b;
}

static inline int64_t min_int64(int64_t a, int64_t b)
{
    return a < b ? a : b;
}

static inline int64_t max_int64(int64_t a, int64_t b)
{
    return a > b ? a : b;
}

static inline int64_t clamp_int64(int64_t value, int64_t least, int64_t most)
{
    return min_int64(max_int64(value, least), most);
}

/* Negative, zero or positive, as sorting wants it. */
static inline int compare_int64(int64_t a, int64_t b)
{
    return (a > b) - (a < b);
}
