/* The Kubernetes API's paths, its discovery, and its requests. */
#pragma once

#include "core/source/live/http.h"

/* The collection's path; within `namespace` unless that is "". */
const char *api_collection_path(struct arena *arena, const struct kind *kind,
                                const char *api_version, const char *namespace);
/* What to append to the query of a list or a watch; usually "". */
const char *api_list_filter(struct arena *arena, const struct kind *kind);
/* NULL for a name that could address anything but that object: an empty one means all of them. */
const char *api_object_path(struct arena *arena, struct target target, const char *api_version,
                            struct error *err);

/* OpenShift lists here, for any user, the namespaces that they may see. */
#define API_PROJECTS "/apis/project.openshift.io/v1/projects"

extern const struct http_request api_discovery_request;
/* What matters of the reply to that: a new reference, or NULL if the text is no JSON object. */
json_t *api_discovery_parse(const struct source *source, const char *text, struct error *err);
/* The best of the kind's versions, from the index `first` on, that discovery lists; NULL if it is
 * not installed. */
const char *api_served_version(const json_t *discovery, const struct kind *kind, size_t first);
/* A kind that gpuadm does not know, as discovery describes it, in `arena`; NULL if it is not
 * served. */
const struct kind *api_kind_by_word(struct arena *arena, const json_t *discovery, const char *word);
const struct kind *api_kind_of_owner(struct arena *arena, const json_t *discovery,
                                     const struct owner *reference);

/* A request that is sent again if the server asks for that. Releasing its arena cancels it. */
struct api_request;

/* The strings of `request` must last as long as `arena`. */
struct api_request *api_start(struct source *source, struct http *http, struct arena *arena,
                              const struct http_request *request) __attribute__((returns_nonnull));
/* Moves it on, and never waits. True once its last reply has come, or it has failed. */
bool api_advance(struct api_request *request);
/* Waits until then. Fails, and cancels it, if the source's progress hook ends the wait. */
bool api_await(struct api_request *request, struct error *err);
void api_cancel(struct api_request *request);
/* The HTTP status of its last reply, until api_reply; 0 if none came. */
long api_status(const struct api_request *request);
/*
 * Ends it, and returns the reply, which must be a JSON object; `arena` owns that. NULL on failure.
 * The server's warnings are added to those of the source.
 */
json_t *api_reply(struct api_request *request, struct arena *arena, struct error *err);

/* All of that in one call, for a reply that may be any text. */
const char *api_call_text(struct source *source, struct http *http, struct arena *arena,
                          const struct http_request *request, struct error *err);
/* The same for a reply that must be a JSON object. */
json_t *api_call(struct source *source, struct http *http, struct arena *arena,
                 const struct http_request *request, struct error *err);
