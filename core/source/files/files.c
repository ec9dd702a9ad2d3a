#include "core/source/files/files.h"

#include "core/base/file.h"
#include "core/base/map.h"
#include "core/source/files/cluster_builder.h"
#include "core/source/files/dump.h"
#include "core/source/files/snapshot.h"

#include <sys/stat.h>

/* A pipe can be read only once, so its text is kept. */
struct piped {
    bool read;
    struct buf text;
};

struct files {
    struct source source;
    struct piped *piped;  /* one for each --from */
    const char *omission; /* why a dump among them cannot hold every pod, or NULL */
    struct arena node_arena;
    MAP(const char *) nodes; /* whole, as text, once one was fetched: a plan may edit hundreds */
};

static void forget_nodes(struct files *files)
{
    arena_release(&files->node_arena);
    files->nodes = (__typeof__(files->nodes)){ 0 };
}

/* GitOps folders hold Helm templates and other YAML; only a fault in a real manifest is an error.
 */
static bool may_be_absent(struct source *source, const char *path, const struct error *err)
{
    struct buf text = { 0 };
    struct error ignored;
    bool readable = file_read_text(path, &text, &ignored);
    bool is_manifest = strstr(buf_text(&text), "apiVersion") != NULL,
         is_template = strstr(buf_text(&text), "{{") != NULL;

    buf_release(&text);
    if (is_manifest && is_template)
        strings_add_once(&source->arena, &source->warnings,
                         arena_printf(&source->arena, "skipped the rest of %s", err->message));
    return readable && (!is_manifest || is_template);
}

static bool read_folder(struct files *files, struct manifest_reader reader, const char *path,
                        struct error *err)
{
    struct arena scratch = { 0 };
    string_list paths = { 0 };
    bool ok = manifest_files(&scratch, path, &paths, err);
    const char *omission = dump_omission(&scratch, &paths);

    if (omission && !files->omission)
        files->omission = arena_strdup(&files->source.arena, omission);
    reader.lenient = true;
    vec_each(file, &paths)
        ok = ok && (ends_with(*file, "/secrets.yaml") || manifest_read_file(&reader, *file, err) ||
                    may_be_absent(&files->source, *file, err));
    arena_release(&scratch);
    return ok;
}

static bool read_path(struct files *files, const struct manifest_reader *reader, size_t index,
                      struct error *err)
{
    const char *path = files->source.options.from.items[index];
    struct piped *piped = &files->piped[index];
    struct stat status;

    if (is_folder(path))
        return read_folder(files, *reader, path, err);
    if (!streq(path, "-") && (stat(path, &status) != 0 || S_ISREG(status.st_mode)))
        return manifest_read_file(reader, path, err);
    if (!piped->read && !file_read_documents(path, &piped->text, err))
        return false;
    piped->read = true;
    return manifest_read_text(reader, &piped->text, file_label(path), err);
}

static bool read_all(struct source *source, const struct manifest_reader *reader, struct error *err)
{
    for (size_t i = 0; i < source->options.from.count; i++)
        if (!read_path((struct files *)source, reader, i, err))
            return false;
    return true;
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
    const char *omission = text_or(files->omission, dump_counts_omission(&envelopes->dump));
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
}

static bool load(struct source *source, kind_set kinds, struct error *err)
{
    struct cluster_builder builder = { 0 };
    struct envelopes envelopes = { json_array() };
    struct manifest_reader reader = {
        cluster_builder_take,      &builder, kinds, .projected = true, .take_list = take_envelope,
        .list_context = &envelopes
    };
    bool ok = source_visit_counting(source, &reader, err);

    if (kinds & KIND_BIT(KIND_NODE))
        forget_nodes((struct files *)source);
    cluster_builder_finish(&builder, &source->cluster, ok ? kinds : 0);
    mark_gaps((struct files *)source, ok ? kinds : 0, &envelopes);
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
    for (size_t i = 0; i < source->options.from.count; i++)
        buf_release(&((struct files *)source)->piped[i].text);
    forget_nodes((struct files *)source);
}

struct source *files_open(const struct source_options *options)
{
    static const struct source_ops ops = { load, fetch, refuse_write, read_all,
                                           .close = close_files };
    struct files *files = xcalloc(1, sizeof(*files));
    struct source *source = &files->source;

    *source =
        (struct source){ &ops, SOURCE_FILES, .options = *options, .identity = "files", .user = "" };
    source->label = strings_phrase(&source->arena, &options->from, 2);
    files->piped = arena_alloc(&source->arena, options->from.count, sizeof(*files->piped));
    return source;
}
