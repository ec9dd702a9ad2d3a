#include "tui/report/short_names.h"

#include "core/base/utf8.h"

#define SEPARATORS "-./_ "

enum { SHARED_PERCENT = 80, NEIGHBOURS = 60, SHORTEST_SHARED = 2 };

struct word {
    const char *text;
    char separator; /* after it, or NUL */
    bool dropped, needed;
    size_t kept_bytes; /* of one that is dropped */
};

typedef VEC(struct word) word_list;

static word_list words_of(struct arena *arena, const char *name)
{
    word_list words = { 0 };

    do {
        size_t length = strcspn(name, SEPARATORS);

        *vec_add(arena, &words) = (struct word){ arena_strndup(arena, name, length), name[length] };
        name += length;
    } while (*name++);
    return words;
}

shared_words shared_words_of(struct arena *arena, const string_list *names)
{
    string_list distinct = strings_distinct(arena, names);
    shared_words counts = { 0 }, shared = { 0 };

    vec_each(name, &distinct) {
        word_list words = words_of(arena, *name);
        string_list seen = { 0 };

        vec_each(word, &words) {
            if (strings_contain(&seen, word->text))
                continue;
            vec_push(arena, &seen, word->text);
            ++*map_put(arena, &counts, word->text);
        }
    }
    vec_each(count, &counts)
        if (*count > 1 && *count * 100 >= distinct.count * SHARED_PERCENT &&
            utf8_width(map_key(&counts, count)) >= SHORTEST_SHARED)
            *map_put(arena, &shared, map_key(&counts, count)) = *count;
    return shared;
}

static const char *join(struct arena *arena, const word_list *words)
{
    struct buf text = { 0 };

    for (size_t i = 0; i < words->count; i++) {
        const struct word *word = &words->items[i];

        if (word->dropped && (i == 0 || !word[-1].dropped)) {
            buf_add(&text, word->text, word->kept_bytes);
            buf_puts(&text, "…");
        }
        if (word->dropped)
            continue;
        buf_puts(&text, word->text);
        if (word->separator &&
            (!word[1].dropped || word[1].kept_bytes || strchr("/ ", word->separator)))
            buf_putc(&text, word->separator);
    }
    return buf_finish(&text, arena);
}

static size_t holders_of(const shared_words *shared, const struct word *word)
{
    const size_t *count = word->dropped ? NULL : map_get(shared, word->text);

    return count ? *count : 0;
}

/* Words that are equally common go together, and the last that are left never do. */
static void drop_shared(struct arena *arena, word_list *words, const shared_words *shared,
                        size_t width)
{
    while (utf8_width(join(arena, words)) > width) {
        size_t most = 0, kept = 0;

        vec_each(word, words)
            most = max_size(most, holders_of(shared, word));
        vec_each(word, words)
            kept += !word->dropped && holders_of(shared, word) < most;
        if (kept == 0)
            return;
        vec_each(word, words)
            word->dropped |= holders_of(shared, word) == most;
    }
}

const char *name_without_shared(struct arena *arena, const char *name, const shared_words *shared,
                                size_t width)
{
    word_list words = words_of(arena, name);

    drop_shared(arena, &words, shared, width);
    return join(arena, &words);
}

/* The first word in which the name differs from another is what tells the two apart. */
static void mark_needed(word_list *words, const char *name, const char *other)
{
    size_t position = 0;

    for (; *name && *name == *other; name++, other++)
        position += strchr(SEPARATORS, *name) != NULL;
    /* The other name ends here, and this one goes on with a further word. */
    position += *name && !*other && strchr(SEPARATORS, *name);
    if (*name)
        words->items[position].needed = true;
}

static bool is_mark(const struct word *word)
{
    return word->separator == ' ' && utf8_width(word->text) <= 1;
}

/* Dropping whole words may leave room for the start of the first that went. */
static void use_room(struct arena *arena, word_list *words, const shared_words *shared,
                     size_t width)
{
    size_t used = utf8_width(join(arena, words)) + 1;

    for (size_t i = 1; i < words->count && used < width; i++) {
        struct word *word = &words->items[i];

        if (word->dropped && !word[-1].dropped && !map_get(shared, word->text)) {
            word->kept_bytes = utf8_fit(word->text, width - used);
            return;
        }
    }
}

const char *name_shortened(struct arena *arena, const string_list *names, size_t index,
                           const shared_words *shared, size_t width)
{
    const char *name = names->items[index];
    word_list words;
    size_t first = 0;

    if (utf8_width(name) <= width)
        return name;
    words = words_of(arena, name);
    drop_shared(arena, &words, shared, width);
    for (size_t i = index - min_size(index, NEIGHBOURS);
         i < min_size(names->count, index + NEIGHBOURS); i++)
        mark_needed(&words, name, names->items[i]);
    /* A mark such as ✗ stays in front. */
    while (first + 1 < words.count && (words.items[first].dropped || is_mark(&words.items[first])))
        first++;
    /* People know a name by its start, so its end goes first. */
    for (size_t i = words.count - 1; i > first && utf8_width(join(arena, &words)) > width; i--)
        words.items[i].dropped |= !words.items[i].needed;
    /* The last word that is needed tells it from the names that are most like it. */
    for (size_t i = first; i + 1 < words.count && utf8_width(join(arena, &words)) > width; i++) {
        bool more_follow = false;

        for (size_t later = i + 1; later < words.count; later++)
            more_follow |= !words.items[later].dropped;
        words.items[i].dropped |= more_follow;
    }
    use_room(arena, &words, shared, width);
    return join(arena, &words);
}
