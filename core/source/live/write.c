/* Creating, patching, deleting and evicting one object on a server. */
#include "core/source/live/live.h"

#include "core/source/live/api.h"

/* A DELETE with a body ignores ?dryRun and really deletes, so that option goes into the body. */
static json_t *delete_options(struct arena *arena, const struct write *write)
{
    json_t *options =
        arena_json(arena, json_pack("{ss ss}", "apiVersion", "v1", "kind", "DeleteOptions"));

    if (write->dry_run)
        doc_set(options, "dryRun", json_pack("[s]", "All"));
    if (*write->uid)
        doc_set(options, "preconditions.uid", doc_string(write->uid));
    if (*write->resource_version)
        doc_set(options, "preconditions.resourceVersion", doc_string(write->resource_version));
    return options;
}

bool live_write_request(struct arena *arena, const struct write *write,
                        struct http_request *request, struct error *err)
{
    static const char *const methods[] = { [WRITE_CREATE] = "POST",
                                           [WRITE_PATCH] = "PATCH",
                                           [WRITE_DELETE] = "DELETE",
                                           [WRITE_EVICT] = "POST" };
    const char *path = api_object_path(arena, write->target, write->api_version, err);
    bool removes = write->verb == WRITE_DELETE || write->verb == WRITE_EVICT;
    json_t *body = removes ? delete_options(arena, write) : doc_copy(arena, write->body);

    if (!path)
        return false;
    *request = (struct http_request){ .method = methods[write->verb], .once = !write->dry_run };
    if (write->verb == WRITE_CREATE)
        path = api_collection_path(arena, write->target.kind, write->api_version,
                                   write->target.namespace);
    if (write->verb == WRITE_EVICT) {
        path = arena_printf(arena, "%s/eviction%s", path, write->dry_run ? "?dryRun=All" : "");
        body = arena_json(arena, json_pack("{ss ss s{so} sO}", "apiVersion", "policy/v1", "kind",
                                           "Eviction", "metadata", "name",
                                           doc_string(write->target.name), "deleteOptions", body));
        request->expects_refusal = true;
    }
    if (write->verb == WRITE_PATCH) {
        request->content_type = "application/merge-patch+json";
        if (*write->resource_version)
            doc_set(body, "metadata.resourceVersion", doc_string(write->resource_version));
    }
    request->body = doc_dump(arena, body);
    request->path = removes ? path
                            : arena_printf(arena, "%s?fieldManager=gpuadm&fieldValidation=%s%s",
                                           path, write->lenient ? "Warn" : "Strict",
                                           write->dry_run ? "&dryRun=All" : "");
    return true;
}
