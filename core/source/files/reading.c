#include "core/source/files/reading.h"

#include "core/base/file.h"
#include "core/encoding/doc.h"
#include "core/encoding/yaml_locate.h"

#include <ctype.h>
#include <stdlib.h>

enum { MOST_ERRORS_SHOWN = 8, MOST_NAMES_SHOWN = 3 };

static const struct {
    const char *one, *many;
    bool named;
} passed_words[PASSED_COUNT] = {
    [PASSED_OTHER_KIND] = { "object of another kind", "objects of other kinds", true },
    [PASSED_KUSTOMIZATION] = { "kustomization", "kustomizations" },
    [PASSED_PATCH] = { "patch or other file that only -k reads",
                       "patches and other files that only -k reads", true },
    [PASSED_CHART] = { "Helm template or values file", "Helm templates and values files" },
    [PASSED_TEMPLATE] = { "file, from this line on", "files, from these lines on", true },
    [PASSED_PLACEHOLDER] = { "object with a placeholder", "objects with placeholders", true },
    [PASSED_NAMELESS] = { "Template without a name", "Templates without a name", true },
    [PASSED_POD] = { "Pod that is only a manifest", "Pods that are only manifests", true },
    [PASSED_NOT_KUBERNETES] = { "file without Kubernetes objects",
                                "files without Kubernetes objects", true },
    [PASSED_ARCHIVE] = { "archive, which is read only if you name it",
                         "archives, which are read only if you name them", true },
    [PASSED_OUTSIDE] = { "resource of a kustomization that is not among the files",
                         "resources of kustomizations that are not among the files", true },
};

struct input_reader {
    const struct repository *repository; /* NULL for a single file */
    const struct manifest_reader *reader;
    struct reading *reading;
    size_t objects; /* and lists, of any kind */
};

void reading_pass_over(struct reading *reading, enum passed_over what, const char *name)
{
    vec_push(reading->arena, &reading->passed[what], arena_strdup(reading->arena, name));
}

string_list reading_summary(struct arena *arena, const struct reading *reading)
{
    string_list lines = { 0 };

    for (enum passed_over what = 0; what < PASSED_COUNT; what++) {
        string_list names = strings_distinct(arena, &reading->passed[what]);
        size_t count = reading->passed[what].count;

        if (count > 0)
            vec_push(arena, &lines,
                     arena_printf(arena, "%zu %s%s%s", count,
                                  count == 1 ? passed_words[what].one : passed_words[what].many,
                                  passed_words[what].named ? ": " : "",
                                  passed_words[what].named
                                      ? strings_phrase(arena, &names, MOST_NAMES_SHOWN)
                                      : ""));
    }
    return lines;
}

bool require_no_errors(const string_list *errors, struct error *err)
{
    size_t shown = 1, room = sizeof(err->message) - 80;

    if (errors->count == 0)
        return true;
    error_set(err, ERROR_INVALID, "", "%s", errors->items[0]);
    for (; shown < min_size(errors->count, MOST_ERRORS_SHOWN) &&
           strlen(err->message) + strlen(errors->items[shown]) < room;
         shown++)
        error_append(err, "\n%s", errors->items[shown]);
    if (shown < errors->count)
        error_append(err, "\nand %zu more; `validate` lists them all", errors->count - shown);
    return false;
}

bool is_placeholder(const char *text)
{
    for (const char *at = text; (at = strchr(at, '$')); at++)
        if (at[1] == '{' || at[1] == '(' || isupper((unsigned char)at[1]))
            return true;
    return strstr(text, "{{") || (strchr(text, '<') && strchr(strchr(text, '<'), '>'));
}

static void see_object(void *context, const json_t *doc)
{
    struct input_reader *state = context;

    state->objects++;
    if (state->repository && !state->reading->keeps_text && doc && !kind_to_keep(doc))
        reading_pass_over(state->reading, PASSED_OTHER_KIND, doc_text(doc, "kind"));
}

/* Once for each namespace that overlays give it. */
static bool take_kustomized(struct input_reader *state, const struct kind *kind, json_t *doc,
                            size_t line, struct error *err)
{
    const char *field = kind == kind_get(KIND_NAMESPACE) ? "metadata.name" : "metadata.namespace";
    bool ok = true;

    vec_each(namespace, &state->reading->kustomized->namespaces) {
        json_t *copy = json_deep_copy(doc);

        if (**namespace && !is_placeholder(*namespace))
            doc_set(copy, field, doc_string(*namespace));
        ok = ok && state->reader->take(state->reader->context, kind, copy, line, err);
        json_decref(copy);
    }
    return ok;
}

