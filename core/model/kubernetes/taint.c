#include "core/model/kubernetes/taint.h"

#include "core/encoding/doc.h"
#include "core/model/names.h"

static const char *const effect_names[] = {
    [EFFECT_ANY] = "",
    [EFFECT_NO_SCHEDULE] = "NoSchedule",
    [EFFECT_PREFER_NO_SCHEDULE] = "PreferNoSchedule",
    [EFFECT_NO_EXECUTE] = "NoExecute",
    [EFFECT_INVALID] = "?",
};

enum effect effect_parse(const char *word)
{
    enum effect effect = EFFECT_ANY;

    while (effect < EFFECT_INVALID && !streq(word, effect_names[effect]))
        effect++;
    return effect;
}

const char *effect_name(enum effect effect)
{
    return effect_names[effect];
}

taint_list taints_decode(struct arena *arena, const json_t *array)
{
    taint_list taints = { 0 };

    doc_each(item, doc_for_walking(array))
        *vec_add(arena, &taints) = (struct taint){
            .key = doc_keep(arena, item, "key"),
            .value = doc_keep(arena, item, "value"),
            .effect = effect_parse(doc_text(item, "effect")),
        };
    return taints;
}

json_t *taint_encode(const struct taint *taint)
{
    return json_pack("{so so* ss}", "key", doc_string(taint->key), "value",
                     *taint->value ? doc_string(taint->value) : NULL, "effect",
                     effect_name(taint->effect));
}

bool taint_parse(struct arena *arena, const char *text, struct taint *taint, struct error *err)
{
    const char *colon = strchr(text, ':'), *pair = arena_strndup(arena, text, strcspn(text, ":"));
    const char *equals = strchr(pair, '='), *complaint;

    *taint = (struct taint){ arena_strndup(arena, pair, strcspn(pair, "=")),
                             equals ? equals + 1 : "", effect_parse(colon ? colon + 1 : "") };
    if (taint->effect == EFFECT_INVALID)
        return fail(err, ERROR_INVALID,
                    "\"%s\" is not an effect; use NoSchedule, PreferNoSchedule or NoExecute",
                    colon + 1);
    complaint = text_or(name_complaint(arena, NAME_LABEL_KEY, taint->key),
                        name_complaint(arena, NAME_LABEL_VALUE, taint->value));
    return !complaint || fail(err, ERROR_INVALID, "%s", complaint);
}

const struct taint *taints_find(const taint_list *taints, const struct taint *wanted)
{
    vec_each(taint, taints)
        if (taint->effect == wanted->effect && streq(taint->key, wanted->key))
            return taint;
    return NULL;
}

const char *taint_text(struct arena *arena, const struct taint *taint)
{
    return arena_printf(arena, "%s%s%s:%s", taint->key, *taint->value ? "=" : "", taint->value,
                        effect_name(taint->effect));
}

bool taint_repels(const struct taint *taint)
{
    return taint->effect == EFFECT_NO_SCHEDULE || taint->effect == EFFECT_NO_EXECUTE;
}

static enum taint_purpose known_purpose(const char *key)
{
    static const struct {
        const char *start; /* of the key */
        enum taint_purpose purpose;
    } known[] = {
        { "node.kubernetes.io/", TAINT_CONDITION },
        { "node.cloudprovider.kubernetes.io/uninitialized", TAINT_STARTUP },
        { "node.cloudprovider.kubernetes.io/", TAINT_CONDITION },
        { "node.cluster.x-k8s.io/uninitialized", TAINT_STARTUP },
        { "readiness.k8s.io/", TAINT_STARTUP },
        { "startup-taint.cluster-autoscaler.kubernetes.io/", TAINT_STARTUP },
        { "ignore-taint.cluster-autoscaler.kubernetes.io/", TAINT_STARTUP },
        { "status-taint.cluster-autoscaler.kubernetes.io/", TAINT_MAINTENANCE },
        { "ToBeDeletedByClusterAutoscaler", TAINT_REMOVAL },
        { "DeletionCandidateOfClusterAutoscaler", TAINT_REMOVAL },
        { "karpenter.sh/unregistered", TAINT_STARTUP },
        { "karpenter.sh/disrupt", TAINT_REMOVAL },
        { "aws-node-termination-handler/", TAINT_REMOVAL },
        { "cloud.google.com/impending-node-termination", TAINT_REMOVAL },
        { "medik8s.io/drain", TAINT_MAINTENANCE },
        { "medik8s.io/", TAINT_REPAIR },
        { "amd-gpu-unhealthy", TAINT_REPAIR },
        { "amd-gpu-driver-upgrade", TAINT_MAINTENANCE },
        { "amd-dcm", TAINT_MAINTENANCE },
    };

    for (size_t i = 0; i < COUNT_OF(known); i++)
        if (*key == *known[i].start && starts_with(key, known[i].start))
            return known[i].purpose;
    return ends_with(key, "-not-ready") ? TAINT_STARTUP : TAINT_LASTING;
}

bool taint_is_transient(const struct taint *taint)
{
    return known_purpose(taint->key) != TAINT_LASTING;
}

enum taint_purpose taint_purpose(const struct taint *taint)
{
    static const struct {
        enum taint_purpose purpose;
        const char *words[16];
    } hints[] = {
        { TAINT_REPAIR,
          { "unhealthy", "health-check", "repair", "remediat", "quarantin", "faulty", "gpu-fault",
            "broken", "xid", "error", "failed", "failure", "degraded", "problem" } },
        { TAINT_MAINTENANCE, { "maintenance", "drain", "upgrading", "reboot" } },
        { TAINT_STARTUP,
          { "startup", "uninitialized", "initializing", "not-ready", "notready", "unready" } },
    };
    enum taint_purpose known = known_purpose(taint->key);

    for (size_t i = 0; known == TAINT_LASTING && i < COUNT_OF(hints); i++)
        if (mentions_any(taint->key, hints[i].words) || mentions_any(taint->value, hints[i].words))
            return hints[i].purpose;
    return known;
}

size_t node_remove_taints(json_t *doc, const struct taint *pattern)
{
    json_t *taints = doc_at(doc, "spec.taints");
    size_t before = json_array_size(taints), left;

    for (size_t i = before; i-- > 0;) {
        const json_t *taint = json_array_get(taints, i);

        if (streq(doc_text(taint, "key"), pattern->key) &&
            (!*pattern->value || streq(doc_text(taint, "value"), pattern->value)) &&
            (!pattern->effect || pattern->effect == effect_parse(doc_text(taint, "effect"))))
            json_array_remove(taints, i);
    }
    left = json_array_size(taints);
    if (left == 0 && before > 0)
        doc_set(doc, "spec.taints", NULL);
    return before - left;
}

string_list taint_texts(struct arena *arena, const taint_list *taints)
{
    string_list texts = { 0 };

    vec_each(taint, taints)
        vec_push(arena, &texts, taint_text(arena, taint));
    return texts;
}
