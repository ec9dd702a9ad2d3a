#include "tui/commands/catalog/runtime_draft.h"

#include "core/encoding/patch.h"
#include "core/encoding/yaml_locate.h"
#include "core/encoding/yaml_read.h"
#include "core/encoding/yaml_write.h"
#include "tui/cli/manifests.h"
#include "tui/commands/catalog/catalog.h"

/* A runtime on its way into a plan. Without `given.text`, it was not typed. */
struct draft {
    struct manifest given; /* a ServingRuntime, or a Template around one; no label in the editor */
    json_t *inner;
};

/* Puts the line of `field`, a path within the ServingRuntime, before the error. */
static bool locate(struct arena *arena, const struct draft *draft, struct error *err)
{
    const char *field = arena_strdup(
        arena, err->field + (starts_with(err->field, "objects[0].") ? strlen("objects[0].") : 0));
    const char *path =
        runtime_is_template(draft->given.doc) ? arena_printf(arena, "objects[0].%s", field) : field;

    if (!draft->given.text || !*field || starts_with(field, "--"))
        return false;
    error_prefix(err, "%s: ", field);
    if (draft->given.label)
        error_set(err, err->code, field, "%s: %s", manifest_place(arena, &draft->given, path),
                  err->message);
    else
        error_set(err, err->code, "--yaml", "line %zu: %s", yaml_locate(draft->given.text, 1, path),
                  err->message);
    return false;
}

static bool read_given(const struct call *call, struct manifest *given, struct error *err)
{
    const char *path = call_manifest_path(call), *text = values_text(&call->values, "yaml");
    manifest_list manifests = { 0 };
    size_t line = 1;

    if (path && text)
        return fail(err, ERROR_USAGE, "give the runtime either with -f or as --yaml");
    if (text) {
        *given =
            (struct manifest){ .doc = yaml_read_one(call->arena, text, &line, err), .text = text };
        return given->doc || fail_field(err, "--yaml", "line %zu: %s", line, err->message);
    }
    if (path && !call_manifests(call, &manifests, err))
        return false;
    if (manifests.count == 1)
        *given = manifests.items[0];
    return manifests.count <= 1 ||
           fail(err, ERROR_INVALID,
                "%s holds %zu objects, not one runtime; `apply -f` takes several", path,
                manifests.count);
}

/* What was given, or else `fallback`, with --name and --display-name applied. */
static bool read_draft(const struct call *call, const json_t *fallback, struct draft *draft,
                       struct error *err)
{
    const char *name = values_text(&call->values, "name"),
               *display_name = values_text(&call->values, "display-name");
    const json_t *inner;

    if (!read_given(call, &draft->given, err))
        return false;
    if (!draft->given.doc && !fallback)
        return fail_field(err, "--yaml", "give a ServingRuntime: in the editor, or with -f PATH");
    inner = draft->given.doc ? runtime_inner(draft->given.doc) : fallback;
    if (!streq(doc_text(inner, "kind"), "ServingRuntime") &&
        !streq(doc_text(inner, "kind"), "ClusterServingRuntime"))
        return fail_field(err, "kind", "must be ServingRuntime") || locate(call->arena, draft, err);
    draft->inner = doc_copy(call->arena, inner);
    if (name)
        doc_set(draft->inner, "metadata.name", doc_string(name));
    if (display_name)
        doc_set(draft->inner, RUNTIME_NAME, doc_string(trimmed(call->arena, display_name)));
    if (annotation_is_broken(call->arena, inner, RECOMMENDED) &&
        !json_equal(doc_at(inner, RECOMMENDED), doc_at(fallback, RECOMMENDED)))
        return fail_field(err, RECOMMENDED,
                          "must be a JSON array in quotes, such as '[\"nvidia.com/gpu\"]'; the "
                          "dashboard would ignore it") ||
               locate(call->arena, draft, err);
    return true;
}

static void set_choice(struct arena *arena, json_t *doc, const char *path, const char *choice,
                       const char *both)
{
    string_list words = { 0 };

    if (!choice)
        return;
    if (!streq(choice, "any"))
        words = strings_split(arena, streq(choice, "both") ? both : choice, ' ');
    annotation_set_words(arena, doc, path, &words);
}

