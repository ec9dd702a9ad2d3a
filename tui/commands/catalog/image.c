/* The `image` commands. */
#include "core/model/names.h"
#include "forms/catalog_forms.h"
#include "tui/commands/catalog/catalog.h"

static void add_cells(struct table *table, const struct catalog_item *image, timestamp_ms now)
{
    string_list tags = { 0 };

    doc_each(tag, doc_at(image->object->doc, "spec.tags"))
        vec_push(table->arena, &tags, doc_text(tag, "name"));
    table_text(table, ROLE_TEXT, "%s", strings_join(table->arena, &tags, ","));
    table_optional(table, ROLE_MUTED, doc_text(image->object->doc, IMAGE_CREATOR));
    table_age(table, image->object->created, now);
    table_text(table, ROLE_MUTED, "%.60s",
               squeezed(table->arena, image_description(image->object->doc)));
}

static json_t *contents_json(struct arena *arena, const json_t *tag, const char *path)
{
    json_t *contents = doc_parse(arena, doc_text(tag, path));

    return json_is_array(contents) ? json_incref(contents) : json_array();
}

static void add_json_cells(struct table *table, const struct catalog_item *image)
{
    struct arena *arena = table->arena;
    const json_t *doc = image->object->doc;
    json_t *tags = json_array();

    table_text(table, ROLE_TEXT, "%s", image_description(doc));
    table_optional(table, ROLE_TEXT, image_import_error(doc));
    doc_each(tag, doc_at(doc, "spec.tags"))
        json_array_append_new(tags, json_pack("{so so ss so so}", "name",
                                              doc_string(doc_text(tag, "name")), "location",
                                              doc_string(doc_text(tag, "from.name")), "state",
                                              image_tag_state(doc, tag), "software",
                                              contents_json(arena, tag, TAG_SOFTWARE), "packages",
                                              contents_json(arena, tag, TAG_PACKAGES)));
    table_json(table, tags);
}

static void describe_contents(struct page *page, const char *label, const json_t *tag,
                              const char *path)
{
    string_list contents = image_tag_contents(page->arena, tag, path);

    if (contents.count > 0)
        page_field(page, label, "%s", strings_join(page->arena, &contents, ", "));
}

static void describe(struct page *page, const struct catalog_item *image)
{
    const json_t *doc = image->object->doc;

    if (*image_description(doc))
        page_field(page, "Description", "%s", squeezed(page->arena, image_description(doc)));
    doc_each(tag, doc_at(doc, "spec.tags")) {
        page_field(page, "Tag", "%s", doc_text(tag, "name"));
        page_put(page, ROLE_MUTED, "  %s  %s", image_tag_state(doc, tag),
                 doc_text(tag, "from.name"));
        describe_contents(page, "  Software", tag, TAG_SOFTWARE);
        describe_contents(page, "  Packages", tag, TAG_PACKAGES);
    }
    if (*doc_text(doc, IMAGE_CREATOR))
        page_field(page, "Provider", "%s", doc_text(doc, IMAGE_CREATOR));
}

static const struct column columns[] = {
    CATALOG_FIRST_COLUMNS,
    { "TAGS", NULL, COLUMN_WIDE, "Its versions" },
    { "PROVIDER", "provider", COLUMN_WIDE, "Who imported it" },
    { "IMPORTED", NULL, COLUMN_NUMBER | COLUMN_WIDE, "How long ago" },
    { "DESCRIPTION", NULL, COLUMN_WIDE, "What the dashboard says of it" },
    CATALOG_LAST_COLUMNS,
    { NULL, "description" },
    { NULL, "importError" },
    { NULL, "tags" },
    { 0 },
};

const struct catalog_display image_display = {
    columns, "There are no notebook images. `image import` adds one.", add_cells, add_json_cells,
    describe
};

static bool set_display_name(const struct call *call, json_t *doc, const char *name,
                             struct error *err)
{
    catalog_list images = image_type.list(call->arena, call->cluster);
    struct target self = target_of_doc(doc);

    if (!*name)
        return fail_field(err, "--display-name", "a value is required");
    if (streq(name, doc_text(doc, IMAGE_NAME)))
        return true;
    vec_each(other, &images) {
        if (other->enabled && !other->preinstalled && streq(other->display_name, name) &&
            streq(other->object->id.namespace, self.namespace) && !streq(other->name, self.name)) {
            error_set(err, ERROR_EXISTS, "--display-name", "the image %s is already called \"%s\"",
                      other->name, name);
            return false;
        }
    }
    doc_set(doc, IMAGE_NAME, doc_string(name));
    return true;
}

static bool fill_contents(const struct call *call, json_t *doc, const char *field, const char *path,
                          struct error *err)
{
    string_list contents = values_all(call->arena, &call->values, field);
    const char *flag = arena_printf(call->arena, "--%s", field);
    json_t *tag = doc_at(doc, "spec.tags[0]");

    vec_each(entry, &contents)
        if (**entry == '=')
            return fail_field(err, flag, "\"%s\" has no name; write NAME=VERSION", *entry);
    if (contents.count > 0 && !tag)
        return fail_field(err, flag, "the image has no tag to describe");
    if (contents.count > 0)
        image_tag_set_contents(call->arena, tag, path, &contents);
    return true;
}

/* Writes the fields that were given, and only those. */
static bool fill_image(const struct call *call, json_t *doc, struct error *err)
{
    const char *name = values_text(&call->values, "display-name");
    const char *description = values_text(&call->values, "description");

    if (description && !streq(description, image_description(doc)))
        doc_set(doc, IMAGE_DESCRIPTION, doc_string(description));
    return (!name || set_display_name(call, doc, trimmed(call->arena, name), err)) &&
           fill_recommendation(call, doc, RECOMMENDED, err) &&
           fill_contents(call, doc, "software", TAG_SOFTWARE, err) &&
           fill_contents(call, doc, "package", TAG_PACKAGES, err);
}

