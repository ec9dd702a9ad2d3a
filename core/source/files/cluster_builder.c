#include "core/source/files/cluster_builder.h"

const char *implied_namespace(const struct kind *kind)
{
    return kind->cluster_wide || kind->setting ? "" : "default";
}

bool cluster_builder_take(void *context, const struct kind *kind, json_t *doc, size_t line,
                          struct error *err)
{
    struct cluster_builder *builder = context;
    const json_t *name = doc_at(doc, "metadata.name");

    (void)line;
    if (!name && doc_at(doc, "metadata.generateName"))
        return true;
    if (!*doc_text(doc, "metadata.name"))
        return fail_field(err, "metadata.name", "this %s has %s as its metadata.name", kind->name,
                          doc_is_empty(name) ? "nothing" : doc_type_name(name));
    /* What a server has stored without a namespace is of a kind that has none. */
    if (*implied_namespace(kind) && !*doc_text(doc, "metadata.namespace") &&
        !(kind == kind_get(KIND_OTHER) && doc_at(doc, "metadata.uid")))
        doc_set(doc, "metadata.namespace", json_string(implied_namespace(kind)));
    object_set_add(&builder->sets[kind_id_of(kind)], object_new(kind, doc, false));
    return true;
}

void cluster_builder_finish(struct cluster_builder *builder, struct cluster *cluster,
                            kind_set kinds)
{
    for (enum kind_id id = 0; id < KIND_COUNT; id++) {
        if (kinds & KIND_BIT(id)) {
            cluster_fill(cluster, id, &builder->sets[id]);
            cluster_cover(cluster, id, COVERAGE_COMPLETE, NULL);
        }
        object_set_release(&builder->sets[id]);
    }
    cluster->recorded = true;
}
