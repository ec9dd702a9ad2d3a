/* The table of `node` commands, and those of them that change a node. */
#include "tui/commands/node/node.h"

#include "core/change/impact/impact.h"
#include "core/change/nodes.h"
#include "core/diagnose/diagnoser.h"
#include "core/model/names.h"
#include "core/model/selector.h"
#include "core/sim/devices/inventory.h"
#include "forms/node_forms.h"
#include "forms/overview_forms.h"
#include "tui/cli/operand.h"
#include "tui/commands/describe.h"

bool find_nodes(const struct call *call, string_list *names, struct error *err)
{
    string_list operands = values_all(call->arena, &call->values, "node");
    const char *text = values_text(&call->values, "selector");
    struct selector selector = { .nothing = true };
    struct string_set chosen = { 0 };
    bool matched = false;

    vec_each(operand, &operands) {
        const struct object *node = find_named(call, KIND_NODE, *operand, err);

        if (!node)
            return false;
        set_add(call->arena, &chosen, arena_strdup(call->arena, node->id.name));
    }
    if (text && !selector_parse(call->arena, text, &selector, err))
        return fail_field(err, "--selector", "%s", err->message);
    if (text && !cluster_require(call->cluster, KIND_BIT(KIND_NODE), err))
        return false;
    cluster_each(node, call->cluster, KIND_NODE) {
        if (selector_matches(&selector, node)) {
            set_add(call->arena, &chosen, arena_strdup(call->arena, node->id.name));
            matched = true;
        }
    }
    *names = chosen.keys;
    return !text || matched || fail(err, ERROR_NOT_FOUND, "no node has the labels %s", text);
}

static struct target node_target(const char *name)
{
    return (struct target){ kind_get(KIND_NODE), "", name };
}

static bool cordon(const struct call *call, struct plan *plan, struct error *err)
{
    string_list names;

    if (!find_nodes(call, &names, err))
        return false;
    vec_each(name, &names)
        if (!plan_cordon(plan, node_target(*name), text_or(plan->reason, NULL), err))
            return false;
    return true;
}

static bool uncordon(const struct call *call, struct plan *plan, struct error *err)
{
    string_list names;

    if (!find_nodes(call, &names, err))
        return false;
    vec_each(name, &names)
        if (!plan_uncordon(plan, node_target(*name), err))
            return false;
    return true;
}

static bool drain(const struct call *call, struct plan *plan, struct error *err)
{
    string_list names;

    return find_nodes(call, &names, err) && plan_drain(plan, &names, err);
}

static bool read_taint(const struct call *call, struct taint *taint, struct error *err)
{
    struct error why;

    return taint_parse(call->arena, values_text(&call->values, "taint"), taint, &why) ||
           fail_field(err, "taint", "%s", why.message);
}

static void set_taint(struct arena *arena, json_t *doc, const struct taint *taint)
{
    taint_list present = taints_decode(arena, doc_at(doc, "spec.taints"));
    const struct taint *old = taints_find(&present, taint);

    if (!old)
        json_array_append_new(doc_array(doc, "spec.taints"), taint_encode(taint));
    else if (!streq(old->value, taint->value))
        json_array_set_new(doc_at(doc, "spec.taints"), (size_t)(old - present.items),
                           taint_encode(taint));
}

static bool add_taint(const struct call *call, struct plan *plan, struct error *err)
{
    string_list names;
    struct taint taint;

    if (!read_taint(call, &taint, err) || !find_nodes(call, &names, err))
        return false;
    if (taint.effect == EFFECT_ANY)
        return fail_field(
            err, "taint",
            "a taint needs an effect: add :NoSchedule, :PreferNoSchedule or :NoExecute");
    vec_each(name, &names) {
        json_t *doc = plan_edit(plan, node_target(*name), err);

        if (!doc)
            return false;
        set_taint(call->arena, doc, &taint);
        if (!plan_put(plan, doc, err))
            return false;
    }
    return true;
}

