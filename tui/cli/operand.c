#include "tui/cli/operand.h"

#include "core/model/dashboard/profile.h"
#include "core/model/lookup.h"
#include "core/model/names.h"
#include "core/model/workloads/workload_kind.h"

kind_set kinds_called(const char *word)
{
    static const struct {
        const char *word;
        kind_set kinds;
    } short_forms[] = {
        { "profile", KINDS_PROFILE },
        { "hardwareprofile", KINDS_PROFILE & ~KIND_BIT(KIND_ACCELERATOR_PROFILE) },
        { "project", KIND_BIT(KIND_NAMESPACE) },
        { "kwl", KIND_BIT(KIND_WORKLOAD) },
        { "kueueworkload", KIND_BIT(KIND_WORKLOAD) },
        { "flavor", KIND_BIT(KIND_RESOURCE_FLAVOR) },
        { "flavors", KIND_BIT(KIND_RESOURCE_FLAVOR) },
        { "nb", KIND_BIT(KIND_NOTEBOOK) },
        { "workbench", KIND_BIT(KIND_NOTEBOOK) },
        { "workbenches", KIND_BIT(KIND_NOTEBOOK) },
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
        if (id != KIND_OTHER && (kinds & KIND_BIT(id)))
            strings_add_once(arena, &words,
                             KINDS_PROFILE & KIND_BIT(id) ? "profile"
                                                          : lowered(arena, kind_get(id)->name));
    return words;
}

static bool holds_kind(const struct cluster *cluster, const char *word)
{
    cluster_each(object, cluster, KIND_OTHER)
        if (kind_is_called(object->id.kind, word))
            return true;
    return false;
}

/* Files have no discovery, but they may hold the CRD that gives a short name. */
static const char *spelled_out(const struct call *call, const char *word)
{
    struct error ignored;

    if (!call->cluster->recorded || holds_kind(call->cluster, word) ||
        !call_load(call, KIND_BIT(KIND_CRD), &ignored))
        return word;
    cluster_each(crd, call->cluster, KIND_CRD) {
        string_list names = doc_strings(call->arena, crd->doc, "spec.names.shortNames");

        if (strings_contain(&names, word) || streq(doc_text(crd->doc, "spec.names.plural"), word))
            return arena_printf(call->arena, "%s.%s", doc_text(crd->doc, "spec.names.kind"),
                                doc_text(crd->doc, "spec.group"));
    }
    return word;
}

/* Fails with ERROR_NONE if there is no such kind. */
static const struct object *find_other(const struct call *call, struct lookup lookup,
                                       const char *path, struct error *err)
{
    struct owner_scope scope = { strchr(path, '/')
                                     ? arena_strndup(call->arena, path, strcspn(path, "/"))
                                     : call->namespace,
                                 lookup.kind_word };

    if (!call_load_owners(call, &scope, err))
        return NULL;
    lookup.kinds = KIND_BIT(KIND_OTHER);
    lookup.kind_word = spelled_out(call, lookup.kind_word);
    if (scope.kind_is_served || holds_kind(call->cluster, lookup.kind_word))
        return lookup_object(call->cluster, &lookup, path, err);
    err->code = ERROR_NONE;
    return NULL;
}

/* What may not be read can still be known from the objects that it owns. */
static const struct object *find_unread(const struct call *call, struct lookup lookup,
                                        const char *path)
{
    const struct kind *kind = kind_get(kind_first(lookup.kinds));
    struct error ignored;

    if (!kind->extra_role || cluster_knows(call->cluster, lookup.kinds))
        return NULL;
    lookup.kind_word = arena_printf(call->arena, "%s.%s", kind->name, kind->group);
    return find_other(call, lookup, path, &ignored);
}

const struct object *find_typed(const struct call *call, const char *operand, kind_set kinds,
                                struct error *err)
{
    const char *slash = strchr(operand, '/');
    const char *word =
        lowered(call->arena, arena_strndup(call->arena, operand, strcspn(operand, "/")));
    struct lookup lookup = { kinds & kinds_called(word), word, call->namespace, .kind_word = word };
    string_list words = kind_words(call->arena, kinds);
    bool any_owner = (kinds & KIND_BIT(KIND_OTHER)) != 0;
    const struct object *found;

    if (slash && lookup.kinds) {
        if (!call_load(call, lookup.kinds, err))
            return NULL;
        found = lookup_object(call->cluster, &lookup, slash + 1, err);
        return found || !any_owner ? found : find_unread(call, lookup, slash + 1);
    }
    if (slash && any_owner && !kinds_called(word)) {
        found = find_other(call, lookup, slash + 1, err);
        if (found || err->code != ERROR_NONE)
            return found;
    }
    error_set(err, ERROR_USAGE, "", "\"%s\" is not KIND/NAME with one of the kinds %s%s", operand,
              strings_join(call->arena, &words, ", "),
              any_owner ? ", or another kind that owns pods" : "");
    return NULL;
}

const struct object *find_workload(const struct call *call, const char *operand, kind_set kinds,
                                   struct error *err)
{
    const struct object *object = find_typed(call, operand, kinds, err);

    if (!object || object_is(object, KIND_OTHER) || !kind_among(object->id.kind, KINDS_WORKLOAD))
        return object;
    return call_load_owners(call, &(struct owner_scope){ object->id.namespace }, err) ? object
                                                                                      : NULL;
}

const char *typed_operand(struct arena *arena, struct target target)
{
    const char *word = lowered(arena, target.kind->name);
    const struct kind *known = kind_by_word(word);

    if (target.kind->other && kinds_called(word) &&
        !(known && streq(known->group, target.kind->group)))
        word = arena_printf(arena, "%s.%s", word, target.kind->group);
    return arena_printf(arena, "%s/%s", word, target_path(arena, target));
}

const struct object *find_named(const struct call *call, enum kind_id id, const char *operand,
                                struct error *err)
{
    struct lookup lookup = { KIND_BIT(id), lowered(call->arena, kind_get(id)->name),
                             kind_get(id)->cluster_wide ? NULL : call->namespace };

    return lookup_object(call->cluster, &lookup, operand, err);
}

static bool starts_with_kind(struct arena *arena, const struct value *value)
{
    const char *slash = strchr(value->text, '/');

    if (!slash)
        return false;
    return (value->field->flags & FIELD_TYPED) || strchr(slash + 1, '/') ||
           typed_kinds(arena, value->text);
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
            (starts_with_kind(call->arena, value) ? strcspn(value->text, "/") + 1 : 0);

        if ((value->field->flags & FIELD_OPERAND) && strchr(path, '/'))
            chosen = arena_strndup(call->arena, path, strcspn(path, "/"));
    }
    return chosen && !name_complaint(call->arena, NAME_DNS_LABEL, chosen) ? chosen : NULL;
}
