#include "core/source/files/dump.h"

#include "core/base/file.h"
#include "core/base/map.h"
#include "core/encoding/doc.h"

#define LOG_START "==== START logs for container "
#define LOG_END "==== END logs for container "
#define SOME_NAMESPACES "the dump holds only some projects; make it with --all-namespaces"

enum { NAMESPACES_OF_AN_EMPTY_CLUSTER = 4 };

static const char *segment_after(struct arena *arena, const char *path, const char *marker)
{
    const char *at = strstr(path, marker);

    if (!at)
        return NULL;
    at += strlen(marker);
    return arena_strndup(arena, at, strcspn(at, "/."));
}

static bool is_system_namespace(const char *name)
{
    return streq(name, "default") || starts_with(name, "kube-") || starts_with(name, "openshift");
}

static const char *must_gather_omission(struct arena *arena, const string_list *paths)
{
    struct string_set gathered = { 0 }, listed = { 0 };
    string_list missing = { 0 };
    bool has_cluster_scope = false, has_users = false;

    vec_each(path, paths) {
        bool cluster_scope = strstr(*path, "/cluster-scoped-resources/") != NULL;
        const char *namespace =
            segment_after(arena, *path, cluster_scope ? "/core/namespaces/" : "/namespaces/");

        has_cluster_scope |= cluster_scope;
        has_users |= namespace && !cluster_scope && !is_system_namespace(namespace);
        if (namespace)
            set_add(arena, cluster_scope ? &listed : &gathered, namespace);
    }
    vec_each(namespace, &listed.keys)
        if (!is_system_namespace(*namespace) && !set_has(&gathered, *namespace))
            vec_push(arena, &missing, *namespace);
    if (missing.count > 0)
        return arena_printf(arena, "the must-gather leaves out %s",
                            strings_phrase(arena, &missing, 3));
    return has_cluster_scope && !has_users ? "the must-gather leaves out the users' projects"
                                           : NULL;
}

/* Without -A, such a dump holds kube-system and the current namespace. */
static const char *cluster_info_omission(struct arena *arena, const string_list *paths)
{
    size_t namespaces = 0;
    bool is_dump = false;

    vec_each(path, paths) {
        namespaces += ends_with(*path, "/pods.json") || ends_with(*path, "/pods.yaml");
        if (ends_with(*path, "/nodes.json") || ends_with(*path, "/nodes.yaml"))
            is_dump |= is_folder(path_beside(arena, *path, "kube-system"));
    }
    return is_dump && namespaces <= 2 ? SOME_NAMESPACES : NULL;
}

const char *dump_omission(struct arena *arena, const string_list *paths)
{
    return text_or(must_gather_omission(arena, paths), cluster_info_omission(arena, paths));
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

bool dump_may_start(const char *json)
{
    return strstr(json, "\"kind\": \"NodeList\"") != NULL;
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
