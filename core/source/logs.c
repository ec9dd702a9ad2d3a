#include "core/source/logs.h"

#include "core/base/file.h"
#include "core/source/files/dump.h"
#include "core/source/files/files.h"
#include "core/source/live/api.h"
#include "core/source/live/live.h"

/* A log is any bytes, and need never end a line. */
enum { LONGEST_LINE = 64 * 1024 };

struct log {
    struct http_call *call; /* NULL if `text` is all there is */
    struct buf text;
    struct error refusal; /* why it could not be opened */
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
    return true;
}

static bool await_reply(struct source *source, struct log *log, struct error *err)
{
    for (int64_t report_at = 0; !log->call->done && log->call->status != 200;) {
        if (!source_may_go_on(source, &report_at, err))
            return false;
        poller_wait(log->call->http->poller, NULL, 0, PROGRESS_MS);
    }
    return !log->call->done || http_outcome(log->call, err);
}

struct log_search {
    const struct log_request *request;
    const char *inspected, *dumped; /* how the paths end that `oc adm inspect` and a dump give it */
    struct buf *text;
    bool found;
};

static bool may_hold_log(void *context, const char *path)
{
    const struct log_search *search = context;

    return !search->found && (ends_with(path, search->inspected) ||
                              (!search->request->previous && ends_with(path, search->dumped)));
}

/* A `cluster-info dump` puts several logs in a file, between markers. */
static bool take_log(void *context, const struct input_file *file, struct error *err)
{
    struct log_search *search = context;
    const struct log_request *request = search->request;
    struct buf own = { 0 };
    const struct buf *all = file->text ? file->text : &own;
    bool ok =
        file->text || (stream_read(file->stream, file->path, &own, err) && text_decode(&own, err));

    search->found =
        ok && !request->previous &&
        dump_log(all, request->pod.namespace, request->pod.name, request->container, search->text);
    if (ok && may_hold_log(search, file->path)) {
        buf_add(search->text, buf_text(all), all->length);
        search->found = true;
    }
    buf_release(&own);
    return ok;
}

static bool open_dumped(struct source *source, struct arena *arena,
                        const struct log_request *request, struct log *log, struct error *err)
{
    const char *namespace = request->pod.namespace, *name = request->pod.name;
    input_list inputs = files_inputs(source);
    struct log_search search = {
        request,
        arena_printf(arena, "/namespaces/%s/pods/%s/%s/%s/logs/%s.log", namespace, name,
                     request->container, request->container,
                     request->previous ? "previous" : "current"),
        arena_printf(arena, "/%s/%s/logs.txt", namespace, name),
        &log->text,
    };

    vec_each(input, &inputs)
        if (!search.found && input->form != INPUT_UNOPENED &&
            !input_walk(input, &(struct input_visitor){ may_hold_log, take_log, &search }, err))
            return false;
    return search.found || fail(err, ERROR_NOT_FOUND, "the files hold no log of %s",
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

struct log *log_start(struct source *source, struct arena *arena, const struct log_request *request)
{
    struct log *log = arena_new(arena, struct log);

    arena_defer(arena, close_log, log);
    if ((source->type == SOURCE_LIVE   ? open_live
         : source->type == SOURCE_DEMO ? open_demo
                                       : open_dumped)(source, arena, request, log, &log->refusal))
        log->refusal.code = ERROR_NONE;
    keep_tail(&log->text, request->tail);
    return log;
}

struct log *log_open(struct source *source, struct arena *arena, const struct log_request *request,
                     struct error *err)
{
    struct log *log = log_start(source, arena, request);

    *err = log->refusal;
    return !err->code && (!log->call || await_reply(source, log, err)) ? log : NULL;
}

bool log_is_open(const struct log *log)
{
    return log->call && !log->call->done;
}

bool log_whole(struct log *log, struct arena *arena, string_list *lines, struct error *err)
{
    *err = log->refusal;
    if (log_is_open(log))
        return fail(err, ERROR_NO_REPLY, "the server has not sent it in time");
    if (err->code || (log->call && !http_outcome(log->call, err)))
        return false;
    log_read(log, arena, 0, lines, err);
    return true;
}

bool log_read(struct log *log, struct arena *arena, int wait_ms, string_list *lines,
              struct error *err)
{
    struct buf *text = log->call ? &log->call->body : &log->text;
    size_t taken = 0;
    bool open;

    if (log_is_open(log))
        poller_wait(log->call->http->poller, NULL, 0, wait_ms);
    open = log_is_open(log);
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
