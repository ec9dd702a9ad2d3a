#include "core/model/taint.h"

#include "core/base/doc.h"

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

const char *taint_text(struct arena *arena, const struct taint *taint)
{
    return arena_printf(arena, "%s%s%s:%s", taint->key, *taint->value ? "=" : "", taint->value,
                        effect_name(taint->effect));
}

bool taint_repels(const struct taint *taint)
{
    return taint->effect == EFFECT_NO_SCHEDULE || taint->effect == EFFECT_NO_EXECUTE;
}

bool taint_is_transient(const struct taint *taint)
{
    return starts_with(taint->key, "node.kubernetes.io/") ||
           starts_with(taint->key, "node.cloudprovider.kubernetes.io/") ||
           ends_with(taint->key, "ClusterAutoscaler");
}
