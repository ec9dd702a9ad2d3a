/* The screen before each commit: what the change breaks, its diff, and its batch line. */
#pragma once

#include "core/change/commit/commit.h"
#include "tui/console/panels/panels.h"
#include "tui/console/widgets/pager.h"

struct review {
    struct panel panel;
    struct console *console;
    struct call call;
    struct plan *plan;        /* NULL until what it needs has been read */
    struct commit *rehearsal; /* the dry run, which starts with the plan */
    struct commit *commit;    /* NULL until it is asked for; one that has failed stays */
    struct throttle throttle; /* of assessing the plan again */
    size_t steps_shown;       /* how many the page shows as written */
    bool commit_wanted;       /* as soon as the dry run has ended */
    bool has_new_errors;      /* that the cluster brought after the review opened */
    bool undrawn_errors;      /* no frame has shown them yet */

    struct arena page_arena;
    struct page page;
    struct pager pager;
    struct line_edit typed; /* the name that confirms a delete */
};

static inline struct review *as_review(struct panel *panel)
{
    return (struct review *)panel;
}

static inline bool review_is_committing(const struct review *review)
{
    return review->commit && !commit_has_ended(review->commit);
}

static inline bool review_is_refused(const struct review *review)
{
    return !review->commit && review->rehearsal->phase == COMMIT_FAILED;
}

bool review_asks_for_name(const struct review *review);
/* The first key of one of its actions; 0 if it has none. */
int review_key(const struct console *console, const char *action);

/* Writes the page anew, from the plan. */
void review_describe(struct review *review);
void review_draw(struct console *console, struct panel *panel, struct rect area);
void review_hints(const struct console *console, const struct panel *panel, struct hints *hints);
key_handler review_scroll;
