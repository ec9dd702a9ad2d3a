/* Scrolls and searches a page. */
#pragma once

#include "core/base/pattern.h"
#include "tui/console/widgets/draw.h"

/* Zeroed, it is empty. */
struct pager {
    const struct page *page; /* borrowed */
    struct arena arena;
    struct page wrapped;
    size_t lines_wrapped; /* of `page`, which may go on growing */
    int width, height;    /* when it was last drawn */
    size_t top;
    bool tails; /* stays at the end as the page grows */
};

/* `page` may be NULL. The position is kept. */
void pager_show(struct pager *pager, const struct page *page);
/* Lines that match `search`, which may be NULL, stand out. */
void pager_draw(struct pager *pager, struct rect area, struct pattern *search);
/* Lays the page out without drawing it, and returns its rows. */
int pager_measure(struct pager *pager, int width);
void pager_scroll(struct pager *pager, int rows);
/* Goes to the next match after the top line in that direction (1 or -1; 0 includes the top line).
 */
bool pager_find(struct pager *pager, struct pattern *search, int direction);
/* "12-34/80", or "" if all of it shows. */
const char *pager_position(struct arena *arena, const struct pager *pager);
