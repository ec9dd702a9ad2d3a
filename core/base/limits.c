#include "core/base/limits.h"

bool fail_too_large(struct error *err)
{
    return fail(err, ERROR_INVALID, "an object is larger than the limit of %d MiB",
                LIMIT_OBJECT_BYTES >> 20);
}

bool fail_too_many(struct error *err)
{
    return fail(err, ERROR_INVALID, "an object has more than the limit of %d values",
                LIMIT_OBJECT_VALUES);
}

bool fail_too_deep(struct error *err)
{
    return fail(err, ERROR_INVALID, "nested deeper than the limit of %d levels", LIMIT_DEPTH);
}
