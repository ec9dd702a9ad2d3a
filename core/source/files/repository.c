#include "core/source/files/repository.h"

#include "core/base/file.h"
#include "core/base/limits.h"
#include "core/encoding/doc.h"
#include "core/encoding/yaml_read.h"
#include "core/source/files/dump.h"

struct kustomization {
    const char *path;
    json_t *doc;
    string_list resources; /* the paths of what it includes */
    bool included;
    patched_fields fields;
};

struct survey {
    struct arena *arena;
    struct repository *repository;
    struct string_set files;                  /* normalized, as all keys here are */
    MAP(struct kustomization) kustomizations; /* by folder */
    MAP(json_t *) patch_documents;
};

static const char *const resource_keys[] = { "resources", "bases", "components" };

/* Where a kustomization names files that are no resources: a list, and the field of its items. */
static const struct {
    const char *list, *field;
} patch_keys[] = {
    { "patches", "path" },
    { "patchesStrategicMerge" },
    { "patchesJson6902", "path" },
    { "replacements", "path" },
    { "transformers" },
    { "generators" },
    { "validators" },
    { "configurations" },
    { "helmCharts", "valuesFile" },
    { "helmCharts", "additionalValuesFiles" },
    { "configMapGenerator", "files" },
    { "secretGenerator", "files" },
};

static const char *base_name(const char *path)
{
    return strrchr(path, '/') ? strrchr(path, '/') + 1 : path;
}

static const char *folder_of(struct arena *arena, const char *path)
{
    return path_normalized(arena, path_beside(arena, path, "."));
}

static bool is_kustomization(const char *path)
{
    const char *name = base_name(path);

    return streq(name, "kustomization.yaml") || streq(name, "kustomization.yml") ||
           streq(name, "Kustomization");
}

static bool ends_with_any(const char *text, const char *const *suffixes)
{
    while (*suffixes && !ends_with(text, *suffixes))
        suffixes++;
    return *suffixes != NULL;
}

static const char *resolved(struct survey *survey, const struct kustomization *kustomization,
                            const char *reference)
{
    return path_normalized(survey->arena,
                           path_beside(survey->arena, kustomization->path, reference));
}

static string_list resources_of(struct survey *survey, const struct kustomization *kustomization)
{
    string_list paths = { 0 };

    for (size_t i = 0; i < COUNT_OF(resource_keys); i++)
        doc_each(entry, doc_at(kustomization->doc, resource_keys[i]))
            if (json_is_string(entry))
                vec_push(survey->arena, &paths,
                         strstr(json_string_value(entry), "://")
                             ? json_string_value(entry)
                             : resolved(survey, kustomization, json_string_value(entry)));
    return paths;
}

static bool keep_document(void *documents, json_t *document, size_t line, struct error *err)
{
    (void)line, (void)err;
    return json_array_append(documents, document) == 0;
}

/* `*documents` gets those before a fault too. */
static bool read_documents(struct arena *arena, const char *text, json_t **documents, size_t *line,
                           struct error *err)
{
    *documents = arena_json(arena, json_array());
    return yaml_read(text, strlen(text),
                     &(struct item_sink){ .document = keep_document, .context = *documents }, line,
                     err);
}

static bool note_name(void *context, const char *path)
{
    struct survey *survey = context;
    struct arena *arena = survey->arena;

    vec_push(arena, &survey->repository->paths, arena_strdup(arena, path));
    set_add(arena, &survey->files, path_normalized(arena, path));
    if (streq(base_name(path), "Chart.yaml"))
        set_add(arena, &survey->repository->charts, folder_of(arena, path));
    return is_kustomization(path);
}

static bool is_patch(void *context, const char *path)
{
    struct survey *survey = context;

    return set_has(&survey->repository->patches, path_normalized(survey->arena, path));
}