static bool fill_template(const struct call *call, json_t *doc, struct error *err)
{
    const char *platform = values_text(&call->values, "platform"),
               *protocol = values_text(&call->values, "protocol"),
               *type = values_text(&call->values, "model-type");

    if (!runtime_is_template(doc))
        return !(platform || protocol || type) ||
               fail_field(
                   err,
                   platform   ? "--platform"
                   : protocol ? "--protocol"
                              : "--model-type",
                   "belongs on a Template, and this cluster's runtimes are plain KServe objects");
    set_choice(call->arena, doc, RUNTIME_PLATFORMS, platform, "single multi");
    set_choice(call->arena, doc, RUNTIME_MODEL_TYPES, type, "predictive generative");
    if (protocol)
        doc_set(doc, RUNTIME_PROTOCOL, json_string(protocol));
    return true;
}

static void inherit_choices(json_t *doc, const json_t *from)
{
    static const char *const paths[] = { RUNTIME_PLATFORMS, RUNTIME_PROTOCOL, RUNTIME_MODEL_TYPES };

    for (size_t i = 0; runtime_is_template(doc) && i < COUNT_OF(paths); i++)
        if (runtime_is_template(from) && doc_at(from, paths[i]))
            doc_set(doc, paths[i], json_deep_copy(doc_at(from, paths[i])));
}

static bool name_is_free(const struct call *call, const json_t *doc, struct error *err)
{
    catalog_list runtimes = runtime_type.list(call->arena, call->cluster);

    vec_each(other, &runtimes) {
        if (streq(other->name, runtime_name(doc)) &&
            streq(text_or(other->object->id.namespace, doc_text(doc, "metadata.namespace")),
                  doc_text(doc, "metadata.namespace")) &&
            other->object->id.kind == kind_of_doc(doc)) {
            error_set(err, ERROR_EXISTS, "metadata.name", "the runtime %s already exists",
                      other->name);
            return false;
        }
    }
    return true;
}

static bool place(const struct call *call, json_t *doc, const struct draft *draft,
                  const json_t *original, struct error *err)
{
    const char *own = text_or(doc_text(draft->given.doc, "metadata.namespace"),
                              doc_text(original, "metadata.namespace"));
    const char *namespace =
        !call->namespace && *own &&
                (original || !runtime_is_template(doc) || runtime_is_template(draft->given.doc))
            ? own
            : call_home(call, err);

    if (streq(doc_text(doc, "kind"), "ClusterServingRuntime"))
        return true;
    if (!namespace)
        return false;
    doc_set(doc, "metadata.namespace", doc_string(namespace));
    return true;
}

static bool create(const struct call *call, struct plan *plan, const struct draft *draft,
                   const json_t *original, struct error *err)
{
    json_t *doc = manifest_clean(call->arena, draft->inner);

    if (runtime_type.kinds(call->cluster) == KIND_BIT(KIND_TEMPLATE))
        doc = runtime_wrap(call->arena, doc);
    else if (!kind_of_doc(doc))
        return fail_field(err, "apiVersion", "must be serving.kserve.io/v1alpha1") ||
               locate(call->arena, draft, err);
    inherit_choices(doc, original);
    inherit_choices(doc, draft->given.doc);
    return (cluster_require_any(call->cluster, runtime_type.kinds(call->cluster), err) &&
            place(call, doc, draft, original, err) && fill_template(call, doc, err) &&
            name_is_free(call, doc, err) && plan_create(plan, doc, err)) ||
           locate(call->arena, draft, err);
}

bool add_runtime(const struct call *call, struct plan *plan, struct error *err)
{
    struct draft draft = { 0 };

    return read_draft(call, NULL, &draft, err) && create(call, plan, &draft, NULL, err);
}

static json_t *copy_of(struct arena *arena, const struct catalog_item *runtime)
{
    static const char *const tied_to_original[] = {
        LABEL("opendatahub.io/ootb"), LABEL("platform.opendatahub.io/part-of"),
        ANNOTATION("kubectl.kubernetes.io/last-applied-configuration"), "metadata.ownerReferences"
    };
    json_t *copy = manifest_clean(arena, runtime_inner(runtime->object->doc));

    for (size_t i = 0; i < COUNT_OF(tied_to_original); i++)
        doc_set(copy, tied_to_original[i], NULL);
    doc_set(copy, "metadata.name", doc_string(arena_printf(arena, "%s-copy", runtime->name)));
    doc_set(copy, RUNTIME_NAME,
            doc_string(arena_printf(arena, "Copy of %s", runtime->display_name)));
    return copy;
}

