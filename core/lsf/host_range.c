#include "core/lsf/host_range.h"

#include "core/base/map.h"

enum { MOST_HOSTS = 100000, MOST_DIGITS = 9, LONGEST_RANGE = 4096 };

static bool read_number(const char *text, int64_t *number)
{
    return strlen(text) <= MOST_DIGITS && !text[strspn(text, DECIMAL_DIGITS)] &&
           parse_integer(text, number);
}

/* The first number of a range sets the width of the others. */
static bool add_numbers(struct arena *arena, const char *item, string_list *numbers)
{
    size_t length = strcspn(item, "-:");
    const char *from = trimmed(arena, arena_strndup(arena, item, length));
    int64_t first, last;

    if (!read_number(from, &first) ||
        !read_number(item[length] ? trimmed(arena, item + length + 1) : from, &last) ||
        last < first || last - first >= MOST_HOSTS - (int64_t)numbers->count)
        return false;
    while (first <= last)
        vec_push(arena, numbers,
                 arena_printf(arena, "%0*lld", (int)strlen(from), (long long)first++));
    return true;
}

/* `host` is what has been made of the text before `rest`. */
static bool expand(struct arena *arena, struct range_host host, const char *rest,
                   range_host_list *hosts)
{
    const char *open = rest + strcspn(rest, "[]"), *close = strchr(open, ']');
    const char *stem = arena_printf(arena, "%s%.*s", host.name, (int)(open - rest), rest);
    string_list items, numbers = { 0 };

    if (!*open) {
        vec_push(arena, hosts, ((struct range_host){ stem, host.number_at, host.digits }));
        return hosts->count <= MOST_HOSTS;
    }
    if (!close || close == open)
        return false;
    items = strings_split(arena, arena_strndup(arena, open + 1, (size_t)(close - open - 1)), ',');
    vec_each(item, &items)
        if (!add_numbers(arena, *item, &numbers))
            return false;
    vec_each(number, &numbers)
        if (!expand(arena,
                    (struct range_host){ arena_printf(arena, "%s%s", stem, *number), strlen(stem),
                                         strlen(*number) },
                    close + 1, hosts))
            return false;
    return true;
}

bool host_range_expand(struct arena *arena, const char *text, range_host_list *hosts,
                       struct error *err)
{
    return (strlen(text) <= LONGEST_RANGE &&
            expand(arena, (struct range_host){ "" }, text, hosts)) ||
           fail(err, ERROR_INVALID,
                "\"%.80s\" is not a range such as gpu[01-04,07], of at most %d hosts", text,
                MOST_HOSTS);
}

static const char *number_of(struct arena *arena, const struct range_host *host)
{
    return arena_strndup(arena, host->name + host->number_at, host->digits);
}

static const char *suffix_of(const struct range_host *host)
{
    return host->name + host->number_at + host->digits;
}

static bool same_stem(const struct range_host *a, const struct range_host *b)
{
    return a->digits > 0 && b->digits > 0 && a->number_at == b->number_at &&
           strncmp(a->name, b->name, a->number_at) == 0 && streq(suffix_of(a), suffix_of(b));
}

/* Whether the range that starts at `first` would go on with `host`. */
static bool continues(struct arena *arena, const struct range_host *first,
                      const struct range_host *host)
{
    int64_t start = 0;

    parse_integer(number_of(arena, first), &start);
    return streq(number_of(arena, host), arena_printf(arena, "%0*lld", (int)first->digits,
                                                      (long long)start + (host - first)));
}

string_list host_range_condense(struct arena *arena, const range_host_list *hosts)
{
    string_list texts = { 0 };

    for (size_t first = 0, end; first < hosts->count; first = end) {
        const struct range_host *all = hosts->items;
        string_list items = { 0 };

        for (end = first + 1; end < hosts->count && same_stem(&all[first], &all[end]);)
            end++;
        for (size_t from = first, to; from < end; from = to + 1) {
            for (to = from; to + 1 < end && continues(arena, &all[from], &all[to + 1]);)
                to++;
            vec_push(arena, &items,
                     to == from ? number_of(arena, &all[from])
                                : arena_printf(arena, "%s-%s", number_of(arena, &all[from]),
                                               number_of(arena, &all[to])));
        }
        vec_push(arena, &texts,
                 end == first + 1
                     ? all[first].name
                     : arena_printf(arena, "%.*s[%s]%s", (int)all[first].number_at, all[first].name,
                                    strings_join(arena, &items, ","), suffix_of(&all[first])));
    }
    return texts;
}

bool host_list_expand(struct arena *arena, const char *text, string_list *names, struct error *err)
{
    range_host_list hosts = { 0 };

    while (*(text += strspn(text, ", \t"))) {
        const char *start = text;

        for (bool inside = false; *text && (inside || !strchr(", \t", *text)); text++)
            inside = *text == '[' || (inside && *text != ']');
        if (!host_range_expand(arena, arena_strndup(arena, start, (size_t)(text - start)), &hosts,
                               err))
            return false;
    }
    vec_each(host, &hosts)
        vec_push(arena, names, host->name);
    *names = strings_distinct(arena, names);
    return true;
}
