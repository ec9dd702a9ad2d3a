#include "tui/cli/operand.h"

#include "core/model/dashboard/profile.h"
#include "core/model/lookup.h"
#include "core/model/names.h"

static kind_set kinds_called(const char *word)
{
    static const struct {
        const char *word;
        kind_set kinds;
    } short_forms[] = {
        { "profile", KINDS_PROFILE },
        { "hardwareprofile", KINDS_PROFILE & ~KIND_BIT(KIND_ACCELERATOR_PROFILE) },
        { "po", KIND_BIT(KIND_POD) },
        { "deploy", KIND_BIT(KIND_DEPLOYMENT) },
        { "sts", KIND_BIT(KIND_STATEFUL_SET) },
        { "rs", KIND_BIT(KIND_REPLICA_SET) },
        { "ns", KIND_BIT(KIND_NAMESPACE) },
        { "project", KIND_BIT(KIND_NAMESPACE) },
        { "wl", KIND_BIT(KIND_WORKLOAD) },
        { "workbench", KIND_BIT(KIND_NOTEBOOK) },
        { "isvc", KIND_BIT(KIND_INFERENCE_SERVICE) },
    };

    for (size_t i = 0; i < COUNT_OF(short_forms); i++)
        if (strcasecmp(word, short_forms[i].word) == 0)
            return short_forms[i].kinds;
    return kind_by_word(word) ? KIND_BIT(kind_id_of(kind_by_word(word))) : 0;
}

kind_set typed_kinds(struct arena *arena, const char *operand)
{
    return strchr(operand, '/') ? kinds_called(arena_strndup(arena, operand, strcspn(operand, "/")))
                                : 0;
}

string_list kind_words(struct arena *arena, kind_set kinds)
{
    string_list words = { 0 };

    for (enum kind_id id = 0; id < KIND_COUNT; id++)
        if (kinds & KIND_BIT(id))
            strings_add_once(arena, &words,
                             KINDS_PROFILE & KIND_BIT(id) ? "profile"
                                                          : lowered(arena, kind_get(id)->name));
    return words;
}

const struct object *find_typed(const struct call *call, const char *operand, kind_set kinds,
                                struct error *err)
{
    const char *slash = strchr(operand, '/');
    const char *word =
        lowered(call->arena, arena_strndup(call->arena, operand, strcspn(operand, "/")));
    struct lookup lookup = { kinds & kinds_called(word), word, call->namespace };
    string_list words = kind_words(call->arena, kinds);

    if (slash && lookup.kinds)
        return call_load(call, lookup.kinds, err)
                   ? lookup_object(call->cluster, &lookup, slash + 1, err)
                   : NULL;
    error_set(err, ERROR_USAGE, "", "\"%s\" is not KIND/NAME with one of the kinds %s", operand,
              strings_join(call->arena, &words, ", "));
    return NULL;
}

const char *typed_operand(struct arena *arena, struct target target)
{
    return arena_printf(arena, "%s/%s", lowered(arena, target.kind->name),
                        target_path(arena, target));
}

const struct object *find_named(const struct call *call, enum kind_id id, const char *operand,
                                struct error *err)
{
    struct lookup lookup = { KIND_BIT(id), lowered(call->arena, kind_get(id)->name),
                             kind_get(id)->cluster_wide ? NULL : call->namespace };

    return lookup_object(call->cluster, &lookup, operand, err);
}

const char *only_namespace(const struct call *call)
{
    const char *chosen = values_switch(&call->options, "all-namespaces", false)
                             ? NULL
                             : values_text(&call->options, "namespace");

    if (!call->command || !(call->command->flags & COMMAND_ONE_PROJECT))
        return NULL;
    vec_each(value, &call->values) {
        const char *path =
            value->text +
            (typed_kinds(call->arena, value->text) ? strcspn(value->text, "/") + 1 : 0);

        if ((value->field->flags & FIELD_OPERAND) && strchr(path, '/'))
            chosen = arena_strndup(call->arena, path, strcspn(path, "/"));
    }
    return chosen && !name_complaint(call->arena, NAME_DNS_LABEL, chosen) ? chosen : NULL;
}
