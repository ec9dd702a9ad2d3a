/* Each file here is one libFuzzer program. */
#pragma once

#include "core/base/strings.h"

#include <stdlib.h>

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size);

static inline void require(bool holds)
{
    if (!holds)
        abort();
}
