/* Text with a cursor, and the keys that people know from their shell. */
#pragma once

#include "tui/console/keys.h"
#include "tui/console/widgets/draw.h"

/* Zeroed, it is empty. Release `text` when done. */
struct line_edit {
    struct buf text;
    size_t cursor; /* a byte offset, at the start of a character */
};

void line_edit_set(struct line_edit *edit, const char *text);
void line_edit_insert(struct line_edit *edit, const char *text);
/* Removes what lies between the cursor and `offset`. */
void line_edit_erase_to(struct line_edit *edit, size_t offset);
/* False if the key is not one for editing. In text of several lines, it acts on the cursor's. */
bool line_edit_key(struct line_edit *edit, const struct key *key);
/* Whether line_edit_key would take this key. */
bool line_edit_takes(int code);
/* Fills the pen's row, scrolled so that the cursor shows. `ghost` is greyed text after the end. */
void line_edit_draw(const struct line_edit *edit, struct pen pen, enum role role, bool focused,
                    const char *ghost);

size_t start_of_line(const char *text, size_t offset);
size_t end_of_line(const char *text, size_t offset);
/* Where the word that ends at `offset` starts. */
size_t word_start(const char *text, size_t offset);
