#include "core/source/live/live.h"

#include "core/model/dashboard/dashboard.h"
#include "core/model/workloads/workload_kind.h"
#include "core/source/live/api.h"
#include "core/source/live/list_watch.h"
#include "core/source/live/owner_reader.h"
#include "core/source/live/proxy.h"

enum {
    REDISCOVER_MS = 60 * 1000,
    RETRY_DISCOVERY_MS = 3000,
    REREAD_OWNERS_MS = 30 * 1000,
    SLICE_MS = 4
};

struct live {
    struct source source;
    struct poller own_poller; /* unless the options name one */
    struct http http;
    struct list_watch watches[KIND_COUNT];
    string_list fallbacks;
    kind_set followed;
    enum kind_id next_turn;
    struct owner_reader owners;
    int64_t owners_due;

    json_t *discovery;
    struct http_call *discovering;
    int64_t discovery_due;
    struct error discovery_trouble;
};

static struct live *as_live(struct source *source)
{
    return (struct live *)source;
}

const struct kubeconfig *live_kubeconfig(const struct source *source)
{
    return &((const struct live *)source)->http.credentials.config;
}

struct http *live_http(struct source *source)
{
    return &as_live(source)->http;
}

static bool discover(struct live *live, struct error *err)
{
    struct arena scratch = { 0 };
    const char *text = live->discovery ? NULL
                                       : api_call_text(&live->source, &live->http, &scratch,
                                                       &api_discovery_request, err);

    if (text)
        live->discovery = api_discovery_parse(&live->source, text, err);
    arena_release(&scratch);
    return live->discovery != NULL;
}

/* Records the kind's version, or that it is not installed. Before discovery, it hopes for the best.
 */
static bool is_served(struct live *live, enum kind_id id)
{
    const struct kind *kind = kind_get(id);
    struct cluster *cluster = &live->source.cluster;
    struct error why;

    cluster->stores[id].version =
        live->discovery ? api_served_version(live->discovery, kind, live->watches[id].first_version)
                        : kind->versions[0];
    /* Without Kueue, a user who may not read its ConfigMap misses nothing. */
    if (id == KIND_KUEUE_CONFIG && live->discovery &&
        !api_served_version(live->discovery, kind = kind_get(KIND_CLUSTER_QUEUE), 0))
        cluster->stores[id].version = NULL;
    if (cluster->stores[id].version)
        return true;
    if (cluster->stores[id].coverage != COVERAGE_NOT_INSTALLED) {
        error_set(&why, ERROR_NOT_INSTALLED, "", "%s.%s is not installed on this cluster",
                  kind->plural, kind->group);
        cluster_fill(cluster, id, &(struct object_set){ 0 });
        cluster_cover(cluster, id, COVERAGE_NOT_INSTALLED, &why);
    }
    return false;
}

/* Whether it is there whatever discovery says. */
static bool is_core(enum kind_id id)
{
    return !*kind_get(id)->group && id != KIND_KUEUE_CONFIG;
}

/* Gives the watches turns for a few milliseconds; true if any has more to do. */
static bool step_watches(struct live *live)
{
    int64_t until = clock_ticks() + SLICE_MS;

    for (size_t resting = 0; resting < KIND_COUNT;
         live->next_turn = (live->next_turn + 1) % KIND_COUNT) {
        if (clock_ticks() >= until)
            return true;
        resting = list_watch_step(&live->watches[live->next_turn]) ? 0 : resting + 1;
    }
    return false;
}

/* The milliseconds until a watch that waits is due, if that is sooner than `limit`. */
static int next_due(const struct live *live, int limit)
{
    for (const struct list_watch *watch = live->watches; watch < live->watches + KIND_COUNT;
         watch++) {
        int64_t left = watch->due - clock_ticks();

        if (!watch->call && (watch->follow || watch->state != WATCH_IDLE) && left < limit)
            limit = left < 0 ? 0 : (int)left;
    }
    return limit;
}

static void start_lists(struct live *live, kind_set kinds, bool core)
{
    for (enum kind_id id = 0; id < KIND_COUNT; id++) {
        struct list_watch *watch = &live->watches[id];
        bool current = watch->state == WATCH_OPEN || (watch->state == WATCH_LISTING && watch->call);

        if (!(kinds & KIND_BIT(id)) || is_core(id) != core || current || !is_served(live, id))
            continue;
        list_watch_restart(watch);
        watch->failures = 0;
        watch->trouble.code = ERROR_NONE;
        list_watch_step(watch);
    }
}

