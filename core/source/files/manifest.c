#include "core/source/files/manifest.h"

#include "core/base/file.h"
#include "core/encoding/doc.h"
#include "core/encoding/json_stream.h"
#include "core/encoding/yaml_read.h"
#include "core/model/kubernetes/event.h"
#include "core/source/files/dump.h"

struct document_reader {
    const struct manifest_reader *reader;
    json_t *waiting; /* items without a kind, until the end of their list names it */
};

/* The kind that a typed list such as PodList gives its items, or NULL. */
static const char *item_kind_of(struct arena *arena, const json_t *list)
{
    const char *kind = doc_text(list, "kind");

    if (!ends_with(kind, "List") || streq(kind, "List") || !*doc_text(list, "apiVersion"))
        return NULL;
    return arena_strndup(arena, kind, strlen(kind) - strlen("List"));
}

/* Most of a large dump is of these kinds. */
static bool is_never_an_owner(const char *name)
{
    const struct kind *kind = kind_named("", name);

    return kind ? kind->mask != NULL : streq(name, "Secret") || streq(name, "ConfigMap");
}

static const struct field_mask *want(void *context, const json_t *head, const char *name)
{
    static const struct field_mask everything[] = { { "*" }, { 0 } };
    const struct manifest_reader *reader = ((const struct document_reader *)context)->reader;
    struct arena scratch = { 0 };
    const struct field_mask *mask;

    name = text_or(name, item_kind_of(&scratch, head));
    mask = name && reader->kinds ? NULL : everything;
    /* Another group may have a kind of a name that we know. */
    if (name && (reader->kinds & KIND_BIT(KIND_OTHER)) && !is_never_an_owner(name))
        mask = kind_mask(kind_get(KIND_OTHER));
    for (kind_set rest = name ? reader->kinds : 0; rest; rest &= rest - 1) {
        const struct kind *kind = kind_get(kind_first(rest));

        if (streq(name, kind->name))
            mask = reader->projected ? kind_mask(kind) : everything;
    }
    arena_release(&scratch);
    return mask;
}

static bool is_table(const json_t *doc)
{
    return starts_with(text_or(json_string_value(doc), ""), "NAME");
}

/* For a document that lacks its apiVersion or its kind. */
static bool is_meant_as_setting(const json_t *doc)
{
    const struct kind *kind = kind_named("", doc_text(doc, "kind"));

    return doc_at(doc, "metadata.name") && doc_at(doc, "spec") &&
           ((kind && kind->check) || strchr(doc_text(doc, "apiVersion"), '/'));
}

static bool take_object(const struct manifest_reader *reader, json_t *doc, size_t line,
                        struct error *err)
{
    const char *api_version, *name;
    const struct kind *kind;

    if (!json_is_object(doc))
        return reader->lenient ||
               fail(err, ERROR_INVALID, "expected a Kubernetes object, but found %s%s",
                    doc_type_name(doc),
                    is_table(doc) ? "; save kubectl's output with -o yaml" : "");
    event_make_core(doc);
    api_version = doc_text(doc, "apiVersion");
    name = doc_text(doc, "kind");
    if (!*name || !*api_version)
        return (reader->lenient && !is_meant_as_setting(doc)) ||
               fail(err, ERROR_INVALID, "this is not a Kubernetes object: it has no %s",
                    *name ? "apiVersion" : "kind");
    if (reader->see)
        reader->see(reader->context, doc);
    kind = kind_to_keep(doc);
    if (!kind && (reader->kinds & KIND_BIT(KIND_OTHER)) && *doc_text(doc, "metadata.name") &&
        kind_may_own_pods(api_version, name))
        kind = kind_get(KIND_OTHER);
    if (reader->kinds && (!kind || !(reader->kinds & KIND_BIT(kind_id_of(kind)))))
        return true;
    if (!json_is_object(doc_at(doc, "metadata")) && doc_at(doc, "name"))
        return fail(err, ERROR_INVALID,
                    "the indentation has been lost: \"name\" must be indented under \"metadata\", "
                    "and so on");
    return reader->take(reader->context, kind, doc, line, err);
}

