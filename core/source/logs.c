#include "core/source/logs.h"

#include "core/base/file.h"
#include "core/source/files/dump.h"
#include "core/source/live/api.h"
#include "core/source/live/live.h"

/* A log is any bytes, and need never end a line. */
enum { LONGEST_LINE = 64 * 1024 };

struct log {
    struct http_call *call; /* NULL if `text` is all there is */
    struct buf text;
};

static void close_log(void *opened)
{
    struct log *log = opened;

    http_end(log->call);
    buf_release(&log->text);
}

static bool open_live(struct source *source, struct arena *arena, const struct log_request *request,
                      struct log *log, struct error *err)
{
    const char *path = api_object_path(arena, request->pod, "v1", err);
    struct http_request get = { .accept = "*/*", .timeout_ms = request->follow ? INT32_MAX : 0 };

    if (!path)
        return false;
    get.path = arena_printf(arena, "%s/log?container=%s&tailLines=%lld%s%s", path,
                            url_escape(arena, request->container), (long long)request->tail,
                            request->previous ? "&previous=true" : "",
                            request->follow ? "&follow=true" : "");
    log->call = http_start(live_http(source), &get);
    for (int64_t report_at = 0; !log->call->done && log->call->status != 200;) {
        if (!source_may_go_on(source, &report_at, err))
            return false;
        poller_wait(log->call->http->poller, NULL, 0, PROGRESS_MS);
    }
    return !log->call->done || http_outcome(log->call, err);
}

/* A `cluster-info dump` puts several logs in a file, between markers. */
static bool read_marked(const char *path, const struct log_request *request, struct buf *text)
{
    struct buf all = { 0 };
    struct error ignored;
    bool found =
        !request->previous && is_regular_file(path) && file_read_text(path, &all, &ignored) &&
        dump_log(&all, request->pod.namespace, request->pod.name, request->container, text);

    buf_release(&all);
    return found;
}

/* As `oc adm inspect` and `kubectl cluster-info dump` lay them out. */
static bool read_dumped(struct arena *arena, const char *path, const struct log_request *request,
                        struct buf *text)
{
    const char *namespace = request->pod.namespace, *name = request->pod.name;
    const char *pod_log = arena_printf(arena, "%s/%s/%s/logs.txt", path, namespace, name);
    struct error ignored;

    return file_read(arena_printf(arena, "%s/namespaces/%s/pods/%s/%s/%s/logs/%s.log", path,
                                  namespace, name, request->container, request->container,
                                  request->previous ? "previous" : "current"),
                     text, &ignored) ||
           read_marked(path, request, text) || read_marked(pod_log, request, text) ||
           (!request->previous && file_read(pod_log, text, &ignored));
}

static bool open_dumped(struct source *source, struct arena *arena,
                        const struct log_request *request, struct log *log, struct error *err)
{
    const char *names = arena_printf(arena, "%s %s %s", request->pod.namespace, request->pod.name,
                                     request->container);

    /* The names come from the dump itself, and must not lead out of it. */
    if (strchr(names, '/') || strstr(names, ".."))
        return fail(err, ERROR_INVALID, "\"%s\" are not valid pod and container names", names);
    vec_each(folder, &source->options.from) {
        string_list inner = { 0 };

        if (read_dumped(arena, *folder, request, &log->text))
            return true;
        /* A must-gather has a folder for each image that took part. */
        if (is_folder(*folder) && folder_list(arena, *folder, &inner, err))
            vec_each(name, &inner)
                if (read_dumped(arena, arena_printf(arena, "%s/%s", *folder, *name), request,
                                &log->text))
                    return true;
    }
    return fail(err, ERROR_NOT_FOUND, "the files hold no log of %s",
                target_path(arena, request->pod));
}

static bool open_demo(struct source *source, struct arena *arena, const struct log_request *request,
                      struct log *log, struct error *err)
{
    const json_t *pod = source_whole(source, arena, request->pod, err);

    buf_puts(&log->text, doc_text(pod, ANNOTATION("gpuadm/demo-log")));
    return pod != NULL;
}

static void keep_tail(struct buf *text, int64_t lines)
{
    size_t start = text->length - (text->length > 0);

    for (; start > 0; start--)
        if (text->data[start - 1] == '\n' && --lines == 0)
            break;
    if (start > 0)
        buf_splice(text, 0, start, "", 0);
}

struct log *log_open(struct source *source, struct arena *arena, const struct log_request *request,
                     struct error *err)
{
    struct log *log = arena_new(arena, struct log);

    arena_defer(arena, close_log, log);
    if (!(source->type == SOURCE_LIVE   ? open_live
          : source->type == SOURCE_DEMO ? open_demo
                                        : open_dumped)(source, arena, request, log, err))
        return NULL;
    keep_tail(&log->text, request->tail);
    return log;
}

bool log_read(struct log *log, struct arena *arena, int wait_ms, string_list *lines,
              struct error *err)
{
    struct buf *text = log->call ? &log->call->body : &log->text;
    size_t taken = 0;
    bool open;

    if (log->call && !log->call->done)
        poller_wait(log->call->http->poller, NULL, 0, wait_ms);
    open = log->call && !log->call->done;
    while (taken < text->length) {
        size_t span = min_size(text->length - taken, LONGEST_LINE);
        const char *start = text->data + taken, *end = memchr(start, '\n', span);
        size_t length = end ? (size_t)(end - start) : span;
        char *line;

        if (!end && open && span < LONGEST_LINE)
            break;
        line = arena_strndup(arena, start, length);
        for (char *nul; (nul = memchr(line, '\0', length));)
            *nul = ' ';
        vec_push(arena, lines, line);
        taken += length + (end != NULL);
    }
    if (taken > 0)
        buf_splice(text, 0, taken, "", 0);
    *err = log->call && !open ? log->call->failure : (struct error){ 0 };
    return open;
}