static bool take_file(void *context, const struct input_file *file, struct error *err)
{
    struct survey *survey = context;
    struct arena *arena = survey->arena;
    const char *path = arena_strdup(arena, file->path);
    struct buf text = { 0 };
    bool ok = stream_read_documents(file->stream, path, &text, err);
    struct error fault;
    json_t *documents;
    size_t line;

    if (!read_documents(arena, buf_text(&text), &documents, &line, &fault) && ok &&
        !strstr(buf_text(&text), "{{") && is_kustomization(path))
        vec_push(arena, &survey->repository->broken,
                 arena_printf(arena, "%s:%zu: %s", path, line, fault.message));
    buf_release(&text);
    if (is_kustomization(path))
        *map_put(arena, &survey->kustomizations, folder_of(arena, path)) =
            (struct kustomization){ path, json_array_get(documents, 0) };
    else
        *map_put(arena, &survey->patch_documents, path_normalized(arena, path)) = documents;
    /* A generator's file may hold anything. */
    return ok || !is_kustomization(path);
}

static void note_patch(struct survey *survey, const struct kustomization *kustomization,
                       json_t *value)
{
    const char *text = json_string_value(value);

    doc_each(item, value)
        note_patch(survey, kustomization, item);
    /* A generator's file may be written KEY=FILE. */
    if (text)
        set_add(survey->arena, &survey->repository->patches,
                resolved(survey, kustomization, strchr(text, '=') ? strchr(text, '=') + 1 : text));
}

static void add_field(struct survey *survey, struct kustomization *kustomization,
                      const json_t *target, const char *path)
{
    struct patched_field *field = arena_new(survey->arena, struct patched_field);
    const char *name = text_or(doc_text(target, "name"), doc_text(target, "metadata.name"));

    /* A pattern is taken to match any name. */
    *field = (struct patched_field){ kustomization->path, doc_text(target, "kind"),
                                     strpbrk(name, "*+?|([^$") ? "" : name, path };
    vec_push(survey->arena, &kustomization->fields, field);
}

/* From a JSON pointer or a replacement's field path, as far as that names one field. */
static const char *field_path(struct arena *arena, const char *text, char separator)
{
    string_list parts = strings_split(arena, text + (*text == separator), separator);
    const char *path = "";

    vec_each(part, &parts) {
        int64_t index;

        if (streq(*part, "-") || strpbrk(*part, "[*~"))
            break;
        path = parse_integer(*part, &index) ? arena_printf(arena, "%s[%s]", path, *part)
                                            : doc_path_join(arena, path, *part);
    }
    return path;
}

static void add_merged_fields(struct survey *survey, struct kustomization *kustomization,
                              const json_t *target, const json_t *value, const char *path)
{
    string_list keys = doc_keys(survey->arena, value);

    if (streq(path, "apiVersion") || streq(path, "kind") || streq(path, "metadata.name") ||
        streq(path, "metadata.namespace"))
        return;
    if (!json_is_object(value) || json_object_get(value, "$patch")) {
        add_field(survey, kustomization, target, path);
        return;
    }
    vec_each(key, &keys)
        add_merged_fields(survey, kustomization, target, json_object_get(value, *key),
                          doc_path_join(survey->arena, path, *key));
}

/* What an entry of a kustomization holds, be it as text, as the name of a file or as itself. */
static json_t *documents_of(struct survey *survey, const struct kustomization *kustomization,
                            json_t *entry)
{
    const char *text = text_or(json_string_value(entry),
                               text_or(doc_text(entry, "path"), doc_text(entry, "patch")));
    json_t *const *file = map_get(&survey->patch_documents, resolved(survey, kustomization, text));
    json_t *documents;
    size_t line;

    if (file)
        return *file;
    if (!*text)
        return arena_json(survey->arena, json_pack("[O]", entry));
    read_documents(survey->arena, text, &documents, &line, &(struct error){ 0 });
    return documents;
}

static void add_replaced_fields(struct survey *survey, struct kustomization *kustomization,
                                json_t *replacement)
{
    doc_each(item, replacement)
        add_replaced_fields(survey, kustomization, item);
    doc_each(target, doc_at(replacement, "targets")) {
        string_list paths = doc_strings(survey->arena, target, "fieldPaths");

        vec_each(path, &paths)
            add_field(survey, kustomization, doc_at(target, "select"),
                      field_path(survey->arena, *path, '.'));
    }
}

static void add_patch(struct survey *survey, struct kustomization *kustomization,
                      const json_t *target, json_t *patch)
{
    doc_each(operation, patch)
        if (*doc_text(operation, "path"))
            add_field(survey, kustomization, target,
                      field_path(survey->arena, doc_text(operation, "path"), '/'));
    if (json_is_object(patch))
        add_merged_fields(survey, kustomization, target ? target : patch, patch, "");
}

