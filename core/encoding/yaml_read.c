#include "core/encoding/yaml_read.h"

#include "core/base/file.h"
#include "core/base/limits.h"
#include "core/encoding/base64.h"
#include "core/encoding/doc.h"
#include "core/encoding/yaml_scalar.h"

#include <yaml.h>

enum { VALUE_COST = 64 };

struct yaml_reader {
    yaml_parser_t parser;
    yaml_event_t event; /* the one being read */
    const char *text;
    size_t length, fed, fed_at_event; /* of `text`, and how much of it libyaml has had */
    const struct item_sink *sink;
    json_t *anchors;      /* name to [value, cost, height] */
    size_t values, bytes; /* of the object being read */
    size_t cost;          /* of everything read, aliases expanded */
    size_t alias_cost, deepest;
    size_t line;
    struct error *err;
};

static const char *line_start(const char *text, size_t line)
{
    for (const char *end; line > 1 && (end = strchr(text, '\n')); line--)
        text = end + 1;
    return text;
}

static bool fail_as_template(struct error *err)
{
    return fail(
        err, ERROR_INVALID,
        "this is template text ({{ ... }}); render it first, or quote it if it is meant literally");
}

/* libyaml would take in a scalar of any length before we could count it. */
static bool outruns_limit(const struct yaml_reader *reader)
{
    return reader->fed - reader->fed_at_event > LIMIT_OBJECT_BYTES;
}

static int feed_parser(void *context, unsigned char *bytes, size_t room, size_t *given)
{
    struct yaml_reader *reader = context;

    if (outruns_limit(reader))
        return false;
    *given = min_size(room, reader->length - reader->fed);
    memcpy(bytes, reader->text + reader->fed, *given);
    reader->fed += *given;
    return true;
}

static bool explain_syntax(struct yaml_reader *reader)
{
    const yaml_parser_t *parser = &reader->parser;
    const char *line;

    if (outruns_limit(reader))
        return fail_too_large(reader->err);
    if (parser->error == YAML_READER_ERROR) {
        reader->line = 1 + count_lines(reader->text, reader->text + parser->problem_offset);
        return fail(reader->err, ERROR_INVALID, "%s; save the file as UTF-8 text", parser->problem);
    }
    /* A key without its colon is noticed only on the next line. */
    if (strstr(text_or(parser->context, ""), "simple key"))
        reader->line = parser->context_mark.line + 1;
    else
        reader->line = parser->problem_mark.line + 1;
    line = line_start(reader->text, reader->line);
    if (line[strspn(line, " -")] == '\t')
        return fail(reader->err, ERROR_INVALID,
                    "this line is indented with a tab; YAML needs spaces");
    if (memmem(line, strcspn(line, "\n"), "{{", 2))
        return fail_as_template(reader->err);
    error_set(reader->err, ERROR_INVALID, "", "not valid YAML: %s", text_or(parser->problem, "?"));
    if (parser->context && parser->context_mark.line + 1 != reader->line)
        error_append(reader->err, " (%s that starts on line %zu)", parser->context,
                     parser->context_mark.line + 1);
    else if (starts_with(text_or(parser->problem, ""), "mapping values"))
        error_append(reader->err, "; check the indentation, and quote any value that holds \": \"");
    return false;
}

static bool advance(struct yaml_reader *reader)
{
    yaml_event_delete(&reader->event);
    if (!yaml_parser_parse(&reader->parser, &reader->event))
        return explain_syntax(reader);
    reader->line = reader->event.start_mark.line + 1;
    reader->fed_at_event = reader->fed;
    return true;
}

static bool within_limits(struct yaml_reader *reader, size_t depth)
{
    reader->deepest = max_size(reader->deepest, depth);
    if (depth > LIMIT_DEPTH)
        return fail_too_deep(reader->err);
    if (reader->values > LIMIT_OBJECT_VALUES)
        return fail_too_many(reader->err);
    if (reader->bytes > LIMIT_OBJECT_BYTES)
        return fail_too_large(reader->err);
    if (reader->alias_cost > LIMIT_ALIAS_BYTES)
        return fail(reader->err, ERROR_INVALID, "aliases expand past the limit of %d MiB",
                    LIMIT_ALIAS_BYTES >> 20);
    return true;
}

