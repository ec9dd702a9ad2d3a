#include "core/source/files/snapshot.h"
#include "core/model/owners.h"
#include "core/model/workloads/workload_kind.h"

enum { SNAPSHOT_FORMAT = 1 };

static const char *const coverage_names[] = {
    [COVERAGE_UNLOADED] = "",
    [COVERAGE_COMPLETE] = "",
    [COVERAGE_NOT_INSTALLED] = "not-installed",
    [COVERAGE_PARTIAL] = "partial",
    [COVERAGE_UNREADABLE] = "unreadable",
    [COVERAGE_ABSENT] = "unreadable",
};

struct writing {
    struct buf *out;
    size_t objects;
};

void snapshot_scrub(json_t *value)
{
    const char *key;
    json_t *inner;

    if (streq(doc_text(value, "kind"), "Secret")) {
        json_object_del(value, "data");
        json_object_del(value, "stringData");
    }
    /* It repeats the whole object, env and all. */
    json_object_del(value, "kubectl.kubernetes.io/last-applied-configuration");
    doc_each(item, value)
        snapshot_scrub(item);
    json_object_foreach(value, key, inner) {
        doc_each(variable, streq(key, "env") || streq(key, "parameters") ? inner : NULL)
            json_object_del(variable, "value");
        snapshot_scrub(inner);
    }
    json_object_del(value, "runtimeEnvYAML");
}

static int append(const char *bytes, size_t length, void *out)
{
    buf_add(out, bytes, length);
    return 0;
}

static bool write_object(void *context, const struct kind *kind, json_t *doc, size_t line,
                         struct error *err)
{
    struct writing *writing = context;

    (void)kind, (void)line, (void)err;
    doc_set(doc, "metadata.managedFields", NULL);
    snapshot_scrub(doc);
    buf_puts(writing->out, writing->objects++ ? ",\n" : "\n");
    /* Sorted, so that the kind comes early and a reader can skip what it does not want. */
    return json_dump_callback(doc, append, writing->out,
                              JSON_COMPACT | JSON_ENSURE_ASCII | JSON_SORT_KEYS) == 0;
}

/* Nobody knows what secrets the spec of an unknown kind holds, so only its switches are kept. */
static json_t *without_spec(struct arena *arena, const json_t *whole)
{
    static const char *const kept[] = { "apiVersion",
                                        "kind",
                                        "metadata",
                                        "status",
                                        "spec.suspend",
                                        "spec.replicas",
                                        "spec.runPolicy.suspend" };
    json_t *doc = arena_json(arena, json_object());

    for (size_t i = 0; i < COUNT_OF(kept); i++)
        doc_set(doc, kept[i], json_deep_copy(doc_at(whole, kept[i])));
    return doc;
}

static bool write_other_owners(struct source *source, struct writing *writing, struct error *err)
{
    struct arena scratch = { 0 };
    bool ok = source_load_owners(source, &(struct owner_scope){ 0 }, err);
    struct owner_index *index = owner_index_new(&scratch, &source->cluster);

    cluster_each(object, &source->cluster, KIND_OTHER)
        if (ok && !object->unread &&
            owned_objects(&scratch, index, object, KINDS_WITH_PODS).count > 0)
            ok =
                write_object(writing, object->id.kind, without_spec(&scratch, object->doc), 0, err);
    arena_release(&scratch);
    return ok;
}

static json_t *describe(struct arena *arena, const struct source *source)
{
    json_t *about = json_pack("{si ss so s[]}", "format", SNAPSHOT_FORMAT, "taken",
                              timestamp_format(arena, clock_now()), "source",
                              doc_string(source->label), "gaps");

    for (enum kind_id id = 0; id < KIND_COUNT; id++) {
        const struct kind_store *store = &source->cluster.stores[id];
        json_t *gap;

        if (!*coverage_names[store->coverage])
            continue;
        gap = json_pack("{ss ss ss so}", "apiVersion",
                        cluster_api_version(arena, &source->cluster, id), "kind",
                        kind_get(id)->name, "coverage", coverage_names[store->coverage], "reason",
                        doc_string(store->reason));
        if (kind_get(id)->only_name)
            doc_set(gap, "metadata.name", json_string(kind_get(id)->only_name));
        json_array_append_new(doc_at(about, "gaps"), gap);
    }
    return arena_json(arena, about);
}

bool snapshot_write(struct source *source, struct buf *out, size_t *objects, struct error *err)
{
    struct writing writing = { out };
    struct arena scratch = { 0 };
    bool ok;

    buf_puts(out, "{\"apiVersion\":\"v1\",\"kind\":\"List\",\"items\":[");
    ok = source_load(source, KINDS_ALL, err) &&
         source_visit(
             source,
             &(struct manifest_reader){ write_object, &writing, KINDS_ALL & ~KIND_BIT(KIND_OTHER) },
             err);
    ok = ok && write_other_owners(source, &writing, err);
    buf_puts(out, "\n],\"gpuadm\":");
    json_dump_callback(describe(&scratch, source), append, out, JSON_COMPACT | JSON_ENSURE_ASCII);
    buf_puts(out, "}\n");
    *objects = writing.objects;
    arena_release(&scratch);
    return ok;
}

bool snapshot_check(const json_t *list, struct error *err)
{
    return doc_integer(list, "gpuadm.format", SNAPSHOT_FORMAT) == SNAPSHOT_FORMAT ||
           fail(err, ERROR_INVALID, "this snapshot is from a newer gpuadm");
}

void snapshot_cover(const json_t *list, struct cluster *cluster, kind_set kinds)
{
    doc_each(gap, doc_at(list, "gpuadm.gaps")) {
        const struct kind *kind = kind_of_doc(gap);
        enum coverage coverage = COVERAGE_NOT_INSTALLED;
        struct error why;

        if (!kind || !(kinds & KIND_BIT(kind_id_of(kind))))
            continue;
        while (coverage < COVERAGE_UNREADABLE &&
               !streq(doc_text(gap, "coverage"), coverage_names[coverage]))
            coverage++;
        error_set(&why, coverage == COVERAGE_NOT_INSTALLED ? ERROR_NOT_INSTALLED : ERROR_FORBIDDEN,
                  "", "%s", doc_text(gap, "reason"));
        /* Another --from may supply what the snapshot lacks. */
        if (coverage == COVERAGE_PARTIAL || cluster_count(cluster, kind_id_of(kind)) == 0)
            cluster_cover(cluster, kind_id_of(kind), coverage, &why);
    }
}
