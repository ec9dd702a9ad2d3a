/* How the JSON and YAML readers hand over what they read, without ever holding a whole list. */
#pragma once

#include "core/base/error.h"

#include <jansson.h>

/* The fields of an object that are worth parsing. Lists are looked through. */
struct field_mask {
    const char *key;                 /* "*" stands for all further keys; NULL ends the table */
    const struct field_mask *inside; /* NULL keeps the whole value */
    bool drop;
    /*
     * For a field that is rarely of interest: unless its text holds one of these NULL-ended
     * markers, it is masked with `otherwise` instead, or dropped if that is NULL.
     */
    const char *const *keep_if_contains;
    const struct field_mask *otherwise;
};

/*
 * A document with a top-level `items` list arrives as its items, one by one, and then as itself
 * with that list empty. `head` holds the fields that came before the list. Every value is
 * borrowed for the call. A callback stops the reading by returning false with `err` set.
 */
struct item_sink {
    /* What to keep of an item whose own kind is `kind` ("" if none); NULL skips it. JSON only. */
    const struct field_mask *(*want)(void *context, const json_t *head, const char *kind);
    /* If NULL, `items` is a field like any other. YAML only. */
    bool (*item)(void *context, const json_t *head, json_t *item, size_t line, struct error *err);
    bool (*document)(void *context, json_t *document, size_t line, struct error *err);
    void *context;
};
