/* Reading whole objects from a server, a page at a time, without keeping them. */
#include "core/source/live/live.h"

#include "core/base/map.h"
#include "core/source/live/api.h"

static bool note_token(void *token, const json_t *list, struct error *err)
{
    (void)err;
    xreplace(token, text_or(doc_text(list, "metadata.continue"), NULL));
    return true;
}

static bool visit_collection(struct source *source, struct manifest_reader reader,
                             const struct kind *kind, const char *path, struct error *err)
{
    char *token = NULL;
    bool ok;

    reader.take_list = note_token;
    reader.list_context = &token;
    do {
        struct arena scratch = { 0 };
        struct http_request request = { .path = arena_printf(
                                            &scratch, "%s?limit=500&continue=%s%s", path,
                                            url_escape(&scratch, text_or(token, "")),
                                            api_list_filter(&scratch, kind)) };
        const char *text = api_call_text(source, live_http(source), &scratch, &request, err);
        struct buf page = { 0 };

        xreplace(&token, NULL);
        buf_puts(&page, text_or(text, ""));
        ok = text && manifest_read_text(&reader, &page, path, err);
        buf_release(&page);
        arena_release(&scratch);
    } while (ok && token);
    xreplace(&token, NULL);
    return ok;
}

/* These came from the list of Projects, and are whole. */
static bool visit_projects(struct arena *arena, const struct cluster *cluster,
                           const struct manifest_reader *reader, struct error *err)
{
    cluster_each(project, cluster, KIND_NAMESPACE)
        if ((reader->kinds & KIND_BIT(KIND_NAMESPACE)) &&
            !reader->take(reader->context, project->id.kind, doc_copy(arena, project->doc), 0, err))
            return false;
    return true;
}

/* Asks only where the load found something: everywhere at once, or in each readable namespace. */
bool live_visit(struct source *source, const struct manifest_reader *reader, struct error *err)
{
    struct arena scratch = { 0 };
    bool ok = true;

    for (enum kind_id id = 0; ok && id < KIND_COUNT; id++) {
        bool partial = source->cluster.stores[id].coverage == COVERAGE_PARTIAL;
        struct string_set scopes = { 0 };

        if (id == KIND_NAMESPACE && partial) {
            ok = visit_projects(&scratch, &source->cluster, reader, err);
            continue;
        }
        cluster_each(object, &source->cluster, id)
            if (reader->kinds & KIND_BIT(id))
                set_add(&scratch, &scopes,
                        partial || id == KIND_GPU_CONFIG ? object->id.namespace : "");
        vec_each(scope, &scopes.keys)
            ok = ok &&
                 visit_collection(source, *reader, kind_get(id),
                                  api_collection_path(
                                      &scratch, kind_get(id),
                                      cluster_api_version(&scratch, &source->cluster, id), *scope),
                                  err);
    }
    arena_release(&scratch);
    return ok;
}