static bool await_lists(struct live *live, kind_set kinds, struct error *err)
{
    int64_t report_at = 0;

    for (bool listing = true; listing;) {
        bool busy = step_watches(live);

        listing = false;
        for (enum kind_id id = 0; id < KIND_COUNT; id++) {
            const struct list_watch *watch = &live->watches[id];

            if ((kinds & KIND_BIT(id)) && watch->state == WATCH_IDLE && watch->trouble.code) {
                *err = watch->trouble;
                return false;
            }
            listing |= (kinds & KIND_BIT(id)) && watch->state == WATCH_LISTING;
        }
        if (listing && !source_may_go_on(&live->source, &report_at, err))
            return false;
        if (listing && !busy)
            poller_wait(live->http.poller, NULL, 0, next_due(live, PROGRESS_MS));
    }
    return true;
}

/* Kubernetes' own kinds are nearly always there, and nearly always in the preferred version. */
static bool needs_discovery(kind_set kinds)
{
    for (enum kind_id id = 0; id < KIND_COUNT; id++) {
        const struct kind *kind = kind_get(id);

        if ((kinds & KIND_BIT(id)) && strchr(kind->group, '.') &&
            !ends_with(kind->group, ".k8s.io"))
            return true;
    }
    return false;
}

/* To a user without the role, an API that is not there is forbidden. */
static bool explain_refusals(struct live *live, kind_set kinds, struct error *err)
{
    for (enum kind_id id = 0; id < KIND_COUNT; id++) {
        if (!(kinds & KIND_BIT(id)) || is_core(id) ||
            live->source.cluster.stores[id].cause != ERROR_FORBIDDEN)
            continue;
        if (!discover(live, err))
            return false;
        is_served(live, id);
    }
    return true;
}

/* The GPU operator's ConfigMaps are listed in its namespace alone, which the ClusterPolicy gives.
 */
static kind_set with_policy(kind_set kinds)
{
    return kinds & KIND_BIT(KIND_GPU_CONFIG) ? kinds | KIND_BIT(KIND_CLUSTER_POLICY) : kinds;
}

static bool load(struct source *source, kind_set kinds, struct error *err)
{
    struct live *live = as_live(source);

    kinds = with_policy(kinds) & ~KIND_BIT(KIND_OTHER);
    /* Pods take the server longest, and the first request leaves a little before the others. */
    start_lists(live, kinds & KIND_BIT(KIND_POD), true);
    start_lists(live, kinds, true);
    if (needs_discovery(kinds) && !discover(live, err))
        return false;
    start_lists(live, kinds, false);
    return await_lists(live, kinds, err) && explain_refusals(live, kinds, err);
}

static bool load_owners(struct source *source, struct owner_scope *scope, struct error *err)
{
    struct live *live = as_live(source);
    int64_t report_at = 0;

    if (!discover(live, err))
        return false;
    owner_reader_start(&live->owners, live->discovery, scope);
    while (!owner_reader_step(&live->owners)) {
        if (!source_may_go_on(source, &report_at, err)) {
            owner_reader_release(&live->owners);
            return false;
        }
        poller_wait(live->http.poller, NULL, 0, PROGRESS_MS);
    }
    return true;
}

/* They are not watched, since any number of kinds may be among them. */
static void step_owners(struct live *live)
{
    kind_set owned = live->followed & KINDS_WORKLOAD & ~KIND_BIT(KIND_OTHER);

    if ((live->followed & KIND_BIT(KIND_OTHER)) && !live->owners.search && live->discovery &&
        clock_ticks() >= live->owners_due && cluster_has_loaded(&live->source.cluster, owned)) {
        live->owners_due = clock_ticks() + REREAD_OWNERS_MS;
        owner_reader_start(&live->owners, live->discovery, &(struct owner_scope){ 0 });
    }
    owner_reader_step(&live->owners);
}

static void start_following(struct live *live)
{
    for (enum kind_id id = 0; id < KIND_COUNT; id++)
        if ((live->followed & KIND_BIT(id)) && id != KIND_OTHER && !live->watches[id].follow &&
            (is_core(id) || live->discovery))
            live->watches[id].follow = is_served(live, id);
}

/* Discovery is repeated now and then, so that an API installed later shows up. */
static void step_discovery(struct live *live)
{
    json_t *reply;

    if (!live->discovering && clock_ticks() >= live->discovery_due)
        live->discovering = http_start(&live->http, &api_discovery_request);
    if (!live->discovering || !live->discovering->done)
        return;
    if (http_outcome(live->discovering, &live->discovery_trouble) &&
        (reply = api_discovery_parse(&live->source, buf_text(&live->discovering->body),
                                     &live->discovery_trouble))) {
        json_decref(live->discovery);
        live->discovery = reply;
        live->discovery_due = clock_ticks() + REDISCOVER_MS;
        start_following(live);
    } else {
        live->discovery_due =
            clock_ticks() + (http_retry_delay(live->discovering) == 0 ? 0 : RETRY_DISCOVERY_MS);
    }
    http_end(live->discovering);
    live->discovering = NULL;
}

