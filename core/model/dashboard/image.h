/* Notebook images: the ImageStreams that the dashboard offers for workbenches. */
#pragma once

#include "core/model/dashboard/catalog.h"

#define KINDS_IMAGE KIND_BIT(KIND_IMAGE_STREAM)

#define IMAGE_NAME ANNOTATION("opendatahub.io/notebook-image-name")
#define IMAGE_DESCRIPTION ANNOTATION("opendatahub.io/notebook-image-desc")
#define IMAGE_CREATOR ANNOTATION("opendatahub.io/notebook-image-creator")
/* Within a tag: JSON arrays of {name, version}. */
#define TAG_SOFTWARE "annotations[opendatahub.io/notebook-software]"
#define TAG_PACKAGES "annotations[opendatahub.io/notebook-python-dependencies]"

extern const struct catalog_type image_type;

/* What an import of `reference` writes, without a name; owned by `arena`. NULL if it is none. */
json_t *image_new(struct arena *arena, const char *reference, const char *creator,
                  struct error *err);
void image_set_enabled(json_t *doc, bool enabled);
/* A pre-installed image is disabled by a mark, which dashboards before 3.5 do not read. */
bool image_is_hidden(const json_t *doc);
bool image_hiding_is_ignored(const struct cluster *cluster);
/* Repairs the broken JSON annotations whose meaning can be told. */
void image_repair(struct arena *arena, json_t *doc);
/* The paths of those that are broken. */
string_list image_broken_annotations(struct arena *arena, const json_t *doc);

const char *image_description(const json_t *doc);
/* Why a custom image could not be imported, or "". */
const char *image_import_error(const json_t *doc);
/* "offered", "outdated" or "not imported". */
const char *image_tag_state(const json_t *doc, const json_t *tag);
/* TAG_SOFTWARE or TAG_PACKAGES, each as NAME=VERSION. */
string_list image_tag_contents(struct arena *arena, const json_t *tag, const char *path);
void image_tag_set_contents(struct arena *arena, json_t *tag, const char *path,
                            const string_list *contents);

/* The hooks of struct kind. */
void image_check(const json_t *doc, struct problems *problems);
const char *image_display_name(const json_t *doc);