static json_t *read_scalar(struct yaml_reader *reader)
{
    const char *text = (const char *)reader->event.data.scalar.value;
    const char *tag = text_or((const char *)reader->event.data.scalar.tag, "");
    size_t length = reader->event.data.scalar.length;
    bool plain = reader->event.data.scalar.style == YAML_PLAIN_SCALAR_STYLE;
    bool typed = streq(tag, YAML_INT_TAG) || streq(tag, YAML_FLOAT_TAG) ||
                 streq(tag, YAML_BOOL_TAG) || streq(tag, YAML_NULL_TAG);
    struct buf binary = { 0 };
    json_t *value;

    reader->bytes += length;
    reader->cost += length;
    if (streq(tag, "tag:yaml.org,2002:binary"))
        value = base64_decode(&binary, text) ? doc_string(buf_text(&binary)) : NULL;
    else if (typed || (plain && !*tag))
        value = yaml_resolve(text, length);
    else
        value = json_stringn(text, length);
    buf_release(&binary);
    if (!value)
        error_set(reader->err, ERROR_INVALID, "", "%.40s cannot be stored; quote it if it is text",
                  text);
    return value;
}

static json_t *read_alias(struct yaml_reader *reader, size_t depth)
{
    const char *name = (const char *)reader->event.data.alias.anchor;
    const json_t *anchor = json_object_get(reader->anchors, name);
    size_t cost = (size_t)doc_integer(anchor, "[1]", 0);

    if (!anchor) {
        error_set(reader->err, ERROR_INVALID, "", "*%s has no finished anchor &%s before it", name,
                  name);
        return NULL;
    }
    reader->cost += cost;
    reader->alias_cost += cost;
    if (!within_limits(reader, depth + (size_t)doc_integer(anchor, "[2]", 0)))
        return NULL;
    return json_deep_copy(json_array_get(anchor, 0));
}

static json_t *read_value(struct yaml_reader *reader, size_t depth);

/* With a `head`, the elements go to the sink instead of into `list`. */
static bool read_elements(struct yaml_reader *reader, json_t *list, const json_t *head,
                          size_t depth)
{
    while (advance(reader)) {
        size_t line = reader->line;
        json_t *element;
        bool ok;

        if (reader->event.type == YAML_SEQUENCE_END_EVENT)
            return true;
        if (!(element = read_value(reader, depth + 1)))
            return false;
        if (head) {
            reader->line = line;
            reader->values = reader->bytes = 0;
        }
        ok = head ? reader->sink->item(reader->sink->context, head, element, line, reader->err)
                  : json_array_append(list, element) == 0;
        json_decref(element);
        if (!ok)
            return false;
    }
    return false;
}

/* As in kubectl, a merge overrides the keys before it, and in a list of merges the first wins. */
static bool merge(struct yaml_reader *reader, json_t *mapping, json_t *source)
{
    if (json_is_object(source))
        return json_object_update(mapping, source) == 0;
    for (size_t i = json_array_size(source); i-- > 0;)
        if (!merge(reader, mapping, json_array_get(source, i)))
            return false;
    return json_is_array(source) ||
           fail(reader->err, ERROR_INVALID, "<< takes a mapping or a list of mappings");
}

static bool read_member(struct yaml_reader *reader, json_t *mapping, const char *key, bool merges,
                        size_t depth)
{
    json_t *value;
    bool ok;

    if (!advance(reader))
        return false;
    if (depth == 0 && reader->sink->item && streq(key, "items") &&
        reader->event.type == YAML_SEQUENCE_START_EVENT)
        return read_elements(reader, NULL, mapping, 1) &&
               !json_object_set_new(mapping, key, json_array());
    if (!(value = read_value(reader, depth + 1)))
        return false;
    ok = merges ? merge(reader, mapping, value) : json_object_set(mapping, key, value) == 0;
    json_decref(value);
    return ok;
}

static bool read_members(struct yaml_reader *reader, json_t *mapping, size_t depth)
{
    bool ok;

    while ((ok = advance(reader)) && reader->event.type != YAML_MAPPING_END_EVENT) {
        struct arena scratch = { 0 };
        bool merges = reader->event.type == YAML_SCALAR_EVENT &&
                      reader->event.data.scalar.style == YAML_PLAIN_SCALAR_STYLE &&
                      streq((const char *)reader->event.data.scalar.value, "<<");
        json_t *key;

        if (reader->event.type == YAML_MAPPING_START_EVENT)
            return fail_as_template(reader->err);
        if (!(key = read_value(reader, depth + 1)))
            return false;
        if (json_is_array(key) || json_is_object(key))
            ok = fail(reader->err, ERROR_INVALID, "a key must be text, not %s", doc_type_name(key));
        else
            ok = read_member(reader, mapping,
                             json_is_string(key) ? json_string_value(key) : doc_dump(&scratch, key),
                             merges, depth);
        json_decref(key);
        arena_release(&scratch);
        if (!ok)
            break;
    }
    return ok;
}

