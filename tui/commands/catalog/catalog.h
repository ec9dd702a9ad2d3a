/* What the `image` and `runtime` commands share. The command's `catalog` says which type is meant.
 */
#pragma once

#include "core/change/impact/impact.h"
#include "tui/commands/describe.h"

/* What a list or a detail page reads, besides the type's own kinds. */
#define KINDS_OFFERING_STANDING (KIND_BIT(KIND_NODE) | KINDS_PROFILE | KINDS_LINKS)

/* Resolves [NAMESPACE/]NAME; NULL on failure. */
const struct offering *find_offering(const struct call *call, const struct offering_type *type,
                                     const char *operand, struct error *err);
/* The same for the command's operand. */
const struct offering *named_offering(const struct call *call, struct error *err);
/* These fail for one that is pre-installed, with what can be done instead. */
bool require_editable(const struct call *call, const struct offering *offering, struct error *err);
bool require_deletable(const struct call *call, const struct offering *offering, struct error *err);

typedef bool offering_change(const struct call *call, struct plan *plan,
                             const struct offering *offering, struct error *err);
/* Makes the change to each of the command's operands. */
bool each_offering(const struct call *call, struct plan *plan, offering_change *change,
                   struct error *err);
/* Writes the "recommend" field, if it was given, to `path`. */
bool fill_recommendation(const struct call *call, json_t *doc, const char *path, struct error *err);

/* What a type adds to the list and the detail. */
struct offering_display {
    const struct column *columns; /* see below */
    const char *empty;
    void (*add_cells)(struct table *table, const struct offering *offering, moment now);
    void (*add_json_cells)(struct table *table, const struct offering *offering);
    void (*describe)(struct page *page, const struct offering *offering);
};

/* A type's own columns go between these two, and its own JSON after them. */
/* clang-format off */
#define OFFERING_FIRST_COLUMNS \
    { "NAME", "name" }, \
    { "DISPLAY NAME", "displayName", COLUMN_OPTIONAL }, \
    { "NAMESPACE", "namespace", COLUMN_WIDE }, \
    { "ORIGIN", "preinstalled", COLUMN_OPTIONAL }, \
    { "STATE", "enabled" }, \
    { "RECOMMENDED", "recommended" }, \
    { "USERS", NULL, COLUMN_NUMBER }
#define OFFERING_LAST_COLUMNS { "NOTE", "findings" }, { NULL, "kind" }, { NULL, "usedBy" }
/* clang-format on */

extern const struct offering_display image_display, runtime_display;

bool list_offerings(const struct call *call, struct report *report, struct error *err);
bool show_offering(const struct call *call, struct report *report, struct error *err);
bool export_offerings(const struct call *call, struct report *report, struct error *err);
bool set_recommendation(const struct call *call, struct plan *plan, struct error *err);
bool prefill_recommendation(struct call *call, struct error *err);
