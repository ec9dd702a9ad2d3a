/* `queue set-quota`. */
#include "tui/commands/queue/queue.h"

#include "core/model/gpu/vendor.h"
#include "core/model/kubernetes/quota.h"
#include "core/model/kueue/queue_edit.h"
#include "tui/cli/operand.h"

static const struct label amount_fields[] = { { "quota", "nominalQuota" },
                                              { "borrowing-limit", "borrowingLimit" },
                                              { "lending-limit", "lendingLimit" } };

bool fill_quotas(const struct call *call, json_t *doc, struct error *err)
{
    for (size_t i = 0; i < COUNT_OF(amount_fields); i++) {
        string_list texts = values_all(call->arena, &call->values, amount_fields[i].key);

        vec_each(text, &texts) {
            if (**text && !queue_set_amount(call->arena, call->cluster, doc, amount_fields[i].value,
                                            *text, err)) {
                error_set(err, err->code, arena_printf(call->arena, "--%s", amount_fields[i].key),
                          "%s", err->message);
                return false;
            }
        }
    }
    return true;
}

/* A LocalQueue has no quota of its own, so there it means the ClusterQueue's. */
static const struct object *queue_with_quota(const struct call *call, struct error *err)
{
    const struct object *queue = find_queue(call, KINDS_QUEUE | KINDS_RESOURCE_QUOTA, err);

    if (queue && kind_id_of(queue->id.kind) == KIND_LOCAL_QUEUE)
        return find_named(call, KIND_CLUSTER_QUEUE, doc_text(queue->doc, "spec.clusterQueue"), err);
    return queue;
}

/* A ResourceQuota counts a device only as requests.NAME, and stores any other key without a word.
 */
static bool set_hard_limit(struct arena *arena, json_t *doc, const char *path, const char *text,
                           struct error *err)
{
    const char *equals = strchr(text, '='), *key = arena_strndup(arena, text, strcspn(text, "="));
    int64_t amount;

    if (!equals || !*key)
        return fail_field(err, "--quota", "\"%s\" is not RESOURCE=AMOUNT", text);
    if (!streq(equals + 1, "none") && !starts_with(key, "requests.") &&
        !starts_with(key, "limits.") && is_accelerator(key))
        key = arena_printf(arena, "requests.%s", key);
    if (!streq(equals + 1, "none") && (!amount_parse(key, equals + 1, &amount) || amount < 0))
        return fail_field(err, "--quota", "\"%s\" is not an amount such as 8 or 64Gi, or none",
                          equals + 1);
    if (streq(equals + 1, "none") && !json_object_get(doc_at(doc, path), key))
        key = arena_printf(arena, "requests.%s", key);
    doc_set(doc, doc_path_join(arena, path, key),
            streq(equals + 1, "none") ? NULL : doc_string(equals + 1));
    return true;
}

static bool fill_hard_limits(const struct call *call, const struct object *quota, json_t *doc,
                             struct error *err)
{
    vec_each(value, &call->values) {
        if (streq(value->field->name, "queue") || !*value->text)
            continue;
        if (!streq(value->field->name, "quota"))
            return fail_field(err, arena_printf(call->arena, "--%s", value->field->name),
                              "does not apply to a %s", quota->id.kind->name);
        if (!set_hard_limit(call->arena, doc, quota_hard_path(quota), value->text, err))
            return false;
    }
    return true;
}

bool set_quota(const struct call *call, struct plan *plan, struct error *err)
{
    const struct object *queue = queue_with_quota(call, err);
    json_t *doc = queue ? plan_edit(plan, queue->id, err) : NULL;

    if (doc && call->values.count == 1)
        return fail_field(err, "--quota", "say what to change, such as nvidia.com/gpu=8");
    return doc &&
           (kind_among(queue->id.kind, KINDS_RESOURCE_QUOTA)
                ? fill_hard_limits(call, queue, doc, err)
                : fill_quotas(call, doc, err)) &&
           plan_put(plan, doc, err);
}

static void offer_amounts(struct call *call, const json_t *flavor)
{
    doc_each(entry, doc_at(flavor, "resources")) {
        const char *resource = doc_text(entry, "name");
        int64_t amount;

        for (size_t i = 0; i < COUNT_OF(amount_fields); i++)
            if (amount_from_json(resource, doc_at(entry, amount_fields[i].value), &amount))
                call_offer(call, amount_fields[i].key,
                           arena_printf(call->arena, "%s:%s=%s", doc_text(flavor, "name"), resource,
                                        amount_format(call->arena, resource, amount)));
    }
}

bool prefill_quota(struct call *call, struct error *err)
{
    const struct object *queue = queue_with_quota(call, err);
    resource_list limits = queue ? quota_hard(call->arena, queue) : (resource_list){ 0 };

    if (queue)
        call_tell(call, "kind", queue->id.kind->name);
    vec_each(hard, &limits)
        call_offer(call, "quota",
                   arena_printf(call->arena, "%s=%s", hard->name,
                                amount_format(call->arena, hard->name, hard->amount)));
    doc_each(group, doc_at(queue ? queue->doc : NULL, "spec.resourceGroups"))
        doc_each(flavor, doc_at(group, "flavors"))
            offer_amounts(call, flavor);
    return queue != NULL;
}

string_list suggest_amounts(const struct call *call)
{
    const char *operand = text_or(values_text(&call->values, "queue"), "");
    string_list starts;

    if (!kind_among(kind_of_operand(call->arena, operand), KINDS_RESOURCE_QUOTA))
        return suggest_quotas(call->arena, call->cluster);
    starts = cluster_accelerators(call->arena, call->cluster);
    vec_each(start, &starts)
        *start = arena_printf(call->arena, "requests.%s=", *start);
    return starts;
}
