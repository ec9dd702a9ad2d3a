/* The table of `node` commands, and those of them that change a node. */
#include "tui/commands/node/node.h"

#include "core/change/impact/impact.h"
#include "core/diagnose/diagnoser.h"
#include "core/sim/devices/inventory.h"
#include "forms/node_forms.h"
#include "tui/cli/operand.h"
#include "tui/commands/describe.h"

static json_t *edit_node(const struct call *call, struct plan *plan, const char *name,
                         struct error *err)
{
    const struct object *node = find_named(call, KIND_NODE, name, err);

    return node ? plan_edit(plan, node->id, err) : NULL;
}

/* An empty value and EFFECT_ANY match all. Returns how many were removed. */
static size_t remove_taints(json_t *doc, const struct taint *pattern)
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

static bool set_cordons(const struct call *call, struct plan *plan, bool cordoned,
                        struct error *err)
{
    string_list names = values_all(call->arena, &call->values, "node");

    vec_each(name, &names) {
        json_t *doc = edit_node(call, plan, *name, err);

        if (!doc)
            return false;
        if (doc_flag(doc, "spec.unschedulable", false) == cordoned)
            continue;
        doc_set(doc, "spec.unschedulable", cordoned ? json_true() : NULL);
        /* The node controller would take its taint off a moment later; the impact needs it gone
         * now. */
        if (!cordoned)
            remove_taints(doc, &(struct taint){ TAINT_UNSCHEDULABLE, "", EFFECT_NO_SCHEDULE });
        if (!plan_put(plan, doc, err))
            return false;
    }
    return true;
}

static bool cordon(const struct call *call, struct plan *plan, struct error *err)
{
    return set_cordons(call, plan, true, err);
}

static bool uncordon(const struct call *call, struct plan *plan, struct error *err)
{
    return set_cordons(call, plan, false, err);
}

static bool read_taint(const struct call *call, struct taint *taint, struct error *err)
{
    struct error why;

    return taint_parse(call->arena, values_text(&call->values, "taint"), taint, &why) ||
           fail_field(err, "taint", "%s", why.message);
}

static bool add_taint(const struct call *call, struct plan *plan, struct error *err)
{
    struct taint taint;
    taint_list present;
    const struct taint *old;
    json_t *doc;

    if (!read_taint(call, &taint, err))
        return false;
    if (taint.effect == EFFECT_ANY)
        return fail_field(
            err, "taint",
            "a taint needs an effect: add :NoSchedule, :PreferNoSchedule or :NoExecute");
    if (!(doc = edit_node(call, plan, values_text(&call->values, "node"), err)))
        return false;
    present = taints_decode(call->arena, doc_at(doc, "spec.taints"));
    old = taints_find(&present, &taint);
    if (old && streq(old->value, taint.value))
        return true;
    if (present.count == 0)
        doc_set(doc, "spec.taints", json_array());
    if (old)
        json_array_set_new(doc_at(doc, "spec.taints"), (size_t)(old - present.items),
                           taint_encode(&taint));
    else
        json_array_append_new(doc_at(doc, "spec.taints"), taint_encode(&taint));
    return plan_put(plan, doc, err);
}

static bool remove_taint(const struct call *call, struct plan *plan, struct error *err)
{
    const char *name = values_text(&call->values, "node");
    string_list texts;
    struct taint pattern;
    taint_list present;
    json_t *doc;

    if (!read_taint(call, &pattern, err) || !(doc = edit_node(call, plan, name, err)))
        return false;
    present = taints_decode(call->arena, doc_at(doc, "spec.taints"));
    if (remove_taints(doc, &pattern) > 0)
        return plan_put(plan, doc, err);
    texts = taint_texts(call->arena, &present);
    return fail(err, ERROR_NOT_FOUND, "node %s has no taint %s; it has %s", name,
                values_text(&call->values, "taint"),
                text_or(strings_phrase(call->arena, &texts, 10), "none"));
}

static string_list suggest_own_taints(const struct call *call)
{
    struct error ignored;
    const struct object *node =
        find_named(call, KIND_NODE, values_text(&call->values, "node"), &ignored);
    string_list keys = { 0 };

    if (node)
        vec_each(taint, &as_node(node)->taints)
            strings_add_once(call->arena, &keys, taint->key);
    return keys;
}

const struct command node_commands[] = {
    { "node list", "List nodes, with their accelerators in use and free", NULL, KINDS_INVENTORY,
      list_nodes, .names_need = KIND_BIT(KIND_NODE) },
    { "node show", "Show a node, its faults and the pods that hold its accelerators", node_form,
      KINDS_INVENTORY | KINDS_NODE_DIAGNOSIS, show_node },
    { "node cordon", "Stop scheduling onto nodes", nodes_form, KINDS_IMPACT, .change = cordon },
    { "node uncordon", "Schedule onto nodes again", nodes_form, KINDS_IMPACT, .change = uncordon },
    { "node taint", "Add a taint, or change its value", taint_form, KINDS_IMPACT,
      .change = add_taint },
    { "node untaint", "Remove a taint", untaint_form, KINDS_IMPACT, .change = remove_taint,
      .suggest = suggest_own_taints },

    { 0 },
};
