/* --from: manifests, Lists and folders of them. They are never changed. */
#pragma once

#include "core/source/source.h"

struct source *files_open(const struct source_options *options);
