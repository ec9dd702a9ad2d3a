/* Drawing text within bounds. */
#pragma once

#include "tui/console/screen.h"
#include "tui/report/page.h"

/* Writes along one row, and never at or past `end`. */
struct pen {
    int x, y, end;
};

static inline int min_int(int a, int b)
{
    return a < b ? a : b;
}

static inline int max_int(int a, int b)
{
    return a > b ? a : b;
}

/* Row `y` of the rectangle, counted from its top. */
struct pen pen_in(struct rect area, int y);
/* What the pen's next `columns` cover. */
struct rect pen_span(struct pen pen, int columns);
/* Cuts rows off the top or the bottom of `area`, as many as it has, and returns them. */
struct rect rect_take_top(struct rect *area, int rows);
struct rect rect_take_bottom(struct rect *area, int rows);
struct rect rect_inset(struct rect area, int columns, int rows);

int text_columns(const char *text);
int line_columns(const struct line *line);
/* Text that does not fit ends with an ellipsis. */
void pen_write(struct pen *pen, enum role role, const char *text);
/* Repeats a symbol up to the column `until`. */
void pen_fill(struct pen *pen, enum role role, const char *symbol, int until);
void pen_line(struct pen *pen, const struct line *line);

/* A horizontal rule, with a title and a note at its right end; either may be "". */
void draw_rule(struct rect row, const char *title, const char *note);
/* Arrows at the left edge, for rows that are above or below the area. */
void draw_more_marks(struct rect area, bool above, bool below);
void draw_blank(struct rect area);
/* Clears the area and frames it. Returns the inside. */
struct rect draw_box(struct rect area, const char *title);
/* Breaks the page's lines at spaces so that none is wider than `width`, and appends them to `into`.
 */
void page_wrap(const struct page *page, int width, struct page *into);
/* As much of the page as fits, wrapped. Returns the rows that all of it would take. */
int draw_page(struct rect area, const struct page *page);