static bool import_image(const struct call *call, struct plan *plan, struct error *err)
{
    const char *name = values_text(&call->values, "name"), *namespace;
    json_t *doc =
        image_new(call->arena, trimmed(call->arena, values_text(&call->values, "location")),
                  call->source->user, err);

    if (!doc || !cluster_require_any(call->cluster, KINDS_IMAGE, err) ||
        !(namespace = call_home(call, err)))
        return false;
    doc_set(doc, "metadata.namespace", doc_string(namespace));
    doc_set(doc, "metadata.name",
            doc_string(
                name ? name
                     : name_from_display(call->arena, values_text(&call->values, "display-name"))));
    return fill_image(call, doc, err) && plan_create(plan, doc, err);
}

static const struct catalog_item *editable_image(const struct call *call, struct error *err)
{
    const struct catalog_item *image = named_item(call, err);

    return image && require_editable(call, image, err) ? image : NULL;
}

static bool edit_image(const struct call *call, struct plan *plan, struct error *err)
{
    const struct catalog_item *image = editable_image(call, err);
    json_t *doc = image ? plan_edit(plan, image->object->id, err) : NULL;

    return doc && fill_image(call, doc, err) && plan_put(plan, doc, err);
}

static void offer_contents(struct call *call, const json_t *doc, const char *field,
                           const char *path)
{
    string_list contents = image_tag_contents(call->arena, doc_at(doc, "spec.tags[0]"), path);

    vec_each(entry, &contents)
        call_offer(call, field, *entry);
}

static bool prefill_image(struct call *call, struct error *err)
{
    const struct catalog_item *image = editable_image(call, err);

    if (!image)
        return false;
    call_offer(call, "display-name", image->display_name);
    call_offer(call, "description", image_description(image->object->doc));
    offer_contents(call, image->object->doc, "software", TAG_SOFTWARE);
    offer_contents(call, image->object->doc, "package", TAG_PACKAGES);
    return prefill_recommendation(call, err);
}

static bool switch_image(const struct call *call, struct plan *plan,
                         const struct catalog_item *image, struct error *err)
{
    bool enabled = call_enables(call, image->enabled);
    const char *failure = image_import_error(image->object->doc);
    json_t *doc;

    if (enabled == image->enabled)
        return true;
    if (enabled && *failure)
        return fail(err, ERROR_INVALID,
                    "the image \"%s\" cannot be enabled, since its import failed: %s",
                    image->display_name, failure);
    if (!(doc = plan_edit(plan, image->object->id, err)))
        return false;
    image_set_enabled(doc, enabled);
    return plan_put(plan, doc, err);
}

static bool switch_images(const struct call *call, struct plan *plan, struct error *err)
{
    return each_item(call, plan, switch_image, err);
}

static bool delete_image(const struct call *call, struct plan *plan,
                         const struct catalog_item *image, struct error *err)
{
    return require_deletable(call, image, err) && plan_delete(plan, image->object->id, err);
}

static bool delete_images(const struct call *call, struct plan *plan, struct error *err)
{
    return each_item(call, plan, delete_image, err);
}

static bool repair_image(const struct call *call, struct plan *plan, struct error *err)
{
    const struct catalog_item *image = named_item(call, err);
    json_t *doc = image ? plan_edit(plan, image->object->id, err) : NULL;

    image_repair(call->arena, doc);
    return doc && plan_put(plan, doc, err);
}

#define NEEDS (KINDS_CATALOG_IMPACT | KINDS_IMAGE)

const struct command image_commands[] = {
    { "image list", "List notebook images, with their recommendations and users", NULL,
      KINDS_CATALOG_STATUS | KINDS_IMAGE, list_catalog, .names_need = KINDS_IMAGE,
      .catalog = &image_type },
    { "image show", "Show an image with its tags, software and packages", image_form,
      KINDS_CATALOG_STATUS | KINDS_IMAGE, show_item, .catalog = &image_type },
    { "image export", "Print images as clean manifests", image_export_form, KINDS_IMAGE,
      export_catalog, .catalog = &image_type },
    { "image import", "Offer a container image for workbenches", image_import_form, NEEDS,
      .change = import_image, .catalog = &image_type },
    { "image edit", "Change the given fields of a custom image", image_edit_form, NEEDS,
      .change = edit_image, .prefill = prefill_image, .catalog = &image_type },
    { "image recommend", "Set the accelerators that are tagged as compatible", image_recommend_form,
      NEEDS, .change = set_recommendation, .prefill = prefill_recommendation,
      .catalog = &image_type },
    { "image repair", "Fix annotations that are not valid JSON", image_form, NEEDS,
      .change = repair_image, .catalog = &image_type },
    { "image enable", "Offer images to data scientists", images_form, NEEDS,
      .change = switch_images, .catalog = &image_type, .switching = SWITCH_ON },
    { "image disable", "Stop offering images", images_form, NEEDS, .change = switch_images,
      .catalog = &image_type, .switching = SWITCH_OFF },
    { "image toggle", "Switch between enabled and disabled", images_form, NEEDS,
      .change = switch_images, .catalog = &image_type, .switching = SWITCH_TOGGLE },
    { "image delete", "Delete custom images; each needs its name as --confirm", images_form, NEEDS,
      .change = delete_images, .catalog = &image_type },
    { 0 },
};