bool duplicate_runtime(const struct call *call, struct plan *plan, struct error *err)
{
    const struct catalog_item *runtime = named_item(call, err);
    struct draft draft = { 0 };

    return runtime && read_draft(call, copy_of(call->arena, runtime), &draft, err) &&
           create(call, plan, &draft, runtime->object->doc, err);
}

/* What the editor shows: of a plain runtime, only what is not the server's. */
static json_t *editable_part(struct arena *arena, const json_t *doc)
{
    return runtime_is_template(doc) ? runtime_inner(doc) : manifest_clean(arena, doc);
}

/* Both are parts of `doc`; what lies outside `old` stays as it is. */
static void replace_part(struct arena *arena, json_t *doc, const json_t *old, json_t *new)
{
    if (runtime_is_template(doc)) {
        doc_set(doc, "objects[0]", json_incref(new));
        return;
    }
    doc_set(new, "metadata.namespace", json_deep_copy(doc_at(old, "metadata.namespace")));
    patch_apply(doc, patch_between(arena, old, manifest_clean(arena, new)));
}

bool edit_runtime(const struct call *call, struct plan *plan, struct error *err)
{
    static const char *const identity[] = { "apiVersion", "kind", "metadata.name" };
    const struct catalog_item *runtime = named_item(call, err);
    json_t *doc = runtime && require_editable(call, runtime, err)
                      ? plan_edit(plan, runtime->object->id, err)
                      : NULL;
    const json_t *old = editable_part(call->arena, doc);
    struct draft draft = { 0 };

    if (!doc || !read_draft(call, old, &draft, err))
        return false;
    for (size_t i = runtime_is_template(doc); i < COUNT_OF(identity); i++)
        if (!streq(doc_text(draft.inner, identity[i]), doc_text(old, identity[i])))
            return fail_field(err, identity[i],
                              "must stay %s; `runtime duplicate` makes another runtime",
                              doc_text(old, identity[i])) ||
                   locate(call->arena, &draft, err);
    replace_part(call->arena, doc, old, draft.inner);
    inherit_choices(doc, draft.given.doc);
    return (fill_template(call, doc, err) && plan_put(plan, doc, err)) ||
           locate(call->arena, &draft, err);
}

/* Whether a new runtime gets a Template, which holds its platform, protocol and model type. */
static void tell_of_templates(struct call *call)
{
    if (runtime_type.kinds(call->cluster) == KIND_BIT(KIND_TEMPLATE))
        call_tell(call, "template", "true");
}

bool prefill_new_runtime(struct call *call, struct error *err)
{
    call_offer(call, "yaml",
               "apiVersion: serving.kserve.io/v1alpha1\n"
               "kind: ServingRuntime\n"
               "metadata:\n"
               "  name:\n"
               "  annotations:\n"
               "    openshift.io/display-name: \"\"\n"
               "    opendatahub.io/recommended-accelerators: '[]'\n"
               "spec:\n"
               "  supportedModelFormats:\n"
               "  - name:\n"
               "  containers:\n"
               "  - name: kserve-container\n"
               "    image:\n");
    tell_of_templates(call);
    return cluster_require_any(call->cluster, runtime_type.kinds(call->cluster), err);
}

static void offer_choice(struct call *call, const json_t *doc, const char *field, const char *path)
{
    string_list words = annotation_words(call->arena, doc, path);

    if (words.count > 0)
        call_offer(call, field, words.count > 1 ? "both" : words.items[0]);
}

static void offer(struct call *call, const json_t *doc, const json_t *inner)
{
    if (runtime_is_template(doc))
        call_tell(call, "template", "true");
    offer_choice(call, doc, "platform", RUNTIME_PLATFORMS);
    offer_choice(call, doc, "model-type", RUNTIME_MODEL_TYPES);
    if (*doc_text(doc, RUNTIME_PROTOCOL))
        call_offer(call, "protocol", doc_text(doc, RUNTIME_PROTOCOL));
    call_offer(call, "yaml", yaml_text(call->arena, inner));
}

bool prefill_runtime(struct call *call, struct error *err)
{
    const struct catalog_item *runtime = named_item(call, err);

    if (!runtime || !require_editable(call, runtime, err))
        return false;
    offer(call, runtime->object->doc, editable_part(call->arena, runtime->object->doc));
    return true;
}

bool prefill_runtime_copy(struct call *call, struct error *err)
{
    const struct catalog_item *runtime = named_item(call, err);

    if (!runtime)
        return false;
    offer(call, runtime->object->doc, copy_of(call->arena, runtime));
    tell_of_templates(call);
    return true;
}
