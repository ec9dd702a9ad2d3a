#include "core/model/dashboard/image.h"

#include "core/base/pattern.h"
#include "core/encoding/yaml_read.h"
#include "core/model/dashboard/dashboard.h"

#define OFFERED LABEL("opendatahub.io/notebook-image")
#define HIDDEN ANNOTATION("opendatahub.io/notebook-image-hidden")
#define CREATED_BY LABEL("app.kubernetes.io/created-by")

enum { USUAL_ORDER = 100 };

static bool is_custom(const json_t *doc)
{
    return streq(doc_text(doc, CREATED_BY), "byon");
}

const char *image_display_name(const json_t *doc)
{
    return text_or(doc_text(doc, IMAGE_NAME),
                   text_or(doc_text(doc, ANNOTATION("openshift.io/display-name")),
                           doc_text(doc, "metadata.name")));
}

const char *image_description(const json_t *doc)
{
    return text_or(doc_text(doc, IMAGE_DESCRIPTION),
                   doc_text(doc, ANNOTATION("openshift.io/description")));
}

static const json_t *tag_status(const json_t *doc, const json_t *tag)
{
    return doc_find(doc_at(doc, "status.tags"), "tag", doc_text(tag, "name"));
}

const char *image_import_error(const json_t *doc)
{
    return is_custom(doc)
               ? doc_text(tag_status(doc, doc_at(doc, "spec.tags[0]")), "conditions[0].message")
               : "";
}

const char *image_tag_state(const json_t *doc, const json_t *tag)
{
    if (*doc_text(tag, "annotations[opendatahub.io/image-tag-outdated]"))
        return "outdated";
    return json_array_size(doc_at(tag_status(doc, tag), "items")) > 0 ? "offered" : "not imported";
}

static const char *obstacle_of(const json_t *doc)
{
    if (*image_import_error(doc))
        return "its import failed";
    doc_each(tag, doc_at(doc, "spec.tags"))
        if (streq(image_tag_state(doc, tag), "offered"))
            return NULL;
    return "it has no tag that is imported and up to date";
}

static const char *name_of(const struct object *object)
{
    return is_custom(object->doc) || doc_at(object->doc, OFFERED) ? object->id.name : NULL;
}

static int64_t order_of(const struct catalog_item *image)
{
    const char *text =
        doc_text(image->object->doc, ANNOTATION("opendatahub.io/notebook-image-order"));
    int64_t order;

    return parse_integer(text, &order) ? order : USUAL_ORDER;
}

static int compare_images(const void *left, const void *right)
{
    const struct catalog_item *a = left, *b = right;
    int order = compare_int64(order_of(a), order_of(b));

    order = order ? order : strcmp(a->name, b->name);
    return order ? order : strcmp(a->object->id.namespace, b->object->id.namespace);
}

bool image_hiding_is_ignored(const struct cluster *cluster)
{
    return dashboard_release(cluster) && dashboard_release(cluster) < RELEASE(3, 5);
}

bool image_is_hidden(const json_t *doc)
{
    return streq(doc_text(doc, HIDDEN), "true");
}

static catalog_list list(struct arena *arena, const struct cluster *cluster)
{
    catalog_list images = { 0 };

    cluster_each(object, cluster, KIND_IMAGE_STREAM) {
        const json_t *doc = object->doc;

        if (!name_of(object))
            continue;
        *vec_add(arena, &images) = (struct catalog_item){
            .type = &image_type,
            .object = object,
            .name = object->id.name,
            .display_name = image_display_name(doc),
            .recommended_path = RECOMMENDED,
            .recommended = annotation_words(arena, doc, RECOMMENDED),
            .enabled = streq(doc_text(doc, OFFERED), "true") &&
                       (!image_is_hidden(doc) || image_hiding_is_ignored(cluster)),
            .preinstalled = !is_custom(doc),
            .obstacle = obstacle_of(doc),
        };
    }
    vec_sort(&images, compare_images);
    return images;
}

