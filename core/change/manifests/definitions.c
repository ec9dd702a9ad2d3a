#include "core/change/manifests/definitions.h"

#include "core/diagnose/audit/audit.h"
#include "core/source/files/files.h"

static bool mentions(const struct finding *finding, const char *text)
{
    bool found = *text && strstr(finding->summary, text);

    vec_each(line, &finding->evidence)
        found |= *text && strstr(*line, text);
    return found;
}

/* A finding has no field, but it quotes the path or the value of the one that it is about. */
static const struct patched_field *patch_for(const struct finding *finding,
                                             const struct definition *definition)
{
    vec_each(field, &definition->patched) {
        const char *path = (*field)->path, *key = strrchr(path, '.');

        if (streq(path, "metadata.name"))
            continue;
        if (!*path || mentions(finding, key ? key : path) ||
            mentions(finding, doc_text(definition->object->doc, path)))
            return *field;
    }
    return NULL;
}

static bool quotes_placeholder(struct arena *arena, const struct finding *finding, json_t *value)
{
    string_list keys = doc_keys(arena, value);
    const char *text = json_string_value(value);
    bool found = text && is_placeholder(text) && mentions(finding, text);

    doc_each(item, value)
        found = found || quotes_placeholder(arena, finding, item);
    vec_each(key, &keys)
        found = found || (is_placeholder(*key) && mentions(finding, *key)) ||
                quotes_placeholder(arena, finding, json_object_get(value, *key));
    return found;
}

static void add_located(struct findings *findings, const struct finding *finding,
                        const struct definition *definition)
{
    struct finding copy = finding_copy(findings->arena, finding);
    const struct patched_field *patch = patch_for(finding, definition);
    bool unfilled = quotes_placeholder(findings->arena, finding, definition->object->doc);

    if ((patch || unfilled) && copy.severity == SEVERITY_ERROR)
        copy.severity = SEVERITY_WARNING;
    vec_push(findings->arena, &findings->list, copy);
    finding_evidence(findings, "In %s", definition->place);
    if (patch)
        finding_evidence(findings, "%s may change that; -k shows the result", patch->kustomization);
    else if (unfilled)
        finding_evidence(findings, "That is a placeholder; check the file once it is filled in");
}

/* Audits the `round`th hidden definition of each object at once. False if none has that many. */
static bool audit_hidden(const struct source *source, const struct cluster *cluster, size_t round,
                         struct findings *findings)
{
    struct arena scratch = { 0 };
    struct cluster *variant = cluster_fork(&scratch, cluster);
    struct findings found = { .arena = &scratch };
    kind_set kinds = 0;

    for (enum kind_id id = 0; id < KIND_COUNT; id++) {
        if (kind_is_bulky(kind_get(id)))
            continue;
        cluster_each(object, cluster, id) {
            definition_list known = files_definitions(source, object->id);

            if (round + 1 >= known.count)
                continue;
            cluster_put(variant, object_retain(known.items[round].object));
            kinds |= KIND_BIT(id);
        }
    }
    audit_cluster(variant, kinds, &found);
    vec_each(finding, &found.list) {
        definition_list known = files_definitions(source, finding->target);

        /* Lesser findings would repeat those of the last definition. */
        if (round + 1 < known.count && finding->severity == SEVERITY_ERROR) {
            finding->fix = NULL;
            add_located(findings, finding, &known.items[round]);
        }
    }
    arena_release(&scratch);
    return kinds != 0;
}

void audit_definitions(const struct source *source, const struct cluster *cluster,
                       struct findings *findings)
{
    struct findings given = *findings;

    if (source->type != SOURCE_FILES)
        return;
    *findings = (struct findings){ .arena = given.arena };
    vec_each(finding, &given.list) {
        definition_list known = files_definitions(source, finding->target);

        if (known.count > 0)
            add_located(findings, finding, &known.items[known.count - 1]);
        else
            vec_push(findings->arena, &findings->list, *finding);
    }
    for (size_t round = 0; audit_hidden(source, cluster, round, findings);)
        round++;
}
