#include "core/source/files/files.h"

#include "core/source/files/cluster_builder.h"
#include "core/source/files/dump.h"
#include "core/source/files/snapshot.h"

struct files {
    struct source source;
    input_list inputs;
    struct reading reading; /* the one under way */
    string_list told;       /* the warnings so far, since each load reads the files again */
    MAP(definition_list) definitions; /* by target_key */
    struct arena node_arena;
    MAP(const char *) nodes; /* whole, as text, once one was fetched: a plan may edit hundreds */
};

static void forget_nodes(struct files *files)
{
    arena_release(&files->node_arena);
    files->nodes = (__typeof__(files->nodes)){ 0 };
}

static void warn_once(struct files *files, const char *text)
{
    struct source *source = &files->source;

    if (strings_contain(&files->told, text))
        return;
    text = arena_strdup(&source->arena, text);
    vec_push(&source->arena, &files->told, text);
    vec_push(&source->arena, &source->warnings, text);
}

static bool read_all(struct source *source, const struct manifest_reader *reader, struct error *err)
{
    struct files *files = (struct files *)source;
    struct arena scratch = { 0 };
    bool ok = true;

    files->reading = (struct reading){ &scratch };
    vec_each(input, &files->inputs)
        ok = ok && input_read(&source->arena, input, reader, &files->reading, err);
    if (ok && require_no_errors(&files->reading.broken, err)) {
        string_list passed = reading_summary(&scratch, &files->reading);

        vec_each(line, &passed)
            warn_once(files, arena_printf(&scratch, "passed over %s", *line));
    } else {
        ok = false;
    }
    files->reading = (struct reading){ 0 };
    arena_release(&scratch);
    return ok;
}

/* Of all trees together, since two must-gathers may complete each other. */
static const char *omission_in(struct arena *arena, const struct files *files)
{
    string_list paths = { 0 };

    vec_each(input, &files->inputs)
        for (size_t i = 0; input->repository && i < input->repository->paths.count; i++)
            vec_push(arena, &paths, input->repository->paths.items[i]);
    return dump_omission(arena, &paths);
}

/* What the Lists among the files say about how complete those are. */
struct envelopes {
    json_t *snapshots;
    struct dump_counts dump;
};

static bool take_envelope(void *context, const json_t *list, struct error *err)
{
    struct envelopes *envelopes = context;

    dump_counts_list(&envelopes->dump, list);
    if (doc_at(list, "gpuadm"))
        json_array_append_new(envelopes->snapshots, json_deep_copy(list));
    return snapshot_check(list, err);
}

static void mark_gaps(struct files *files, kind_set kinds, const struct envelopes *envelopes)
{
    struct arena scratch = { 0 };
    const char *omission =
        text_or(omission_in(&scratch, files), dump_counts_omission(&envelopes->dump));
    struct cluster *cluster = &files->source.cluster;
    struct error why;

    /* Manifests without nodes say nothing about capacity; they do not say that it is zero. */
    if ((kinds & KIND_BIT(KIND_NODE)) && cluster_count(cluster, KIND_NODE) == 0) {
        error_set(&why, ERROR_NOT_FOUND, "", "the files hold no nodes");
        cluster_cover(cluster, KIND_NODE, COVERAGE_UNREADABLE, &why);
    }
    if ((kinds & KIND_BIT(KIND_POD)) && omission) {
        error_set(&why, ERROR_NOT_FOUND, "", "%s", omission);
        cluster_cover(cluster, KIND_POD, COVERAGE_PARTIAL, &why);
    }
    /* Only a snapshot can vouch for a cluster without a single pod. */
    if ((kinds & KIND_BIT(KIND_POD)) && !omission && cluster_count(cluster, KIND_POD) == 0 &&
        doc_is_empty(envelopes->snapshots)) {
        error_set(&why, ERROR_NOT_FOUND, "", "the files hold no pods");
        cluster_cover(cluster, KIND_POD, COVERAGE_ABSENT, &why);
    }
    doc_each(snapshot, envelopes->snapshots)
        snapshot_cover(snapshot, cluster, kinds);
    arena_release(&scratch);
}

struct loading {
    struct files *files;
    struct cluster_builder builder;
};

static void release_object(void *object)
{
    object_release(object);
}

static void note_definition(struct files *files, struct object *object, size_t line)
{
    struct arena *arena = &files->source.arena;
    const struct reading *reading = &files->reading;
    const char *place = arena_printf(arena, "%s:%zu", reading->path, line);
    definition_list *known = map_put(arena, &files->definitions, target_key(arena, object->id));

    vec_each(definition, known)
        if (streq(definition->place, place))
            return;
    arena_defer(arena, release_object, object_retain(object));
    *vec_add(arena, known) =
        (struct definition){ object, place,
                             patched_fields_of(arena, reading->kustomized, object->doc) };
}

/* A pod that a repository defines was never created, so it neither waits nor runs. */
static bool is_mere_pod_manifest(const struct files *files, const struct kind *kind,
                                 const json_t *doc)
{
    return kind == kind_get(KIND_POD) && files->reading.in_repository && !doc_at(doc, "status") &&
           !doc_at(doc, "metadata.uid") && !doc_at(doc, "spec.nodeName");
}

static bool take_object(void *context, const struct kind *kind, json_t *doc, size_t line,
                        struct error *err)
{
    struct loading *loading = context;
    const struct object_set *set = &loading->builder.sets[kind_id_of(kind)];
    size_t before = set->count;