static bool take_object(void *context, const struct kind *kind, json_t *doc, size_t line,
                        struct error *err)
{
    struct input_reader *state = context;
    struct reading *reading = state->reading;
    enum passed_over passed = PASSED_COUNT;

    if (kind == kind_get(KIND_TEMPLATE) && !doc_at(doc, "metadata.name"))
        passed = PASSED_NAMELESS;
    else if (state->repository && kind &&
             (is_placeholder(doc_text(doc, "metadata.name")) ||
              is_placeholder(doc_text(doc, "metadata.namespace"))) &&
             !doc_at(doc, "metadata.uid"))
        passed = PASSED_PLACEHOLDER;
    if (passed != PASSED_COUNT) {
        reading_pass_over(reading, passed,
                          arena_printf(reading->arena, "%s:%zu", reading->path, line));
        return true;
    }
    if (reading->kustomized && kind && (!kind->cluster_wide || kind == kind_get(KIND_NAMESPACE)))
        return take_kustomized(state, kind, doc, line, err);
    return state->reader->take(state->reader->context, kind, doc, line, err);
}

/* Such as `image: {user}/model`. */
static bool line_has_placeholder(struct arena *arena, const char *text, size_t number)
{
    const char *line, *brace;

    for (; number > 1 && strchr(text, '\n'); number--)
        text = strchr(text, '\n') + 1;
    line = arena_strndup(arena, text, strcspn(text, "\n"));
    brace = strchr(line, '{');
    if (line[strspn(line, " -")] == '\t')
        return false;
    return (brace && brace[1] != '}' && brace[strcspn(brace, ":,}")] == '}') ||
           is_placeholder(line);
}

/* KServe's runtimes hold {{.Name}} in their arguments, so braces elsewhere prove nothing. */
static bool is_template(struct arena *arena, const char *text, size_t faulty_line)
{
    for (const char *line = text; line; line = strchr(line, '\n')) {
        line += strspn(line, " \t\r\n");
        if (starts_with(line, "{{") || starts_with(line, "{%") || starts_with(line, "${") ||
            starts_with(line, "%{") || starts_with(line, "<%"))
            return true;
    }
    return line_has_placeholder(arena, text, faulty_line);
}

/* A fault is the user's mistake only in a file that is meant as a finished manifest. */
static void note_fault(struct reading *reading, const char *text, const struct error *fault)
{
    struct arena *arena = reading->arena;
    size_t line = starts_with(fault->message, reading->path)
                      ? strtoul(fault->message + strlen(reading->path) + 1, NULL, 10)
                      : 0;

    if (!strstr(text, "apiVersion") && !strstr(fault->message, "no apiVersion") &&
        !(strstr(text, "\"items\"") && strstr(text, "\"metadata\"")))
        reading_pass_over(reading, PASSED_NOT_KUBERNETES, reading->path);
    else if (is_template(arena, text, line))
        reading_pass_over(
            reading, PASSED_TEMPLATE,
            arena_printf(arena, "%s:%zu: this is template text", reading->path, line));
    else
        vec_push(arena, &reading->broken, arena_strdup(arena, fault->message));
}

/* `own` gets what is held of a stream. */
static bool parse_file(struct input_reader *state, const struct input_file *file, struct buf *own,
                       struct error *err)
{
    struct reading *reading = state->reading;
    struct manifest_reader reader = *state->reader;
    const struct buf *text = file->text ? file->text : own;
    bool in_chart =
        state->repository && repository_role(state->repository, file->path) == FILE_CHART_TEMPLATE;
    size_t objects = state->objects;

    reader.take = take_object;
    reader.see = see_object;
    reader.context = state;
    reader.lenient = reading->in_tree;
    if (!file->text && !reading->keeps_text && !in_chart) {
        if (!manifest_read_stream(&reader, file->stream, file->path, own, err))
            return false;
    } else {
        if (!file->text && !stream_read_documents(file->stream, file->path, own, err))
            return false;
        if (in_chart && strstr(buf_text(text), "{{")) {
            reading_pass_over(reading, PASSED_CHART, file->path);
            return true;
        }
        reading->text = reading->keeps_text ? buf_text(text) : NULL;
        if (!manifest_read_text(&reader, text, file->path, err))
            return false;
    }
    if (reading->in_tree && state->objects == objects)
        reading_pass_over(reading, PASSED_NOT_KUBERNETES, file->path);
    return true;
}

