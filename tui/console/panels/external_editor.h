#pragma once

#include "core/base/buf.h"
#include "core/base/error.h"

/* Lends the terminal to $VISUAL or $EDITOR, and replaces `text` by what was saved there. */
bool edit_elsewhere(struct arena *arena, struct buf *text, struct error *err);
