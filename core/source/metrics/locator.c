#include "core/source/metrics/locator.h"

#include "core/base/file.h"
#include "core/source/live/live.h"
#include "core/source/live/proxy.h"
#include "core/source/metrics/exporter.h"

#include <strings.h>

#define ROUTE "/apis/route.openshift.io/v1/namespaces/openshift-monitoring/routes/thanos-querier"
#define MANAGED "/api/v1/namespaces/openshift-config-managed/configmaps/"
#define SERVICES "/api/v1/services?labelSelector="

enum { MOST_CANDIDATES = 6 };

typedef VEC(struct prometheus) prometheus_list;

/* Clears `*complete` while the reply is on its way. NULL also if it may not be read. */
static const json_t *ask_cluster(struct locator *locator, struct arena *arena, const char *path,
                                 bool *complete)
{
    const struct reply *reply = exchange_get(&locator->search, live_http(locator->source), path);

    *complete &= reply != NULL;
    if (reply && reply->error.code == ERROR_INTERRUPTED)
        error_set(&locator->trouble, ERROR_INTERRUPTED, "", "Prometheus was not found in time");
    return reply && !reply->error.code ? doc_parse(arena, buf_text(&reply->body)) : NULL;
}

/* Only a cluster's administrator can write to these places. */
struct monitoring_route {
    const char *host, *authority; /* "" if there is none */
};

static struct monitoring_route read_route(struct locator *locator, struct arena *arena,
                                          bool *complete)
{
    const json_t *route = ask_cluster(locator, arena, ROUTE, complete),
                 *shared =
                     ask_cluster(locator, arena, MANAGED "monitoring-shared-config", complete),
                 *ingress = ask_cluster(locator, arena, MANAGED "default-ingress-cert", complete);
    const char *host = doc_text(route, "status.ingress[0].host");
    const char *url =
        *host ? arena_printf(arena, "https://%s", host) : doc_text(shared, "data.thanosPublicURL");

    return (struct monitoring_route){ url_authority(arena, url),
                                      doc_text(ingress, "data[ca-bundle.crt]") };
}

struct poller *locator_poller(struct locator *locator)
{
    return locator->source->options.poller ? locator->source->options.poller : &locator->own_poller;
}

static bool read_authority(struct locator *locator, const char **authority, struct error *err)
{
    struct buf text = { 0 };
    bool ok = file_read_text(locator->options.authority_file, &text, err);

    *authority = buf_finish(&text, &locator->arena);
    if (!ok)
        return fail_field(err, "--prometheus-ca", "%s",
                          arena_strdup(&locator->arena, err->message));
    return strstr(*authority, "-----BEGIN ") ||
           fail_field(err, "--prometheus-ca", "%s holds no certificate in PEM form",
                      locator->options.authority_file);
}

static bool check_address(struct locator *locator, const char *url, struct error *err)
{
    struct arena *arena = &locator->arena;
    bool is_plain = starts_with(url, "http://");

    if ((!is_plain && !starts_with(url, "https://")) || !*url_host(arena, url) ||
        strpbrk(url, "?#@"))
        return fail_field(err, "--prometheus",
                          "Prometheus's address must look like https://HOST[:PORT][/PATH]");
    if (is_plain && locator->options.cluster_token)
        return fail_field(err, "--prometheus", "the cluster's token is sent only over https");
    if (is_plain && locator->options.token_file && !url_is_loopback(url))
        return fail_field(err, "--prometheus",
                          "a token is sent only over https, or to this machine");
    if (locator->options.token_file && !is_regular_file(locator->options.token_file))
        return fail_field(err, "--prometheus-token-file", "there is no file %s",
                          locator->options.token_file);
    return true;
}

/* Of the cluster's credentials it may get the token alone, and its certificate is always checked.
 */
static bool open_direct(struct locator *locator, const char *url, struct monitoring_route route,
                        struct error *err)
{
    struct arena *arena = &locator->arena;
    struct source *source = locator->source;
    bool is_named = *route.host && starts_with(url, "https://") &&
                    strcasecmp(url_authority(arena, url), route.host) == 0;
    const char *authority = "";
    size_t length = strlen(url);

    if (!check_address(locator, url, err) ||
        (locator->options.authority_file && !read_authority(locator, &authority, err)))
        return false;
    if (is_named && *route.authority)
        authority = arena_printf(arena, "%s\n%s\n%s", authority, route.authority,
                                 live_kubeconfig(source)->authority);
    while (url[length - 1] == '/')
        length--;
    locator->sends_cluster_token = source->type == SOURCE_LIVE && !locator->options.token_file &&
                                   (is_named || locator->options.cluster_token);
    locator->direct_options.timeout_ms = source->options.timeout_ms;
    http_init(&locator->direct, locator_poller(locator), &locator->direct_options);
    locator->has_direct = true;
    locator->direct.peer = "Prometheus";
    locator->direct.trust_advice = "; give its certificate authority with --prometheus-ca";
    locator->direct.token_on_loopback = true;
    url = arena_strndup(arena, url, length);
    return credentials_set(
        &locator->direct.credentials, url,
        proxy_for(arena, url,
                  is_named ? doc_text(live_kubeconfig(source)->cluster_entry, "proxy-url") : ""),
        authority, text_or(locator->options.token_file, ""), err);
}

/* A login plugin may have renewed it. */
static void copy_token(struct locator *locator)
{
    const char **own = &locator->direct.credentials.config.token;

    if (locator->sends_cluster_token && !streq(*own, live_kubeconfig(locator->source)->token))
        *own = arena_strdup(&locator->arena, live_kubeconfig(locator->source)->token);
}