static bool take_file(void *context, const struct input_file *file, struct error *err)
{
    struct input_reader *state = context;
    const struct repository *repository = state->repository;
    struct reading *reading = state->reading;
    size_t objects = state->objects;
    struct buf own = { 0 };
    bool ok;

    reading->path = arena_strdup(reading->arena, file->path);
    reading->kustomized = repository ? repository_kustomized(repository, file->path) : NULL;
    reading->in_tree = repository != NULL;
    reading->in_repository = repository && (repository->kustomization_folders.keys.count > 0 ||
                                            repository->charts.keys.count > 0);
    ok = parse_file(state, file, &own, err);
    if (!ok && repository && err->code == ERROR_INVALID) {
        note_fault(reading, buf_text(&own), err);
        ok = true;
    }
    if (reading->keeps_text && state->objects > objects)
        arena_defer(reading->arena, free, own.data);
    else
        buf_release(&own);
    return ok;
}

static bool wants_file(void *context, const char *path)
{
    static const enum passed_over passed[] = {
        [FILE_CHART_SETTINGS] = PASSED_CHART,
        [FILE_KUSTOMIZATION] = PASSED_KUSTOMIZATION,
        [FILE_PATCH] = PASSED_PATCH,
        [FILE_ARCHIVE] = PASSED_ARCHIVE,
    };
    struct input_reader *state = context;
    enum file_role role = repository_role(state->repository, path);

    if (role == FILE_MANIFEST || role == FILE_CHART_TEMPLATE)
        return true;
    if (role != FILE_IGNORED)
        reading_pass_over(state->reading, passed[role], path);
    return false;
}

static bool fail_as_empty(const struct input *input, const struct reading *reading,
                          struct error *err)
{
    string_list passed = reading_summary(reading->arena, reading);

    error_set(err, ERROR_INVALID, "", "%s holds no Kubernetes object that gpuadm can read",
              input->label);
    vec_each(line, &passed)
        error_append(err, "\npassed over %s", *line);
    return false;
}

bool input_read(struct arena *input_arena, struct input *input,
                const struct manifest_reader *reader, struct reading *reading, struct error *err)
{
    struct input_reader state = { NULL, reader, reading };

    if (!input_open(input_arena, input, err))
        return false;
    if (input_is_tree(input) && !input->repository &&
        !(input->repository = repository_read(input_arena, input, err)))
        return false;
    if ((state.repository = input->repository)) {
        vec_each(error, &state.repository->broken)
            vec_push(reading->arena, &reading->broken, *error);
        vec_each(path, &state.repository->outside)
            reading_pass_over(reading, PASSED_OUTSIDE, *path);
    }
    if (!input_walk(input, &(struct input_visitor){ wants_file, take_file, &state }, err))
        return false;
    return !state.repository || state.objects > 0 || reading->broken.count > 0 ||
           fail_as_empty(input, reading, err);
}

struct collection {
    const struct input *input;
    const struct reading *reading;
    manifest_list *list;
};

static bool collect(void *context, const struct kind *kind, json_t *doc, size_t line,
                    struct error *err)
{
    const struct collection *into = context;
    const struct reading *reading = into->reading;

    (void)err;
    *vec_add(reading->arena, into->list) = (struct manifest){
        .kind = kind,
        .doc = arena_json(reading->arena, json_incref(doc)),
        .label = reading->path,
        .text = reading->text,
        .line = line,
        .in_tree = reading->in_tree,
        .rendered = into->input->kustomize,
        .patched = patched_fields_of(reading->arena, reading->kustomized, doc),
    };
    return true;
}

bool manifests_load(struct reading *reading, struct input input, manifest_list *list,
                    struct error *err)
{
    struct collection into = { &input, reading, list };
    size_t before = list->count;

    reading->keeps_text = true;
    if (!input_read(reading->arena, &input, &(struct manifest_reader){ collect, &into }, reading,
                    err))
        return false;
    return list->count > before || reading->broken.count > 0 || fail_as_empty(&input, reading, err);
}

const char *manifest_place(struct arena *arena, const struct manifest *manifest, const char *field)
{
    return arena_printf(arena, "%s:%zu", manifest->label,
                        yaml_locate(manifest->text, manifest->line, field));
}