static json_t *read_unanchored(struct yaml_reader *reader, size_t depth)
{
    json_t *value;

    reader->values++;
    reader->cost += VALUE_COST;
    if (!within_limits(reader, depth))
        return NULL;
    if (reader->event.type == YAML_ALIAS_EVENT)
        return read_alias(reader, depth);
    if (reader->event.type == YAML_SCALAR_EVENT)
        return read_scalar(reader);
    value = reader->event.type == YAML_MAPPING_START_EVENT ? json_object() : json_array();
    if (json_is_object(value) ? read_members(reader, value, depth)
                              : read_elements(reader, value, NULL, depth))
        return value;
    json_decref(value);
    return NULL;
}

static const char *anchor_of(const yaml_event_t *event)
{
    switch (event->type) {
    case YAML_SCALAR_EVENT:
        return (const char *)event->data.scalar.anchor;
    case YAML_MAPPING_START_EVENT:
        return (const char *)event->data.mapping_start.anchor;
    case YAML_SEQUENCE_START_EVENT:
        return (const char *)event->data.sequence_start.anchor;
    default:
        return NULL;
    }
}

/* Reads the value that starts at the current event. A new reference, or NULL. */
static json_t *read_value(struct yaml_reader *reader, size_t depth)
{
    size_t cost = reader->cost, deepest = reader->deepest;
    json_t *value;
    char *anchor;

    if (!anchor_of(&reader->event))
        return read_unanchored(reader, depth);
    anchor = xstrdup(anchor_of(&reader->event));
    reader->deepest = depth;
    if ((value = read_unanchored(reader, depth)))
        json_object_set_new(reader->anchors, anchor,
                            json_pack("[oII]", json_deep_copy(value),
                                      (json_int_t)(reader->cost - cost),
                                      (json_int_t)(reader->deepest - depth)));
    reader->deepest = max_size(reader->deepest, deepest);
    free(anchor);
    return value;
}

static bool read_document(struct yaml_reader *reader)
{
    json_t *document;
    size_t line;
    bool ok;

    reader->values = reader->bytes = 0;
    if (!advance(reader))
        return false;
    line = reader->line;
    document = read_value(reader, 0);
    /* The end is read first, so that a syntax error is reported before what follows from it. */
    ok = document && within_limits(reader, 0) && advance(reader);
    if (ok && !json_is_null(document)) {
        reader->line = line;
        ok = reader->sink->document(reader->sink->context, document, line, reader->err);
    }
    json_decref(document);
    return ok;
}

bool yaml_read(const char *text, size_t length, const struct item_sink *sink, size_t *line,
               struct error *err)
{
    struct yaml_reader reader = {
        .text = text, .length = length, .sink = sink, .anchors = json_object(), .err = err
    };
    bool ok;

    yaml_parser_initialize(&reader.parser);
    yaml_parser_set_input(&reader.parser, feed_parser, &reader);
    while ((ok = advance(&reader)) && reader.event.type != YAML_STREAM_END_EVENT)
        if (reader.event.type == YAML_DOCUMENT_START_EVENT && !(ok = read_document(&reader)))
            break;
    *line = reader.line;
    yaml_event_delete(&reader.event);
    yaml_parser_delete(&reader.parser);
    json_decref(reader.anchors);
    return ok;
}

static bool keep_only_document(void *context, json_t *document, size_t line, struct error *err)
{
    json_t **kept = context;

    (void)line;
    if (*kept)
        return fail(err, ERROR_INVALID, "a second document starts here, and only one is expected");
    *kept = json_incref(document);
    return true;
}

static json_t *read_one(struct arena *arena, const char *text, size_t length, size_t *line,
                        struct error *err)
{
    json_t *kept = NULL;
    bool ok = yaml_read(text, length,
                        &(struct item_sink){ .document = keep_only_document, .context = &kept },
                        line, err);

    arena_json(arena, kept);
    if (!ok)
        return NULL;
    return kept ? kept : json_null();
}

json_t *yaml_read_one(struct arena *arena, const char *text, size_t *line, struct error *err)
{
    return read_one(arena, text, strlen(text), line, err);
}

json_t *yaml_read_file(struct arena *arena, const char *path, struct error *err)
{
    struct buf text = { 0 };
    json_t *document = NULL;
    size_t line;

    if (file_read_documents(path, &text, err) &&
        !(document = read_one(arena, buf_text(&text), text.length, &line, err)))
        error_prefix(err, "%s:%zu: ", file_label(path), line);
    buf_release(&text);
    return document;
}