static bool remove_taint(const struct call *call, struct plan *plan, struct error *err)
{
    string_list names, others = { 0 };
    struct taint pattern;
    size_t removed = 0;

    if (!read_taint(call, &pattern, err) || !find_nodes(call, &names, err))
        return false;
    vec_each(name, &names) {
        json_t *doc = plan_edit(plan, node_target(*name), err);
        taint_list present = taints_decode(call->arena, doc_at(doc, "spec.taints"));
        string_list texts = taint_texts(call->arena, &present);

        removed += node_remove_taints(doc, &pattern);
        if (!doc || !plan_put(plan, doc, err))
            return false;
        vec_each(other, &texts)
            strings_add_once(call->arena, &others, *other);
    }
    if (removed > 0)
        return true;
    return fail(err, ERROR_NOT_FOUND,
                names.count == 1 ? "node %s has no taint %s; it has %s"
                                 : "nodes %s have no taint %s; they have %s",
                strings_phrase(call->arena, &names, 3), values_text(&call->values, "taint"),
                text_or(strings_phrase(call->arena, &others, 10), "none"));
}

/* KEY=VALUE, or KEY- with a NULL value. */
static bool parse_label(struct arena *arena, const char *text, struct label *label,
                        struct error *err)
{
    const char *equals = strchr(text, '='), *complaint;

    if (!equals && !ends_with(text, "-"))
        return fail_field(err, "--label", "\"%s\" is not KEY=VALUE, or KEY- to remove a label",
                          text);
    *label = (struct label){ arena_strndup(arena, text,
                                           equals ? (size_t)(equals - text) : strlen(text) - 1),
                             equals ? equals + 1 : NULL };
    complaint = name_complaint(arena, NAME_LABEL_KEY, label->key);
    if (!complaint && equals)
        complaint = name_complaint(arena, NAME_LABEL_VALUE, label->value);
    return !complaint || fail_field(err, "--label", "%s", complaint);
}

static bool set_labels(const struct call *call, struct plan *plan, struct error *err)
{
    string_list texts = values_all(call->arena, &call->values, "label"), names;
    VEC(struct label) labels = { 0 };

    vec_each(text, &texts)
        if (!parse_label(call->arena, *text, vec_add(call->arena, &labels), err))
            return false;
    if (!find_nodes(call, &names, err))
        return false;
    vec_each(name, &names) {
        json_t *doc = plan_edit(plan, node_target(*name), err);

        vec_each(label, &labels)
            doc_set(doc, doc_path_join(call->arena, "metadata.labels", label->key),
                    label->value ? doc_string(label->value) : NULL);
        if (!doc || !plan_put(plan, doc, err))
            return false;
    }
    return true;
}

static string_list suggest_own_taints(const struct call *call)
{
    string_list names = { 0 }, keys = { 0 };
    struct error ignored;

    find_nodes(call, &names, &ignored);
    vec_each(name, &names)
        vec_each(taint, &as_node(cluster_get(call->cluster, node_target(*name)))->taints)
            strings_add_once(call->arena, &keys, taint->key);
    return keys;
}

const struct command node_commands[] = {
    { "node list", "List nodes, with their accelerators in use and free", node_list_form,
      KINDS_INVENTORY, list_nodes, .names_need = KIND_BIT(KIND_NODE) },
    { "node show", "Show a node, its faults and the pods that hold its accelerators", node_form,
      KINDS_INVENTORY | KINDS_NODE_DIAGNOSIS, show_node, .flags = COMMAND_MEASURES },

    { "node cordon", "Stop scheduling onto nodes", cordon_form, KINDS_IMPACT, .change = cordon },
    { "node uncordon", "Schedule onto nodes again", uncordon_form, KINDS_IMPACT,
      .change = uncordon },
    { "node drain", "Cordon nodes, evict their pods, and wait until the replacements run",
      cordon_form, KINDS_IMPACT, .change = drain },
    { "node label", "Set or remove labels", label_form, KINDS_IMPACT | KINDS_SHARING,
      .change = set_labels },
    { "node taint", "Add a taint, or change its value", taint_form, KINDS_IMPACT,
      .change = add_taint },
    { "node untaint", "Remove a taint", untaint_form, KINDS_IMPACT, .change = remove_taint,
      .suggest = suggest_own_taints },
    { "node share", "Split or share nodes' GPUs by MIG, time-slicing or MPS", share_form,
      KINDS_IMPACT | KINDS_SHARING, .change = share_nodes, .suggest = suggest_layouts },

    { 0 },
};