static void find_patched_fields(struct survey *survey, struct kustomization *kustomization)
{
    static const char *const lists[] = { "patches", "patchesStrategicMerge", "patchesJson6902" };
    static const char *const transformers[][2] = {
        { "namePrefix", "metadata.name" },     { "nameSuffix", "metadata.name" },
        { "commonLabels", "metadata.labels" }, { "commonAnnotations", "metadata.annotations" },
        { "labels", "metadata.labels" },
    };

    for (size_t i = 0; i < COUNT_OF(lists); i++)
        doc_each(entry, doc_at(kustomization->doc, lists[i]))
            doc_each(patch, documents_of(survey, kustomization, entry))
                add_patch(survey, kustomization, doc_at(entry, "target"), patch);
    doc_each(entry, doc_at(kustomization->doc, "replacements"))
        add_replaced_fields(survey, kustomization, documents_of(survey, kustomization, entry));
    for (size_t i = 0; i < COUNT_OF(transformers); i++)
        if (!doc_is_empty(doc_at(kustomization->doc, transformers[i][0])))
            add_field(survey, kustomization, NULL, transformers[i][1]);
}

/* All that a kustomization includes, at any depth, and its own folder. */
static struct string_set reach_of(struct arena *arena, struct survey *survey, const char *folder)
{
    struct string_set reached = { 0 };

    set_add(arena, &reached, folder);
    for (size_t i = 0; i < reached.keys.count; i++) {
        const struct kustomization *inner = map_get(&survey->kustomizations, reached.keys.items[i]);
        string_list paths = inner ? inner->resources : (string_list){ 0 };

        vec_each(path, &paths)
            set_add(arena, &reached, *path);
    }
    return reached;
}

/* A component's patches reach the resources of whoever includes it. */
static void spread_fields(struct survey *survey, const char *folder)
{
    struct arena scratch = { 0 };
    struct string_set reached = reach_of(&scratch, survey, folder);
    patched_fields fields = { 0 };

    vec_each(path, &reached.keys) {
        const struct kustomization *inner = map_get(&survey->kustomizations, *path);

        if (inner && (streq(*path, folder) || streq(doc_text(inner->doc, "kind"), "Component")))
            vec_each(field, &inner->fields)
                vec_push(&scratch, &fields, *field);
    }
    vec_each(path, &reached.keys) {
        struct kustomized *file = map_get(&survey->repository->resources, *path);

        vec_each(field, &fields)
            if (file)
                vec_push(survey->arena, &file->fields, *field);
    }
    arena_release(&scratch);
}

/* The outermost namespace wins. `seen` ends loops, and the repeats of shared bases. */
static void spread_namespace(struct survey *survey, const struct kustomization *kustomization,
                             const char *outer, struct string_set *seen, size_t depth)
{
    struct arena *arena = survey->arena;
    const char *namespace = text_or(outer, doc_text(kustomization->doc, "namespace"));

    if (depth > LIMIT_DEPTH ||
        !set_add(arena, seen, arena_printf(arena, "%s\n%s", namespace, kustomization->path)))
        return;
    vec_each(path, &kustomization->resources) {
        const struct kustomization *inner = map_get(&survey->kustomizations, *path);

        if (inner) {
            spread_namespace(survey, inner, namespace, seen, depth + 1);
        } else if (set_has(&survey->files, *path)) {
            struct kustomized *file = map_put(arena, &survey->repository->resources, *path);

            strings_add_once(arena, &file->namespaces, namespace);
        } else {
            strings_add_once(arena, &survey->repository->outside, *path);
        }
    }
}

static void note_references(struct survey *survey, struct kustomization *kustomization)
{
    kustomization->resources = resources_of(survey, kustomization);
    vec_each(path, &kustomization->resources) {
        struct kustomization *inner = map_get(&survey->kustomizations, *path);

        if (inner && inner != kustomization)
            inner->included = true;
    }
    for (size_t i = 0; i < COUNT_OF(patch_keys); i++)
        doc_each(entry, doc_at(kustomization->doc, patch_keys[i].list))
            note_patch(survey, kustomization,
                       json_is_object(entry) && patch_keys[i].field
                           ? doc_at(entry, patch_keys[i].field)
                           : entry);
}

