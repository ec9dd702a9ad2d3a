#include "core/source/demo/demo.h"

#include "core/base/embedded.h"
#include "core/base/file.h"
#include "core/encoding/patch.h"
#include "core/sim/controllers/reconcile.h"
#include "core/source/demo/demo_operator.h"
#include "core/source/files/cluster_builder.h"
#include "core/source/files/manifest.h"

#include <errno.h>
#include <unistd.h>

/* The copy is a List, so that --from reads it too, with "format" and "revision" added. */
enum { DEMO_FORMAT = 1 };

/* On the clock of the files in demo/. */
#define DEMO_CREATED "2026-03-02T08:00:00Z"
#define DEMO_NOW "2026-03-10T09:30:00Z"

extern const struct embedded_file demo_files[];

static const char *state_path(struct arena *arena, const char *name)
{
    return arena_printf(arena, "%s/%s", state_folder(arena), name);
}

/* Gives the object what an API server would. */
static void stamp(struct arena *arena, json_t *state, json_t *doc)
{
    int64_t revision = doc_integer(state, "revision", 0) + 1;

    doc_set(state, "revision", json_integer(revision));
    doc_set(doc, "metadata.resourceVersion", json_sprintf("%lld", (long long)revision));
    if (!doc_at(doc, "metadata.uid"))
        doc_set(doc, "metadata.uid",
                json_sprintf("de300000-0000-4000-8000-%012lld", (long long)revision));
    if (!doc_at(doc, "metadata.creationTimestamp"))
        doc_set(doc, "metadata.creationTimestamp",
                json_sprintf("%.19sZ", timestamp_format(arena, clock_now())));
}

static bool add_builtin(void *items, const struct kind *kind, json_t *doc, size_t line,
                        struct error *err)
{
    (void)kind, (void)line, (void)err;
    /* A copy, since YAML aliases share their values. */
    return json_array_append_new(items, json_deep_copy(doc)) == 0;
}

/* Moves every timestamp on, so that what has just got stuck in the files has just got stuck now. */
static void shift_times(struct arena *arena, json_t *value, int64_t milliseconds)
{
    timestamp_ms when = json_is_string(value) ? timestamp_parse(json_string_value(value)) : 0;
    const char *key;
    json_t *field;

    if (when) {
        const char *shifted = timestamp_format(arena, when + milliseconds);

        json_string_set(value, strchr(json_string_value(value), '.')
                                   ? shifted
                                   : arena_printf(arena, "%.19sZ", shifted));
    }
    json_object_foreach(value, key, field)
        shift_times(arena, field, milliseconds);
    doc_each(item, value)
        shift_times(arena, item, milliseconds);
}

static json_t *builtin_state(struct arena *arena, struct error *err)
{
    json_t *state =
        arena_json(arena, json_pack("{si si ss ss s[]}", "format", DEMO_FORMAT, "revision", 0,
                                    "apiVersion", "v1", "kind", "List", "items"));
    struct manifest_reader reader = { add_builtin, doc_at(state, "items") };
    bool ok = true;

    for (const struct embedded_file *file = demo_files; ok && file->name; file++) {
        struct buf text = { 0 };

        buf_puts(&text, file->text);
        ok = manifest_read_text(&reader, &text, file->name, err);
        buf_release(&text);
    }
    doc_each(doc, doc_at(state, "items")) {
        if (!doc_at(doc, "metadata.creationTimestamp"))
            doc_set(doc, "metadata.creationTimestamp", json_string(DEMO_CREATED));
        shift_times(arena, doc, clock_now() - timestamp_parse(DEMO_NOW));
        stamp(arena, state, doc);
    }
    return ok ? state : NULL;
}

static bool save_state(struct arena *arena, const json_t *state, struct error *err)
{
    const char *text = doc_dump(arena, state);

    return file_replace(state_path(arena, "demo.json"), text, strlen(text), 0600, err);
}

/* Without a copy, the built-in state; `keep` makes that the copy. */
static json_t *read_state(struct arena *arena, bool keep, struct error *err)
{
    const char *path = state_path(arena, "demo.json");
    struct buf text = { 0 };
    bool found = file_read(path, &text, err);
    json_t *state = doc_parse(arena, buf_finish(&text, arena));

    if (!found) {
        state = err->code == ERROR_NOT_FOUND ? builtin_state(arena, err) : NULL;
        return state && (!keep || save_state(arena, state, err)) ? state : NULL;
    }
    if (doc_integer(state, "format", 0) == DEMO_FORMAT && json_is_array(doc_at(state, "items")))
        return state;
    error_set(err, ERROR_IO, "", "%s is %s; `gpuadm demo reset` restores it", path,
              doc_integer(state, "format", 0) > DEMO_FORMAT ? "from a newer gpuadm" : "damaged");
    return NULL;
}

static void unlock(void *lock)
{
    close(*(const int *)lock);
}

/* The stored state, which no other process can change until `arena` is released. */
static json_t *hold_state(struct arena *arena, struct error *err)
{
    int *lock = arena_new(arena, int);

    if (!folder_make(state_folder(arena), err) ||
        (*lock = file_lock(state_path(arena, "demo.lock"), true, err)) < 0)
        return NULL;
    arena_defer(arena, unlock, lock);
    folder_remove_drafts(state_folder(arena));
    return read_state(arena, true, err);
}