static const char *advice_for_direct(const struct locator *locator)
{
    if (locator->options.token_file)
        return "check the token in --prometheus-token-file";
    if (!locator->sends_cluster_token)
        return "give a token with --prometheus-token-file, or let it have the cluster's with "
               "--prometheus-cluster-token";
    if (!*live_kubeconfig(locator->source)->token)
        return "it needs a token, which this login lacks; give one with --prometheus-token-file";
    return "you need the role cluster-monitoring-view";
}

static bool add_direct(struct locator *locator, struct arena *arena, const char *url,
                       struct monitoring_route route, prometheus_list *candidates)
{
    if (!locator->has_direct && !open_direct(locator, url, route, &locator->trouble))
        return false;
    copy_token(locator);
    vec_push(arena, candidates,
             ((struct prometheus){
                 &locator->direct, "",
                 arena_printf(arena, "Prometheus at %s",
                              url_authority(arena, locator->direct.credentials.config.server)),
                 advice_for_direct(locator) }));
    return true;
}

static const json_t *web_port(const json_t *service)
{
    json_t *ports = doc_at(service, "spec.ports");

    doc_each(port, ports)
        if (ends_with(doc_text(port, "name"), "web") && !strstr(doc_text(port, "name"), "reloader"))
            return port;
    return json_array_get(ports, 0);
}

/* The API server takes the token out of what it passes on. */
static void add_services(struct locator *locator, struct arena *arena, const json_t *list,
                         prometheus_list *candidates)
{
    doc_each(service, doc_at(list, "items")) {
        const char *namespace = doc_text(service, "metadata.namespace"),
                   *name = doc_text(service, "metadata.name");
        int64_t port = doc_integer(web_port(service), "port", 0);

        if (!port || starts_with(namespace, "openshift-") || candidates->count >= MOST_CANDIDATES)
            continue;
        vec_push(arena, candidates,
                 ((struct prometheus){
                     live_http(locator->source),
                     arena_printf(arena, "/api/v1/namespaces/%s/services/%s:%lld/proxy",
                                  url_escape(arena, namespace), url_escape(arena, name),
                                  (long long)port),
                     arena_printf(arena, "Prometheus at service %s/%s", namespace, name),
                     "you need the right to get services/proxy there" }));
    }
}

static void settle_on(struct locator *locator, struct prometheus prometheus)
{
    struct prometheus *found = arena_new(&locator->arena, struct prometheus);

    prometheus.prefix = arena_strdup(&locator->arena, prometheus.prefix);
    prometheus.title = arena_strdup(&locator->arena, prometheus.title);
    *found = prometheus;
    locator->found = found;
    locator->trouble.code = ERROR_NONE;
}

static void note_series(void *seen, const struct series *series)
{
    (void)series;
    *(bool *)seen = true;
}

/* A cluster may have several, of which one scrapes the exporters. */
static bool choose(struct locator *locator, struct arena *arena, const prometheus_list *candidates)
{
    struct promql query = { arena_printf(arena, "count(%s)", promql_present(arena, true)),
                            locator->time };
    string_list warnings = { 0 };
    bool complete = true;

    vec_each(candidate, candidates) {
        struct reply *reply = prometheus_ask(&locator->search, candidate, query);
        bool has_series = false;
        struct series_reader reader = { note_series, &has_series, arena, &warnings };
        struct error err;

        complete &= reply != NULL;
        if (!reply || reply->was_read)
            continue;
        if (prometheus_read(candidate, reply, &reader, &err) && has_series) {
            settle_on(locator, *candidate);
            return true;
        }
        if (reply->error.code && !locator->trouble.code)
            locator->trouble = err;
    }
    return complete;
}

static bool search(struct locator *locator, struct arena *arena)
{
    const char *url = locator->options.url;
    bool complete = true, is_live = locator->source->type == SOURCE_LIVE;
    struct monitoring_route route = { "", "" };
    prometheus_list candidates = { 0 };

    if (url ? streq(url, NO_PROMETHEUS) : !is_live)
        return true;
    if (is_live && (!url || starts_with(url, "https://")))
        route = read_route(locator, arena, &complete);
    if (url) {
        if (complete && add_direct(locator, arena, url, route, &candidates))
            settle_on(locator, candidates.items[0]);
        return complete;
    }
    if (complete && *route.host)
        add_direct(locator, arena, arena_printf(arena, "https://%s", route.host), route,
                   &candidates);
    add_services(locator, arena,
                 ask_cluster(locator, arena, SERVICES "operated-prometheus%3Dtrue", &complete),
                 &candidates);
    add_services(
        locator, arena,
        ask_cluster(locator, arena, SERVICES "app.kubernetes.io%2Fname%3Dprometheus", &complete),
        &candidates);
    return complete && choose(locator, arena, &candidates);
}

bool locator_step(struct locator *locator, bool out_of_time)
{
    const struct source *source = locator->source;
    const struct metrics_options *options = &source->options.metrics;
    struct arena scratch = { 0 };

    if (locator->settled) {
        copy_token(locator);
        return true;
    }
    if (!options->context ||
        (source->type == SOURCE_LIVE && streq(options->context, source->label)))
        locator->options = *options;
    locator->time = locator->time ? locator->time : clock_now();
    locator->search.out_of_time = out_of_time;
    exchange_collect(&locator->search);
    if ((locator->settled = search(locator, &scratch)))
        exchange_release(&locator->search);
    arena_release(&scratch);
    return locator->settled;
}

void locator_forget(struct locator *locator)
{
    if (!locator->settled)
        return;
    locator->settled = false;
    locator->found = NULL;
    locator->time = 0;
    locator->trouble.code = ERROR_NONE;
}

void locator_release(struct locator *locator)
{
    exchange_release(&locator->search);
    if (locator->has_direct)
        http_release(&locator->direct);
    arena_release(&locator->arena);
}
