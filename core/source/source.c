#include "core/source/source.h"

#include "core/model/kubernetes/scheduler_config.h"
#include "core/source/demo/demo.h"
#include "core/source/files/files.h"
#include "core/source/live/api.h"
#include "core/source/live/live.h"
#include "core/source/metrics/metrics.h"

#include <stdlib.h>

static struct source *open_chosen(const struct source_options *options, struct error *err)
{
    bool files = options->from.count + options->kustomize.count > 0;
    int chosen = options->demo + files + (options->kubeconfig || options->context);

    if (chosen > 1) {
        error_set(err, ERROR_USAGE, "",
                  "choose one source: --demo, --from and -k, or --kubeconfig and --context");
        return NULL;
    }
    if (options->demo)
        return demo_open(options);
    return files ? files_open(options) : live_open(options, err);
}

struct source *source_open(const struct source_options *options, struct error *err)
{
    struct source *source = open_chosen(options, err);

    if (!source || !options->scheduler_config)
        return source;
    source->cluster.scheduler_config =
        scheduler_config_read(&source->arena, options->scheduler_config, err);
    if (source->cluster.scheduler_config)
        return source;
    source_close(source);
    return NULL;
}

bool source_may_go_on(const struct source *source, int64_t *due, struct error *err)
{
    const struct source_options *options = &source->options;
    bool reports = *due && options->progress;

    if (clock_ticks() < *due)
        return true;
    *due = clock_ticks() + PROGRESS_MS;
    return !reports || options->progress(options->context_of_hooks, source->objects_read) ||
           fail(err, ERROR_INTERRUPTED, "cancelled while waiting for the API server at %s",
                source->identity);
}

void source_give_up(struct source *source, kind_set kinds, const struct error *why)
{
    for (enum kind_id id = 0; id < KIND_COUNT; id++)
        if ((kinds & KIND_BIT(id)) && source->cluster.stores[id].coverage == COVERAGE_UNLOADED)
            cluster_cover(&source->cluster, id, COVERAGE_UNREADABLE, why);
}

struct source *source_absent(const struct error *why)
{
    struct source *source = files_open(&(struct source_options){ 0 });

    source->label = source->identity = "this machine";
    source_give_up(source, KINDS_ALL, why);
    return source;
}

const char *source_version(struct source *source, struct arena *arena)
{
    const struct object *node = cluster_count(&source->cluster, KIND_NODE)
                                    ? cluster_items(&source->cluster, KIND_NODE)[0]
                                    : NULL;
    enum error_code cause = source->cluster.stores[KIND_NODE].cause;
    struct error ignored;

    if (source->type == SOURCE_LIVE && (cause == ERROR_NONE || cause == ERROR_FORBIDDEN))
        return doc_text(api_call(source, live_http(source), arena,
                                 &(struct http_request){ .path = "/version" }, &ignored),
                        "gitVersion");
    return node ? doc_text(source_whole(source, arena, node->id, &ignored),
                           "status.nodeInfo.kubeletVersion")
                : "";
}

void source_close(struct source *source)
{
    if (!source)
        return;
    metrics_close(source);
    if (source->ops->close)
        source->ops->close(source);
    cluster_release(&source->cluster);
    arena_release(&source->arena);
    free(source);
}

static bool load(struct source *source, kind_set kinds, struct error *err)
{
    if (!kinds)
        return true;
    if (!source->ops->load(source, kinds, err))
        return false;
    source->loaded_at = clock_ticks();
    return true;
}

bool source_load(struct source *source, kind_set kinds, struct error *err)
{

    for (enum kind_id id = 0; id < KIND_COUNT && source->freshness != FRESHNESS_STALE; id++)
        if (source->cluster.stores[id].coverage != COVERAGE_UNLOADED)
            kinds &= ~KIND_BIT(id);
    return load(source, kinds, err);
}

bool source_load_owners(struct source *source, struct owner_scope *scope, struct error *err)
{
    if (source->ops->load_owners)
        return source->ops->load_owners(source, scope, err);
    return source_load(source, KIND_BIT(KIND_OTHER), err);
}

bool source_reload(struct source *source, struct error *err)
{
    kind_set kinds = 0;

    for (enum kind_id id = 0; id < KIND_COUNT && !source->watched; id++)
        if (cluster_has_read(&source->cluster, id))
            kinds |= KIND_BIT(id);
    return load(source, kinds, err);
}

struct counting {
    struct source *source;
    const struct manifest_reader *inner;
    int64_t report_at;
};

static bool take_and_count(void *context, const struct kind *kind, json_t *doc, size_t line,
                           struct error *err)
{
    struct counting *counting = context;

    counting->source->objects_read++;
    return counting->inner->take(counting->inner->context, kind, doc, line, err) &&
           source_may_go_on(counting->source, &counting->report_at, err);
}

bool source_visit_counting(struct source *source, const struct manifest_reader *reader,
                           struct error *err)
{
    struct counting counting = { source, reader };
    struct manifest_reader counted = *reader;

    source->objects_read = 0;
    counted.take = take_and_count;
    counted.context = &counting;
    return source->ops->visit(source, &counted, err);
}

bool source_visit(struct source *source, const struct manifest_reader *reader, struct error *err)
{
    return source_load(source, reader->kinds, err) && source_visit_counting(source, reader, err);
}

/* An object of a kind that gpuadm does not know is read only by source_load_owners. */
static json_t *copy_of_other(const struct source *source, struct arena *arena, struct target target,
                             struct error *err)
{
    const struct object *object = cluster_get(&source->cluster, target);

    if (object && !object->unread)
        return doc_copy(arena, object->doc);
    error_set(err, object ? ERROR_FORBIDDEN : ERROR_NOT_FOUND, "", "%s could not be read: %s",
              target_text(arena, target), object ? object->unread : "it is gone");
    return NULL;
}

json_t *source_fetch(struct source *source, struct arena *arena, struct target target,
                     struct error *err)
{
    json_t *doc;

    if (kind_id_of(target.kind) == KIND_OTHER)
        return copy_of_other(source, arena, target, err);
    doc = source->ops->fetch(source, arena, target, err);

    doc_set(doc, "metadata.managedFields", NULL);
    return doc;
}

json_t *source_whole(struct source *source, struct arena *arena, struct target target,
                     struct error *err)
{
    const struct object *object = cluster_get(&source->cluster, target);

    if (object && object->doc)
        return arena_json(arena, json_incref(object->doc));
    return source_fetch(source, arena, target, err);
}

void source_follow(struct source *source, kind_set kinds)
{
    source->watched = source->ops->follow != NULL;
    if (source->watched)
        source->ops->follow(source, kinds);
    else
        source->freshness =
            source_load(source, kinds, &source->trouble) ? FRESHNESS_CURRENT : FRESHNESS_STALE;
}

bool source_advance(struct source *source, int *wait_ms)
{
    metrics_advance(source, wait_ms);
    return source->ops->advance && source->ops->advance(source, wait_ms);
}
