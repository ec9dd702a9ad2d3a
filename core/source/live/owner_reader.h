/* Fills the store of KIND_OTHER from a server, by following owner references upwards. */
#pragma once

#include "core/source/live/api.h"

/* Set the first two fields, and zero the rest. */
struct owner_reader {
    struct source *source;
    struct http *http;
    struct owner_search *search; /* NULL unless one is under way */
};

/* Starts over, from the objects that the cluster holds now. Sets `scope->kind_is_served`. */
void owner_reader_start(struct owner_reader *reader, json_t *discovery, struct owner_scope *scope);
/* Moves it on, and never waits. True once the store is filled, or if nothing is under way. */
bool owner_reader_step(struct owner_reader *reader);
void owner_reader_release(struct owner_reader *reader);
