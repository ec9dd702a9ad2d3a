#include "core/source/files/dump.h"

#include "core/base/map.h"
#include "core/encoding/doc.h"

#define LOG_START "==== START logs for container "
#define LOG_END "==== END logs for container "
#define SOME_NAMESPACES "the dump holds only some projects; make it with --all-namespaces"

enum { NAMESPACES_OF_AN_EMPTY_CLUSTER = 4, HEAD_BYTES = 256, MOST_NAMED = 8 };

/* The namespaces of a must-gather, by what it has of them. */
struct gathered {
    struct string_set known, with_pods;
    bool is_must_gather;
    bool lists_all; /* `known` has every namespace of the cluster */
    bool chooses;   /* it was made from a list of namespaces */
};

static bool is_system_namespace(const char *name)
{
    return streq(name, "default") || starts_with(name, "kube-") || starts_with(name, "openshift");
}

static bool is_dashboard_namespace(const char *name)
{
    return starts_with(name, "redhat-ods-") || starts_with(name, "rhods-") ||
           starts_with(name, "rhoai-") || starts_with(name, "opendatahub");
}

/* What follows the last "/namespaces/", or NULL. */
static const char *below_namespaces(const char *path)
{
    const char *last = NULL;

    for (const char *at = path; (at = strstr(at, "/namespaces/")); at++)
        last = at + strlen("/namespaces/");
    return last;
}

static void note_gathered(struct arena *arena, const char *path, struct gathered *gathered)
{
    const char *below = below_namespaces(path), *name, *rest;
    bool cluster_scope = strstr(path, "/cluster-scoped-resources/") != NULL;

    gathered->is_must_gather |= cluster_scope;
    if (!below || (cluster_scope && !strstr(path, "/core/namespaces/")))
        return;
    name = arena_strndup(arena, below, strcspn(below, "/."));
    rest = below + strlen(name);
    set_add(arena, &gathered->known, name);
    /* Nothing is ever in kube-public, so only a gathering of all namespaces has it. */
    gathered->lists_all |= cluster_scope || streq(name, "kube-public");
    gathered->chooses |=
        is_dashboard_namespace(name) || starts_with(rest, arena_printf(arena, "/%s.", name));
    if (starts_with(rest, "/core/pods") || starts_with(rest, "/pods/")) {
        set_add(arena, &gathered->with_pods, name);
        gathered->is_must_gather |= starts_with(rest, "/core/pods");
    }
}

static const char *must_gather_omission(struct arena *arena, const string_list *paths)
{
    struct gathered gathered = { 0 };
    string_list missing = { 0 }, projects = { 0 };

    vec_each(path, paths)
        note_gathered(arena, *path, &gathered);
    if (!gathered.is_must_gather)
        return NULL;
    vec_each(name, &gathered.known.keys) {
        if (!is_system_namespace(*name) && !set_has(&gathered.with_pods, *name))
            vec_push(arena, &missing, *name);
        else if (!is_system_namespace(*name) && !is_dashboard_namespace(*name))
            vec_push(arena, &projects, *name);
    }
    if (missing.count > 0)
        return arena_printf(arena, "the must-gather leaves out %s%s",
                            strings_phrase(arena, &missing, MOST_NAMED),
                            gathered.lists_all ? "" : ", and any project that it does not name");
    if (projects.count == 0)
        return "the must-gather leaves out the users' projects";
    return gathered.chooses && !gathered.lists_all
               ? arena_printf(arena, "the must-gather leaves out the users' projects other than %s",
                              strings_phrase(arena, &projects, MOST_NAMED))
               : NULL;
}

/* Without -A, such a dump holds kube-system and the current namespace. */
static const char *cluster_info_omission(const string_list *paths)
{
    size_t namespaces = 0;
    bool has_nodes = false, has_system = false;

    vec_each(path, paths) {
        namespaces += strstr(*path, "/pods.json") || strstr(*path, "/pods.yaml");
        has_nodes |= strstr(*path, "/nodes.json") || strstr(*path, "/nodes.yaml");
        has_system |= strstr(*path, "/kube-system/") && !below_namespaces(*path);
    }
    return has_nodes && has_system && namespaces <= 2 ? SOME_NAMESPACES : NULL;
}

bool dump_never_needs(const char *path)
{
    const char *below = below_namespaces(path), *rest = below ? strchr(below, '/') : NULL;

    return rest && (streq(rest, "/core/secrets.yaml") ||
                    (starts_with(rest, "/helm/") && ends_with(rest, "/manifest.yaml")));
}

const char *dump_omission(struct arena *arena, const string_list *paths)
{
    return text_or(must_gather_omission(arena, paths), cluster_info_omission(paths));
}

void dump_counts_list(struct dump_counts *counts, const json_t *list)
{
    counts->node_lists += streq(doc_text(list, "kind"), "NodeList");
    counts->controller_lists += streq(doc_text(list, "kind"), "ReplicationControllerList");
}

/* Hardly anything else lists ReplicationControllers, and a dump does so for each namespace. */
const char *dump_counts_omission(const struct dump_counts *counts)
{
    return counts->node_lists > 0 && counts->controller_lists > 0 &&
                   counts->controller_lists < NAMESPACES_OF_AN_EMPTY_CLUSTER
               ? SOME_NAMESPACES
               : NULL;
}

bool dump_may_start(const struct buf *json)
{
    static const char kind[] = "\"kind\": \"NodeList\"";

    return memmem(buf_text(json), min_size(json->length, HEAD_BYTES), kind, strlen(kind)) != NULL;
}

/* Where the marker is from `from` on, or the end of the text. A log is any bytes, NUL too. */
static size_t find(const struct buf *text, size_t from, const char *marker)
{
    const char *found = memmem(buf_text(text) + from, text->length - from, marker, strlen(marker));

    return found ? (size_t)(found - buf_text(text)) : text->length;
}

/* Where the log ends whose first marker's line starts there. It need not end its last line. */
static size_t end_of_log(const struct buf *text, size_t start)
{
    const char *title = text->data + start + strlen(LOG_START);
    struct buf marker = { 0 };
    size_t end;

    buf_puts(&marker, LOG_END);
    buf_add(&marker, title, strcspn(title, "\r\n"));
    end = find(text, start, buf_text(&marker));
    buf_release(&marker);
    return end;
}

bool dump_without_logs(const struct buf *text, struct buf *out)
{
    size_t done = 0;

    for (size_t start; (start = find(text, done, "\n" LOG_START)) < text->length;) {
        buf_add(out, text->data + done, start - done);
        done = find(text, end_of_log(text, start + 1), "\n");
        buf_repeat(out, "\n", count_lines(text->data + start, text->data + done));
    }
    if (done > 0)
        buf_add(out, text->data + done, text->length - done);
    return done > 0;
}

bool dump_log(const struct buf *text, const char *namespace, const char *pod, const char *container,
              struct buf *out)
{
    struct buf marker = { 0 };
    size_t start, first, end;

    buf_printf(&marker, LOG_START "%s of pod %s/%s ====", container, namespace, pod);
    start = find(text, 0, buf_text(&marker));
    buf_release(&marker);
    if (start == text->length)
        return false;
    end = end_of_log(text, start);
    first = min_size(find(text, start, "\n") + 1, end);
    buf_add(out, text->data + first, end - first);
    return true;
}
