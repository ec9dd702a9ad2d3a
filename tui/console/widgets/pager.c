#include "tui/console/widgets/pager.h"

#include "core/base/buf.h"

void pager_show(struct pager *pager, const struct page *page)
{
    arena_release(&pager->arena);
    pager->page = page;
    pager->wrapped = (struct page){ &pager->arena };
    pager->lines_wrapped = 0;
}

int pager_measure(struct pager *pager, int width)
{
    if (width != pager->width)
        pager_show(pager, pager->page);
    pager->width = width;
    if (pager->page && pager->lines_wrapped < pager->page->lines.count) {
        struct page fresh = { .lines = { pager->page->lines.items + pager->lines_wrapped,
                                         pager->page->lines.count - pager->lines_wrapped } };

        page_wrap(&fresh, width, &pager->wrapped);
        pager->lines_wrapped = pager->page->lines.count;
    }
    return (int)pager->wrapped.lines.count;
}

static size_t last_top(const struct pager *pager)
{
    return pager->wrapped.lines.count - min_size(pager->wrapped.lines.count, (size_t)pager->height);
}

static bool line_matches(const struct line *line, struct pattern *search)
{
    struct buf text = { 0 };
    bool matches;

    vec_each(span, &line->spans)
        buf_puts(&text, span->text);
    matches = pattern_matches(search, buf_text(&text));
    buf_release(&text);
    return matches;
}

void pager_draw(struct pager *pager, struct rect area, struct pattern *search)
{
    pager_measure(pager, area.width);
    pager->height = area.height;
    pager->top = pager->tails ? last_top(pager) : min_size(pager->top, last_top(pager));
    for (int y = 0; y < area.height && pager->top + (size_t)y < pager->wrapped.lines.count; y++) {
        const struct line *line = &pager->wrapped.lines.items[pager->top + (size_t)y];
        bool matches = search && line_matches(line, search);
        struct pen pen = pen_in(area, y);

        vec_each(span, &line->spans)
            pen_write(&pen, matches ? ROLE_MATCH : span->role, span->text);
    }
}

void pager_scroll(struct pager *pager, int rows)
{
    pager->top = rows < 0 ? pager->top - min_size(pager->top, (size_t)-rows)
                          : min_size(pager->top + (size_t)rows, last_top(pager));
    pager->tails = rows > 0 && pager->top == last_top(pager);
}

bool pager_find(struct pager *pager, struct pattern *search, int direction)
{
    size_t count = pager->wrapped.lines.count;

    for (size_t step = direction != 0; search && step <= count && count > 0; step++) {
        size_t at = (direction < 0 ? pager->top + count - step : pager->top + step) % count;

        if (line_matches(&pager->wrapped.lines.items[at], search)) {
            pager->top = at;
            pager->tails = false;
            return true;
        }
    }
    return false;
}

const char *pager_position(struct arena *arena, const struct pager *pager)
{
    if (last_top(pager) == 0)
        return "";
    return arena_printf(arena, "%zu-%zu/%zu", pager->top + 1, pager->top + (size_t)pager->height,
                        pager->wrapped.lines.count);
}