const struct repository *repository_read(struct arena *arena, const struct input *input,
                                         struct error *err)
{
    struct survey survey = { arena, arena_new(arena, struct repository) };
    struct string_set seen = { 0 };

    if (!input_walk(input, &(struct input_visitor){ note_name, take_file, &survey }, err))
        return NULL;
    vec_each(kustomization, &survey.kustomizations)
        note_references(&survey, kustomization);
    if (survey.repository->patches.keys.count > 0 &&
        !input_walk(input, &(struct input_visitor){ is_patch, take_file, &survey }, err))
        return NULL;
    vec_each(kustomization, &survey.kustomizations) {
        find_patched_fields(&survey, kustomization);
        if (!kustomization->included)
            spread_namespace(&survey, kustomization, "", &seen, 0);
    }
    vec_each(folder, &survey.kustomizations.set.keys)
        spread_fields(&survey, *folder);
    survey.repository->kustomization_folders = survey.kustomizations.set;
    return survey.repository;
}

/* The nearest folder around the file that is in the set, or NULL. */
static const char *folder_around(struct arena *arena, const struct string_set *folders,
                                 const char *path)
{
    for (const char *folder = path; *folder && !streq(folder, "/") && folders->keys.count > 0;)
        if (set_has(folders, folder = folder_of(arena, folder)))
            return folder;
    return NULL;
}

static enum file_role role_of(struct arena *arena, const struct repository *repository,
                              const char *path)
{
    static const char *const manifests[] = { ".yaml",   ".yml",     ".json", ".yaml.gz",
                                             ".yml.gz", ".json.gz", NULL };
    static const char *const archives[] = { ".tar", ".tar.gz", ".tgz", ".zip", NULL };
    const char *name = lowered(arena, base_name(path)), *around;

    if (is_kustomization(path))
        return FILE_KUSTOMIZATION;
    if (map_get(&repository->resources, path))
        return FILE_MANIFEST;
    if (!ends_with_any(name, manifests))
        return ends_with_any(name, archives) ? FILE_ARCHIVE : FILE_IGNORED;
    if (dump_never_needs(path))
        return FILE_IGNORED;
    /* A patch that its kustomization has commented out is still no whole object. */
    around = folder_around(arena, &repository->kustomization_folders, path);
    if (set_has(&repository->patches, path) ||
        (around && mentions_any(path + strlen(around), (const char *[]){ "patch", NULL })))
        return FILE_PATCH;
    if (!folder_around(arena, &repository->charts, path))
        return FILE_MANIFEST;
    if (streq(name, "chart.yaml") || starts_with(name, "values"))
        return FILE_CHART_SETTINGS;
    return FILE_CHART_TEMPLATE;
}

enum file_role repository_role(const struct repository *repository, const char *path)
{
    struct arena scratch = { 0 };
    enum file_role role = role_of(&scratch, repository, path_normalized(&scratch, path));

    arena_release(&scratch);
    return role;
}

const struct kustomized *repository_kustomized(const struct repository *repository,
                                               const char *path)
{
    struct arena scratch = { 0 };
    const struct kustomized *file =
        map_get(&repository->resources, path_normalized(&scratch, path));

    arena_release(&scratch);
    return file;
}

patched_fields patched_fields_of(struct arena *arena, const struct kustomized *file,
                                 const json_t *doc)
{
    patched_fields fields = { 0 };

    for (size_t i = 0; file && i < file->fields.count; i++) {
        const struct patched_field *field = file->fields.items[i];

        if ((!*field->kind || streq(field->kind, doc_text(doc, "kind"))) &&
            (!*field->name || streq(field->name, doc_text(doc, "metadata.name"))))
            vec_push(arena, &fields, field);
    }
    return fields;
}

static bool is_within(const char *path, const char *outer)
{
    return !*outer || (starts_with(path, outer) && strchr(".[", path[strlen(outer)]));
}

const struct patched_field *patched_field_at(const patched_fields *fields, const char *path)
{
    vec_each(field, fields)
        if (is_within(path, (*field)->path) || is_within((*field)->path, path))
            return *field;
    return NULL;
}