    if (is_mere_pod_manifest(loading->files, kind, doc)) {
        reading_pass_over(&loading->files->reading, PASSED_POD, doc_text(doc, "metadata.name"));
        return true;
    }
    if (!cluster_builder_take(&loading->builder, kind, doc, line, err))
        return false;
    if (loading->files->reading.in_tree && set->count > before && set->items[before]->doc &&
        !*set->items[before]->uid)
        note_definition(loading->files, set->items[before], line);
    return true;
}

static void warn_of_repeats(struct files *files, kind_set kinds)
{
    struct arena scratch = { 0 };
    string_list repeated = { 0 };

    vec_each(known, &files->definitions) {
        const struct definition *last = &known->items[known->count - 1];
        bool differs = false;

        vec_each(definition, known)
            differs |= !json_equal(definition->object->doc, last->object->doc);
        if (differs && kind_among(last->object->id.kind, kinds))
            vec_push(&scratch, &repeated,
                     arena_printf(&scratch, "%s (%s)", target_text(&scratch, last->object->id),
                                  last->place));
    }
    if (repeated.count > 0)
        warn_once(files, arena_printf(&scratch, "of several definitions, the last is shown for %s",
                                      strings_phrase(&scratch, &repeated, 2)));
    arena_release(&scratch);
}

static bool load(struct source *source, kind_set kinds, struct error *err)
{
    struct loading loading = { (struct files *)source };
    struct envelopes envelopes = { json_array() };
    struct manifest_reader reader = { take_object,
                                      &loading,
                                      kinds,
                                      .projected = true,
                                      .take_list = take_envelope,
                                      .list_context = &envelopes };
    bool ok = source_visit_counting(source, &reader, err);

    if (kinds & KIND_BIT(KIND_NODE))
        forget_nodes((struct files *)source);
    cluster_builder_finish(&loading.builder, &source->cluster, ok ? kinds : 0);
    mark_gaps((struct files *)source, ok ? kinds : 0, &envelopes);
    source->has_snapshot |= !doc_is_empty(envelopes.snapshots);
    warn_of_repeats(loading.files, kinds);
    json_decref(envelopes.snapshots);
    return ok;
}

struct object_search {
    struct files *files;
    struct arena *arena;
    struct target target;
    json_t *found;
};

static bool keep_if_wanted(void *context, const struct kind *kind, json_t *doc, size_t line,
                           struct error *err)
{
    struct object_search *search = context;
    struct target target = target_of_doc(doc);

    (void)line, (void)err;
    target.namespace = text_or(target.namespace, implied_namespace(kind));
    if (kind_id_of(kind) == KIND_NODE)
        *map_put(&search->files->node_arena, &search->files->nodes,
                 arena_strdup(&search->files->node_arena, target.name)) =
            doc_dump(&search->files->node_arena, doc);
    if (target_equal(target, search->target))
        search->found = arena_json(search->arena, json_incref(doc));
    return true;
}

static json_t *fetch(struct source *source, struct arena *arena, struct target target,
                     struct error *err)
{
    struct files *files = (struct files *)source;
    const char *const *node =
        kind_id_of(target.kind) == KIND_NODE ? map_get(&files->nodes, target.name) : NULL;
    struct object_search search = { files, arena, target };
    struct manifest_reader reader = { keep_if_wanted, &search, KIND_BIT(kind_id_of(target.kind)) };

    if (node)
        return doc_parse(arena, *node);
    if (!source_visit_counting(source, &reader, err))
        return NULL;
    if (!search.found)
        error_set(err, ERROR_NOT_FOUND, "", "the files hold no %s", target_text(arena, target));
    return search.found;
}

static json_t *refuse_write(struct source *source, struct arena *arena, const struct write *write,
                            struct error *err)
{
    (void)source;
    if (write->dry_run)
        return write->body ? doc_copy(arena, write->body) : json_null();
    error_set(err, ERROR_USAGE, "", "files given with --from are never changed");
    return NULL;
}

static void close_files(struct source *source)
{
    forget_nodes((struct files *)source);
}

struct source *files_open(const struct source_options *options)
{
    static const struct source_ops ops = { load, fetch, refuse_write, read_all,
                                           .close = close_files };
    struct files *files = xcalloc(1, sizeof(*files));
    struct source *source = &files->source;
    string_list paths = { 0 };

    *source =
        (struct source){ &ops, SOURCE_FILES, .options = *options, .identity = "files", .user = "" };
    vec_each(path, &options->from)
        *vec_add(&source->arena, &files->inputs) = (struct input){ *path };
    vec_each(path, &options->kustomize)
        *vec_add(&source->arena, &files->inputs) = (struct input){ *path, .kustomize = true };
    vec_each(input, &files->inputs)
        vec_push(&source->arena, &paths, input->path);
    source->label = strings_phrase(&source->arena, &paths, 2);
    return source;
}

input_list files_inputs(const struct source *source)
{
    return source->type == SOURCE_FILES ? ((const struct files *)source)->inputs
                                        : (input_list){ 0 };
}

definition_list files_definitions(const struct source *source, struct target target)
{
    struct arena scratch = { 0 };
    const definition_list *known =
        source->type == SOURCE_FILES
            ? map_get(&((const struct files *)source)->definitions, target_key(&scratch, target))
            : NULL;

    arena_release(&scratch);
    return known ? *known : (definition_list){ 0 };
}
