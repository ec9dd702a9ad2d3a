/* Without Prometheus: the exporters' own pages, through the API server. */
#include "core/source/metrics/inquiry.h"

#include "core/model/gpu/vendor.h"
#include "core/model/kubernetes/pod.h"
#include "core/source/live/live.h"

#include <stdlib.h>

/* Reads name="value" pairs up to the closing brace, and returns what follows; NULL if malformed. */
static const char *read_labels(struct arena *arena, const char *at, label_map *labels)
{
    while (*(at += strspn(at, ", ")) != '}') {
        size_t length = strcspn(at, "=");
        const char *name = arena_strndup(arena, at, length);
        struct buf value = { 0 };

        if (!starts_with(at + length, "=\""))
            return NULL;
        for (at += length + 2; *at && *at != '"'; at++) {
            at += *at == '\\' && at[1];
            buf_putc(&value, *at);
        }
        labels_set(arena, labels, (struct label){ name, buf_finish(&value, arena) });
        if (!*at++)
            return NULL;
    }
    return at + 1;
}

void scrape_read_page(struct gpu_metrics *metrics, const char *page, const char *node)
{
    for (size_t length; *page; page += length + (page[length] != '\0')) {
        struct arena scratch = { 0 };
        const char *line = arena_strndup(&scratch, page, length = strcspn(page, "\n"));
        const char *brace = *line == '#' ? NULL : strchr(line, '{');
        label_map labels = { 0 };
        const char *rest = brace ? read_labels(&scratch, brace + 1, &labels) : NULL;
        char *end = NULL;
        double value = rest ? strtod(rest, &end) : 0;

        if (rest && end != rest) {
            /* An exporter may give its own pod's name for the node's, or none. */
            labels_set(&scratch, &labels, (struct label){ "hostname", node });
            exporter_take_sample(metrics, arena_strndup(&scratch, line, (size_t)(brace - line)),
                                 &labels, value);
        }
        arena_release(&scratch);
    }
}

/* NULL if the pod is none. */
static const struct exporter *exporter_of(const struct cluster *cluster, const struct pod *pod)
{
    const struct node *node;

    if (pod->phase != POD_RUNNING || !streq(pod->object.owner.kind, "DaemonSet") ||
        !(node = as_node(cluster_find(cluster, KIND_NODE, "", pod->node_name))))
        return NULL;
    for (const struct exporter *exporter = exporters; exporter->vendor; exporter++)
        if (strstr(pod->object.id.name, exporter->pod_name) &&
            offers_from_vendor(node, exporter->vendor))
            return exporter;
    return NULL;
}

static bool scrape_pod(struct inquiry *inquiry, struct gpu_metrics *metrics, const struct pod *pod,
                       int port)
{
    struct arena scratch = { 0 };
    struct target id = pod->object.id;
    struct reply *reply = exchange_get(
        &inquiry->exchange, live_http(inquiry->source),
        arena_printf(&scratch, "/api/v1/namespaces/%s/pods/%s:%d/proxy/metrics",
                     url_escape(&scratch, id.namespace), url_escape(&scratch, id.name), port));

    arena_release(&scratch);
    metrics->is_expected = true;
    if (!reply || reply->was_read)
        return reply != NULL;
    reply->was_read = true;
    if (!reply->error.code)
        scrape_read_page(metrics, buf_text(&reply->body), pod->node_name);
    else if (!inquiry->error.code)
        error_set(&inquiry->error,
                  reply->error.code == ERROR_FORBIDDEN ? ERROR_FORBIDDEN : ERROR_SERVER, "",
                  "the exporter %s/%s could not be read: %s", id.namespace, id.name,
                  reply->error.message);
    buf_release(&reply->body);
    return true;
}

bool scrape_exporters(struct inquiry *inquiry, struct gpu_metrics *metrics)
{
    const struct cluster *cluster = &inquiry->source->cluster;
    bool complete = true;

    cluster_each(object, cluster, KIND_POD) {
        const struct exporter *exporter = exporter_of(cluster, as_pod(object));

        /* The others would be refused too. */
        if (inquiry->error.code == ERROR_FORBIDDEN)
            return true;
        if (exporter)
            complete &= scrape_pod(inquiry, metrics, as_pod(object), exporter->port);
    }
    return complete;
}