static bool take_item(void *context, const json_t *head, json_t *item, size_t line,
                      struct error *err)
{
    struct document_reader *reading = context;
    struct arena scratch = { 0 };
    bool typed = !json_is_object(item) || json_object_get(item, "kind");
    const char *kind = typed ? NULL : item_kind_of(&scratch, head);

    if (kind) {
        doc_set(item, "kind", doc_string(kind));
        doc_set(item, "apiVersion", doc_string(doc_text(head, "apiVersion")));
    }
    arena_release(&scratch);
    if (typed || kind || !reading->waiting)
        return take_object(reading->reader, item, line, err);
    return json_array_append(reading->waiting, item) == 0;
}

static bool take_document(void *context, json_t *document, size_t line, struct error *err)
{
    struct document_reader *reading = context, last_chance = { reading->reader };
    bool is_list =
        json_is_array(document) || (doc_at(document, "items") &&
                                    ends_with(text_or(doc_text(document, "kind"), "List"), "List"));
    bool ok = is_list || take_object(reading->reader, document, line, err);

    doc_each(item, json_is_array(document) ? document : reading->waiting)
        ok = ok && (!is_list || take_item(&last_chance, document, item, line, err));
    json_array_clear(reading->waiting);
    if (is_list && reading->reader->see && doc_at(document, "kind"))
        reading->reader->see(reading->reader->context, NULL);
    return ok && (!is_list || !reading->reader->take_list ||
                  reading->reader->take_list(reading->reader->list_context, document, err));
}

static struct item_sink sink_for(struct document_reader *reading)
{
    return (struct item_sink){ want, take_item, take_document, reading };
}

/* YAML's flow mappings start with a brace too, but hardly ever with a quoted key. */
static bool looks_like_json(const char *text)
{
    text += strspn(text, " \t\r\n");
    return *text == '{' && text[1 + strspn(text + 1, " \t\r\n")] == '"';
}

/* Reads `start`, then whatever `rest` holds. */
static bool read_json(const struct manifest_reader *reader, const struct buf *start, FILE *rest,
                      const char *label, struct error *err)
{
    struct document_reader reading = { reader, json_array() };
    struct json_stream stream = { .sink = sink_for(&reading) };
    char chunk[256 * 1024];
    bool ok = true;

    for (size_t at = 0; ok && at < start->length; at += sizeof(chunk))
        ok = json_stream_feed(&stream, start->data + at,
                              min_size(sizeof(chunk), start->length - at), err);

    for (size_t got; ok && rest && (got = fread(chunk, 1, sizeof(chunk), rest)) > 0;)
        ok = json_stream_feed(&stream, chunk, got, err);
    ok = (ok && json_stream_finish(&stream, err)) ||
         fail_at(err, "%s:%zu: ", label, stream.line + 1);
    json_stream_release(&stream);
    json_decref(reading.waiting);
    return ok;
}

static bool read_documents(const struct manifest_reader *reader, const struct buf *text,
                           const char *label, struct error *err)
{
    struct document_reader reading = { reader };
    struct item_sink sink = sink_for(&reading);
    size_t line;
    bool ok;

    if (looks_like_json(buf_text(text)))
        return read_json(reader, text, NULL, label, err);
    reading.waiting = json_array();
    ok = yaml_read(buf_text(text), text->length, &sink, &line, err) ||
         fail_at(err, "%s:%zu: ", label, line);
    json_decref(reading.waiting);
    return ok;
}

bool manifest_read_text(const struct manifest_reader *reader, const struct buf *text,
                        const char *label, struct error *err)
{
    struct buf lists = { 0 };
    bool ok = read_documents(reader, dump_without_logs(text, &lists) ? &lists : text, label, err);

    buf_release(&lists);
    return ok;
}

bool manifest_read_stream(const struct manifest_reader *reader, FILE *stream, const char *label,
                          struct buf *text, struct error *err)
{
    char start[16 * 1024];

    buf_add(text, start, fread(start, 1, sizeof(start), stream));
    if (looks_like_json(buf_text(text)) && !dump_may_start(text))
        return read_json(reader, text, stream, label, err);
    return stream_read_documents(stream, label, text, err) &&
           manifest_read_text(reader, text, label, err);
}