static bool names_image(struct arena *arena, const struct cluster *cluster,
                        const struct object *notebook, struct target image)
{
    const json_t *doc = notebook->doc;
    const char *chosen = doc_text(doc, IMAGE_LINK);
    const char *namespace = doc_text(doc, ANNOTATION("opendatahub.io/workbench-image-namespace"));

    /* One that was made without the dashboard names only the image in the cluster's registry. */
    if (!*chosen)
        return strstr(doc_text(doc, NOTEBOOK_IMAGE),
                      arena_printf(arena, "/%s:", target_path(arena, image))) != NULL;
    if (!streq(arena_strndup(arena, chosen, strcspn(chosen, ":")), image.name))
        return false;
    return *namespace && *image.namespace
               ? streq(namespace, image.namespace)
               : dashboard_offers_in(cluster, image.namespace, notebook->id.namespace);
}

static profile_user_list users(struct arena *arena, const struct user_index *index,
                               const struct catalog_item *image)
{
    object_list candidates = objects_named(&index->by_image, image->name);
    profile_user_list found = { 0 };

    vec_each(object, &candidates)
        if (names_image(arena, index->cluster, *object, image->object->id))
            vec_push(arena, &found, notebook_user(arena, *object));
    return found;
}

static kind_set kinds(const struct cluster *cluster)
{
    (void)cluster;
    return KINDS_IMAGE;
}

const struct catalog_type image_type = {
    "image", "Image", "workbench", kinds, name_of, list, users
};

static bool is_reference(const char *text)
{
    static const char grammar[] =
        "(?-i)^([A-Za-z0-9.-]+(:[0-9]+)?/)?(?<part>[a-z0-9]+(([._]|__|-+)[a-z0-9]+)*)"
        "(/(?&part))*(:\\w[\\w.-]{0,127})?(@[a-z0-9]+:[0-9a-f]{32,})?\\z";
    struct pattern *pattern = pattern_new(grammar, &(struct error){ 0 });
    bool matches = pattern && pattern_matches(pattern, text);

    pattern_free(pattern);
    return matches;
}

static const char *tag_of(const char *reference)
{
    const char *colon = strrchr(reference, ':');

    return colon && !strchr(colon, '/') && !strchr(reference, '@') ? colon + 1 : "latest";
}

json_t *image_new(struct arena *arena, const char *reference, const char *creator,
                  struct error *err)
{
    json_t *doc, *tag;

    if (!is_reference(reference)) {
        error_set(err, ERROR_INVALID, "spec.tags[0].from.name",
                  "\"%s\" is not an image reference: use HOST/PATH[:TAG][@DIGEST], with a "
                  "lower-case path and no scheme",
                  reference);
        return NULL;
    }
    tag = json_pack("{ss s{ss} s{ss ss}}", "name", tag_of(reference), "annotations",
                    "openshift.io/imported-from", reference, "from", "kind", "DockerImage", "name",
                    reference);
    doc_set(tag, TAG_SOFTWARE, json_string("[]"));
    doc_set(tag, TAG_PACKAGES, json_string("[]"));
    doc = json_pack("{ss ss s{s{sb} s[o]}}", "apiVersion", "image.openshift.io/v1", "kind",
                    "ImageStream", "spec", "lookupPolicy", "local", true, "tags", tag);
    doc_set(doc, CREATED_BY, json_string("byon"));
    doc_set(doc, OFFERED, json_string("true"));
    doc_set(doc, DASHBOARD_LABEL, json_string("true"));
    doc_set(doc, IMAGE_DESCRIPTION, json_string(""));
    doc_set(doc, ANNOTATION("opendatahub.io/notebook-image-url"), json_string(reference));
    doc_set(doc, IMAGE_CREATOR, doc_string(creator));
    doc_set(doc, RECOMMENDED, json_string("[]"));
    return arena_json(arena, doc);
}

/* The operator would put back the label of a pre-installed image, so those are hidden instead. */
void image_set_enabled(json_t *doc, bool enabled)
{
    if (enabled || is_custom(doc))
        doc_set(doc, OFFERED, json_string(enabled ? "true" : "false"));
    if (enabled || !is_custom(doc))
        doc_set(doc, HIDDEN, enabled ? NULL : json_string("true"));
}

string_list image_tag_contents(struct arena *arena, const json_t *tag, const char *path)
{
    string_list contents = { 0 };

    doc_each(item, doc_parse(arena, doc_text(tag, path)))
        vec_push(arena, &contents,
                 arena_printf(arena, "%s%s%s", doc_text(item, "name"),
                              *doc_text(item, "version") ? "=" : "", doc_text(item, "version")));
    return contents;
}

