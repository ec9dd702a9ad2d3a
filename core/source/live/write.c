/* Creating, patching and deleting one object on a server. */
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
    static const char *const methods[] = {
        [WRITE_CREATE] = "POST", [WRITE_PATCH] = "PATCH", [WRITE_DELETE] = "DELETE"
    };
    const char *path = api_object_path(arena, write->target, write->api_version, err);
    json_t *body =
        write->verb == WRITE_DELETE ? delete_options(arena, write) : doc_copy(arena, write->body);

    if (!path)
        return false;
    *request = (struct http_request){ .method = methods[write->verb], .once = !write->dry_run };
    if (write->verb == WRITE_CREATE)
        path = api_collection_path(arena, write->target.kind, write->api_version,
                                   write->target.namespace);
    if (write->verb == WRITE_PATCH) {
        request->content_type = "application/merge-patch+json";
        if (*write->resource_version)
            doc_set(body, "metadata.resourceVersion", doc_string(write->resource_version));
    }
    request->body = doc_dump(arena, body);
    request->path =
        write->verb == WRITE_DELETE
            ? path
            : arena_printf(arena, "%s?fieldManager=gpuadm&fieldValidation=%s%s", path,
                           write->lenient ? "Warn" : "Strict", write->dry_run ? "&dryRun=All" : "");
    return true;
}