static void assess_freshness(struct live *live)
{
    struct source *source = &live->source;
    const struct error *trouble = live->discovery ? NULL : &live->discovery_trouble;

    source->freshness = FRESHNESS_CURRENT;
    for (enum kind_id id = 0; id < KIND_COUNT; id++) {
        if (!(live->followed & KIND_BIT(id)))
            continue;
        if (source->cluster.stores[id].coverage == COVERAGE_UNLOADED)
            source->freshness = FRESHNESS_LOADING;
        if (live->watches[id].trouble.code)
            trouble = &live->watches[id].trouble;
    }
    if (trouble && trouble->code) {
        source->freshness = FRESHNESS_STALE;
        source->trouble = *trouble;
        /* That may have been the outage's answer, and not the cluster's. */
        if (source->cluster.device_admission == DEVICES_PLAIN)
            source->cluster.device_admission = DEVICES_UNPROBED;
    }
    if (source->freshness == FRESHNESS_CURRENT)
        source->objects_read = 0;
}

static void follow(struct source *source, kind_set kinds)
{
    as_live(source)->followed |= with_policy(kinds);
    start_following(as_live(source));
    assess_freshness(as_live(source));
}

static bool advance(struct source *source, int *wait_ms)
{
    struct live *live = as_live(source);
    uint64_t generation = source->cluster.generation;
    enum freshness freshness = source->freshness;
    bool backlog;

    step_discovery(live);
    backlog = step_watches(live);
    step_owners(live);
    assess_freshness(live);
    if (generation != source->cluster.generation || freshness != source->freshness)
        *wait_ms = 0;
    *wait_ms = next_due(live, *wait_ms);
    return backlog;
}

static json_t *fetch(struct source *source, struct arena *arena, struct target target,
                     struct error *err)
{
    struct live *live = as_live(source);
    enum kind_id id = kind_id_of(target.kind);
    const char *path;

    if (!is_core(id) && !discover(live, err))
        return NULL;
    if (!is_served(live, id)) {
        cluster_require_any(&source->cluster, KIND_BIT(id), err);
        return NULL;
    }
    path = api_object_path(arena, target, cluster_api_version(arena, &source->cluster, id), err);
    return path ? api_call(source, &live->http, arena, &(struct http_request){ .path = path }, err)
                : NULL;
}

static void close_live(struct source *source)
{
    struct live *live = as_live(source);

    for (enum kind_id id = 0; id < KIND_COUNT; id++)
        list_watch_release(&live->watches[id]);
    owner_reader_release(&live->owners);
    http_end(live->discovering);
    json_decref(live->discovery);
    http_release(&live->http);
}

struct source *live_open(const struct source_options *options, struct error *err)
{
    static const struct source_ops ops = {
        .load = load,
        .fetch = fetch,
        .visit = live_visit,
        .load_owners = load_owners,
        .follow = follow,
        .advance = advance,
        .close = close_live,
    };
    struct live *live = xcalloc(1, sizeof(*live));
    struct source *source = &live->source;
    struct arena *arena = &source->arena;
    const struct kubeconfig *config = live_kubeconfig(source);
    const char *user;

    *source = (struct source){ &ops, SOURCE_LIVE, .options = *options };
    if (!options->poller)
        source->options.poller = &live->own_poller;
    http_init(&live->http, source->options.poller, &source->options);
    if (!credentials_load(&live->http.credentials, err)) {
        source_close(source);
        return NULL;
    }
    /* `oc login` names its users USER/SERVER. */
    user = text_or(options->impersonate,
                   arena_strndup(arena, config->user, strcspn(config->user, "/")));
    source->label = arena_strdup(arena, config->context);
    source->identity = arena_strdup(arena, config->server);
    source->host = url_host(arena, config->server);
    source->user = user;
    if (!options->only_namespace) {
        live->fallbacks = strings_of(arena, dashboard_usual_namespaces);
        strings_add_once(arena, &live->fallbacks,
                         arena_strdup(arena, text_or(options->namespace,
                                                     text_or(config->namespace, "default"))));
    }
    live->owners = (struct owner_reader){ source, &live->http };
    for (enum kind_id id = 0; id < KIND_COUNT; id++)
        live->watches[id] = (struct list_watch){ source,
                                                 &live->http,
                                                 id,
                                                 &live->fallbacks,
                                                 &live->watches[KIND_NAMESPACE],
                                                 &live->watches[KIND_CLUSTER_POLICY] };
    return source;
}