void image_tag_set_contents(struct arena *arena, json_t *tag, const char *path,
                            const string_list *contents)
{
    json_t *stored = doc_parse(arena, doc_text(tag, path)),
           *wanted = arena_json(arena, json_array());
    string_list before = image_tag_contents(arena, tag, path);

    vec_each(text, contents) {
        size_t length = strcspn(*text, "="), at = 0;

        /* An entry that stays keeps the fields that we do not know. */
        while (at < before.count && !streq(before.items[at], *text))
            at++;
        if (at < before.count)
            json_array_append(wanted, json_array_get(stored, at));
        else if (**text)
            json_array_append_new(
                wanted,
                json_pack("{so so}", "name", doc_string(arena_strndup(arena, *text, length)),
                          "version", doc_string(*text + length + strspn(*text + length, "="))));
    }
    if (!json_equal(stored, wanted))
        doc_set(tag, path, json_string(doc_dump(arena, wanted)));
}

string_list image_broken_annotations(struct arena *arena, const json_t *doc)
{
    string_list paths = { 0 }, broken = { 0 };

    vec_push(arena, &paths, RECOMMENDED);
    for (size_t i = 0; i < json_array_size(doc_at(doc, "spec.tags")); i++) {
        vec_push(arena, &paths, arena_printf(arena, "spec.tags[%zu]." TAG_SOFTWARE, i));
        vec_push(arena, &paths, arena_printf(arena, "spec.tags[%zu]." TAG_PACKAGES, i));
    }
    vec_each(path, &paths)
        if (annotation_is_broken(arena, doc, *path))
            vec_push(arena, &broken, *path);
    return broken;
}

void image_repair(struct arena *arena, json_t *doc)
{
    string_list broken = image_broken_annotations(arena, doc);

    vec_each(path, &broken) {
        string_list words = annotation_recover(arena, doc, *path);
        size_t line;
        /* YAML forgives the usual typos: trailing commas, single quotes and missing ones. */
        const json_t *meant =
            yaml_read_one(arena, doc_text(doc, *path), &line, &(struct error){ 0 });

        if (streq(*path, RECOMMENDED))
            annotation_set_words(arena, doc, *path, &words);
        else if (json_is_array(meant))
            doc_set(doc, *path, json_string(doc_dump(arena, meant)));
    }
}

static void check_tag(struct problems *problems, const json_t *doc, const char *path)
{
    const char *annotations = problem_path(problems, path, "annotations");
    string_list keys = doc_keys(problems->arena, doc_at(doc, annotations));

    check_required(problems, doc, problem_path(problems, path, "name"), JSON_STRING);
    check_optional(problems, doc, problem_path(problems, path, "from"), JSON_OBJECT);
    check_optional(problems, doc, annotations, JSON_OBJECT);
    vec_each(key, &keys)
        check_optional(problems, doc, problem_path(problems, annotations, *key), JSON_STRING);
}

void image_check(const json_t *doc, struct problems *problems)
{
    json_t *dashed = doc_copy(problems->arena, doc);
    string_list parts = strings_split(problems->arena, doc_text(doc, "metadata.name"), '_');

    /* Unlike other names, that of an ImageStream may hold single underscores. */
    if (parts.count > 1)
        doc_set(dashed, "metadata.name", doc_string(strings_join(problems->arena, &parts, ".")));
    check_metadata(problems, dashed);
    if (strstr(doc_text(doc, "metadata.name"), "--"))
        problem_add(problems, "metadata.name",
                    "\"%s\" is not a valid name: an ImageStream's cannot have two dashes in a row",
                    doc_text(doc, "metadata.name"));
    check_top_level(problems, doc);
    check_keys(problems, doc, "spec",
               (const char *[]){ "lookupPolicy", "dockerImageRepository", "tags", NULL });
    check_optional(problems, doc, "spec.tags", JSON_ARRAY);
    for (size_t i = 0; i < json_array_size(doc_at(doc, "spec.tags")); i++)
        check_tag(problems, doc, arena_printf(problems->arena, "spec.tags[%zu]", i));
}
