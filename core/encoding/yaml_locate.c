#include "core/encoding/yaml_locate.h"

#include "core/base/limits.h"
#include "core/encoding/doc.h"

#include <yaml.h>

struct path_search {
    struct arena arena;
    yaml_parser_t parser;
    yaml_event_t event;
    const char *wanted;
    size_t line;
};

static bool advance(struct path_search *search)
{
    yaml_event_delete(&search->event);
    return yaml_parser_parse(&search->parser, &search->event) &&
           search->event.type != YAML_STREAM_END_EVENT && search->event.type != YAML_NO_EVENT;
}

static bool leads_to(const char *path, const char *wanted)
{
    return starts_with(wanted, path) && strchr(".[", wanted[strlen(path)]);
}

/* Passes over the value at the current event. `path` is NULL once it cannot lead to the field. */
static bool walk(struct path_search *search, const char *path, size_t depth)
{
    bool mapping = search->event.type == YAML_MAPPING_START_EVENT;

    if (!mapping && search->event.type != YAML_SEQUENCE_START_EVENT)
        return true;
    for (size_t index = 0; depth < LIMIT_DEPTH && advance(search); index++) {
        const char *inner = NULL;

        if (search->event.type == (mapping ? YAML_MAPPING_END_EVENT : YAML_SEQUENCE_END_EVENT))
            return true;
        if (path && !mapping)
            inner = arena_printf(&search->arena, "%s[%zu]", path, index);
        else if (path && search->event.type == YAML_SCALAR_EVENT)
            inner =
                doc_path_join(&search->arena, path, (const char *)search->event.data.scalar.value);
        if (inner && leads_to(inner, search->wanted))
            search->line = search->event.start_mark.line + 1;
        else
            inner = NULL;
        if ((mapping && !advance(search)) || !walk(search, inner, depth + 1))
            return false;
    }
    return false;
}

size_t yaml_locate(const char *text, size_t first_line, const char *path)
{
    struct path_search search = { .wanted = path, .line = first_line };

    yaml_parser_initialize(&search.parser);
    yaml_parser_set_input_string(&search.parser, (const unsigned char *)text, strlen(text));
    while (advance(&search)) {
        if (search.event.type == YAML_MAPPING_START_EVENT &&
            search.event.start_mark.line + 1 >= first_line) {
            walk(&search, "", 0);
            break;
        }
    }
    yaml_event_delete(&search.event);
    yaml_parser_delete(&search.parser);
    arena_release(&search.arena);
    return search.line;
}
