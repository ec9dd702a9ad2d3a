/* `pod logs`. */
#include "tui/commands/trouble/trouble.h"

#include "core/base/pattern.h"
#include "core/source/logs.h"

static string_list container_names(struct arena *arena, const json_t *doc)
{
    static const char *const lists[] = { "spec.containers", "spec.initContainers",
                                         "spec.ephemeralContainers" };
    string_list names = { 0 };

    for (size_t i = 0; i < COUNT_OF(lists); i++)
        doc_each(container, doc_at(doc, lists[i]))
            vec_push(arena, &names, doc_text(container, "name"));
    return names;
}

/* The console passes no source, since a pod is only whole once it is fetched. */
string_list suggest_containers(const struct call *call)
{
    struct error ignored;
    const struct pod *pod =
        call->source && values_text(&call->values, "pod") ? find_pod(call, &ignored) : NULL;

    return container_names(call->arena,
                           pod ? source_whole(call->source, call->arena, pod->object.id, &ignored)
                               : NULL);
}

static const char *choose_container(const struct call *call, const struct pod *pod,
                                    struct error *err)
{
    const json_t *doc = source_whole(call->source, call->arena, pod->object.id, err);
    const char *name = values_text(&call->values, "container");
    string_list names = container_names(call->arena, doc);

    if (!doc)
        return NULL;
    vec_each(container, &pod->trouble->containers)
        name = !name && *container->ended ? container->name : name;
    name =
        text_or(name, text_or(doc_text(doc, ANNOTATION("kubectl.kubernetes.io/default-container")),
                              doc_text(doc, "spec.containers[0].name")));
    if (strings_contain(&names, name))
        return name;
    error_set(err, ERROR_NOT_FOUND, "", "pod %s has no container \"%s\"; it has %s",
              pod->object.id.name, name, strings_phrase(call->arena, &names, 10));
    return NULL;
}

struct log_reader {
    struct log *log;
    struct pattern *pattern; /* NULL for all lines */
    struct source *source;
    bool interactive;
};

static void free_pattern(void *pattern)
{
    pattern_free(pattern);
}

/* A line that the pattern cannot decide may be the one that is sought. */
static bool is_wanted(const struct log_reader *reader, const char *line)
{
    enum pattern_result result =
        reader->pattern ? pattern_search(reader->pattern, line) : PATTERN_MATCH;

    if (result == PATTERN_GAVE_UP)
        strings_add_once(&reader->source->arena, &reader->source->warnings,
                         "the --search pattern was too slow on some lines; they are shown, but "
                         "may not match");
    return result != PATTERN_NO_MATCH;
}

static bool read_more(struct report *report, int wait_ms)
{
    struct log_reader *reader = report->more_context;
    struct arena scratch = { 0 };
    string_list lines = { 0 };
    bool open = log_read(reader->log, &scratch, wait_ms, &lines, &report->failure);

    vec_each(line, &lines) {
        if (!is_wanted(reader, *line))
            continue;
        page_line(&report->page, ROLE_TEXT, "%s", *line);
        if (!report->more)
            json_array_append_new(doc_at(report->json, "lines"), doc_string(*line));
    }
    if (report->failure.code && reader->interactive)
        page_line(&report->page, ROLE_ERROR, "✗ The log was interrupted: %s",
                  report->failure.message);
    arena_release(&scratch);
    return open;
}

bool show_logs(const struct call *call, struct report *report, struct error *err)
{
    const char *search = values_text(&call->values, "search"),
               *format = text_or(values_text(&call->options, "output"), "table");
    struct log_reader *reader = arena_new(report->arena, struct log_reader);
    const struct pod *pod = find_pod(call, err);
    struct log_request request = { .previous = values_switch(&call->values, "previous", false),
                                   .follow = values_switch(&call->values, "follow", false),
                                   .tail = call_number(call, "tail") };

    if (!pod || !(request.container = choose_container(call, pod, err)))
        return false;
    if (request.follow && !streq(format, "table") && !streq(format, "wide"))
        return fail(err, ERROR_USAGE, "--follow prints plain lines, and cannot be used with -o %s",
                    format);
    if (!*pod->node_name)
        return fail(err, ERROR_NOT_FOUND, "pod %s has no log, since it has no node yet",
                    pod->object.id.name);
    if (search && !(reader->pattern = pattern_new(search, err)))
        return fail_at(err, "--search: ");
    arena_defer(report->arena, free_pattern, reader->pattern);
    request.pod = pod->object.id;
    if (!(reader->log = log_open(call->source, report->arena, &request, err)))
        return false;
    report->json =
        arena_json(report->arena, json_pack("{so so s[]}", "pod", target_json(request.pod),
                                            "container", doc_string(request.container), "lines"));
    reader->source = call->source;
    reader->interactive = call->interactive;
    report->more_context = reader;
    report->more = request.follow ? read_more : NULL;
    while (!request.follow && read_more(report, 100))
        continue;
    *err = report->failure;
    return !err->code;
}
