#include "core/diagnose/fix.h"

#include "core/base/buf.h"
#include "core/base/words.h"

#define FIX_LINE(id, line) line,
static const char *const lines[] = { FIXES(FIX_LINE) };

const char *fix_line(struct arena *arena, enum fix fix, const string_list *arguments)
{
    string_list words = strings_split(arena, lines[fix], ' ');
    size_t used = 0;

    vec_each(word, &words) {
        struct buf text = { 0 };
        const char *rest = *word;

        for (const char *slot; used < arguments->count && (slot = strstr(rest, "%s"));
             rest = slot + 2) {
            buf_add(&text, rest, (size_t)(slot - rest));
            buf_puts(&text, arguments->items[used++]);
        }
        buf_puts(&text, rest);
        *word = buf_finish(&text, arena);
    }
    while (used < arguments->count)
        vec_push(arena, &words, arguments->items[used++]);
    return words_join(arena, &words);
}
