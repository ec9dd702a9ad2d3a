/* The Kubernetes API's paths, its discovery, and requests that wait for their reply. */
#pragma once

#include "core/source/http.h"

/* The collection's path; within `namespace` unless that is "". */
const char *api_collection_path(struct arena *arena, const struct kind *kind,
                                const char *api_version, const char *namespace);
/* NULL for a name that could address anything but that object: an empty one means all of them. */
const char *api_object_path(struct arena *arena, struct target target, const char *api_version,
                            struct error *err);

extern const struct http_request api_discovery_request;
/* What matters of the reply to that: a new reference, or NULL if the text is no JSON object. */
json_t *api_discovery_parse(const struct source *source, const char *text, struct error *err);
/* The best version of the kind that the discovery reply lists; NULL if it is not installed. */
const char *api_served_version(const json_t *discovery, const struct kind *kind);

/*
 * Sends a request, again if the server asks for that, and returns the reply's text, owned by
 * `arena`; NULL on failure. The server's warnings are added to those of `source`.
 */
const char *api_call_text(struct source *source, struct http *http, struct arena *arena,
                          const struct http_request *request, struct error *err);
/* The same for a reply that must be a JSON object. */
json_t *api_call(struct source *source, struct http *http, struct arena *arena,
                 const struct http_request *request, struct error *err);