static bool visit(struct source *source, const struct manifest_reader *reader, struct error *err)
{
    struct arena scratch = { 0 };
    const json_t *state = source->options.leaves_no_trace ? read_state(&scratch, false, err)
                                                          : hold_state(&scratch, err);
    bool ok = state != NULL;

    doc_each(doc, doc_at(state, "items")) {
        const struct kind *kind = kind_of_doc(doc);

        if (ok && kind && (reader->kinds & KIND_BIT(kind_id_of(kind))))
            ok = reader->take(reader->context, kind, doc, 0, err);
    }
    arena_release(&scratch);
    return ok;
}

static bool load(struct source *source, kind_set kinds, struct error *err)
{
    struct cluster_builder builder = { 0 };
    bool ok =
        visit(source, &(struct manifest_reader){ cluster_builder_take, &builder, kinds }, err);

    cluster_builder_finish(&builder, &source->cluster, ok ? kinds : 0);
    return ok;
}

/* The position of the object among the items; past the end if it is not there. */
static size_t position_of(const json_t *state, struct target target)
{
    doc_each(doc, doc_at(state, "items"))
        if (target_equal(target_of_doc(doc), target))
            return doc_index;
    return SIZE_MAX;
}

static bool not_found(struct arena *arena, struct target target, struct error *err)
{
    return fail(err, ERROR_NOT_FOUND, "there is no %s", target_text(arena, target));
}

static json_t *fetch(struct source *source, struct arena *arena, struct target target,
                     struct error *err)
{
    struct arena scratch = { 0 };
    const json_t *state = hold_state(&scratch, err);
    json_t *doc =
        doc_copy(arena, json_array_get(doc_at(state, "items"), position_of(state, target)));

    (void)source;
    if (state && !doc)
        not_found(arena, target, err);
    arena_release(&scratch);
    return doc;
}

static bool may_write(struct arena *arena, const json_t *state, const json_t *old,
                      const struct write *write, struct error *err)
{
    struct target namespace = { kind_get(KIND_NAMESPACE), "", write->target.namespace };

    if (write->verb == WRITE_CREATE && old)
        return fail(err, ERROR_EXISTS, "%s already exists", target_text(arena, write->target));
    if (write->verb == WRITE_CREATE)
        return !*namespace.name || position_of(state, namespace) != SIZE_MAX ||
               not_found(arena, namespace, err);
    if (!old)
        return not_found(arena, write->target, err);
    if (*write->uid && !streq(write->uid, doc_text(old, "metadata.uid")))
        return fail(err, ERROR_CONFLICT, "%s has been replaced", target_text(arena, write->target));
    return !*write->resource_version ||
           streq(write->resource_version, doc_text(old, "metadata.resourceVersion")) ||
           fail(err, ERROR_CONFLICT, "%s has been changed by someone else",
                target_text(arena, write->target));
}

static void react(struct arena *arena, json_t *state, const json_t *before, const json_t *after)
{
    reconcile(doc_at(state, "items"), before, after, clock_now());
    doc_each(doc, doc_at(state, "items"))
        if (!doc_at(doc, "metadata.resourceVersion"))
            stamp(arena, state, doc);
}

static json_t *apply_write(struct arena *arena, json_t *state, const struct write *write,
                           struct error *err)
{
    json_t *items = doc_at(state, "items");
    size_t at = position_of(state, write->target);
    json_t *doc = json_array_get(items, at), *before = doc_copy(arena, doc), *after = NULL;

    if (!may_write(arena, state, doc, write, err))
        return NULL;
    if (write->verb == WRITE_DELETE)
        json_array_remove(items, at);
    else if (write->verb == WRITE_CREATE)
        json_array_append(items, doc = doc_copy(arena, write->body));
    else if (write->verb == WRITE_PATCH)
        patch_apply(doc, write->body);
    if (write->verb == WRITE_CREATE || write->verb == WRITE_PATCH) {
        stamp(arena, state, doc);
        after = doc_copy(arena, doc);
    }
    if (!write->dry_run && after && write->target.kind == kind_get(KIND_NODE))
        demo_operator_react(items, before, doc);
    if (!write->dry_run && kind_among(write->target.kind, KINDS_RECONCILED))
        react(arena, state, before, after);
    return after ? after : json_null();
}

static json_t *write_state(struct source *source, struct arena *arena, const struct write *write,
                           struct error *err)
{
    struct arena scratch = { 0 };
    json_t *state = hold_state(&scratch, err);
    json_t *stored = state ? doc_copy(arena, apply_write(&scratch, state, write, err)) : NULL;

    if (stored && !write->dry_run && !save_state(&scratch, state, err))
        stored = NULL;
    arena_release(&scratch);
    /* No watch brings what the controllers have done. */
    if (stored && !write->dry_run && kind_among(write->target.kind, KINDS_RECONCILED))
        source_reload(source, &(struct error){ 0 });
    return stored;
}

struct source *demo_open(const struct source_options *options)
{
    static const struct source_ops ops = { load, fetch, write_state, visit };
    struct source *source = xcalloc(1, sizeof(*source));

    *source = (struct source){
        &ops, SOURCE_DEMO, .options = *options, .label = "demo", .identity = "demo", .user = "admin"
    };
    return source;
}

bool demo_reset(struct error *err)
{
    struct arena scratch = { 0 };
    const char *path = state_path(&scratch, "demo.json");
    bool ok = unlink(path) == 0 || errno == ENOENT || file_failure(err, "remove", path);

    arena_release(&scratch);
    return ok;
}
