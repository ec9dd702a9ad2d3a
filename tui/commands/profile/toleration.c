/* The `toleration` commands. */
#include "core/base/map.h"
#include "core/change/impact/impact.h"
#include "forms/toleration_forms.h"
#include "tui/commands/profile/profile.h"

/* What a toleration does on this cluster. */
struct opening {
    string_list taints, nodes;
    const struct taint *near; /* one that it nearly matches, if it matches none */
};

static struct opening opening_of(struct arena *arena, const struct cluster *cluster,
                                 struct toleration toleration)
{
    toleration_list alone = { &toleration, 1 };
    struct opening opening = { 0 };

    cluster_each(object, cluster, KIND_NODE) {
        bool opens = false;

        vec_each(taint, &as_node(object)->taints) {
            if (toleration_matches(&toleration, taint)) {
                vec_push(arena, &opening.taints, taint_text(arena, taint));
                opens = true;
            } else if (!opening.near && tolerations_near(&alone, taint)) {
                opening.near = taint;
            }
        }
        if (opens)
            vec_push(arena, &opening.nodes, object->id.name);
    }
    opening.taints = strings_distinct(arena, &opening.taints);
    opening.near = opening.nodes.count ? NULL : opening.near;
    return opening;
}

static const struct column columns[] = {
    { "PROFILE", "profile", COLUMN_NAME, "The profile that has it" },
    { "#", "position", COLUMN_NUMBER, "Its place in the profile's list" },
    { "KEY", .help = "The key of the taints that it matches" },
    { "OPERATOR", "operator", COLUMN_OPTIONAL, "Equal compares the value too; Exists does not" },
    { "VALUE", "value", .help = "The value that such a taint must have" },
    { "EFFECT", .help = "The effect that such a taint must have; None means any" },
    { "SECONDS", "tolerationSeconds", COLUMN_OPTIONAL,
      "How long a pod may stay after a NoExecute taint is set" },
    { "NODES", NULL, COLUMN_NUMBER, "The nodes that have a taint which it matches" },
    { "TAINTS MATCHED", "taints", COLUMN_SENTENCE, "Those taints", "OPENS" },
    { NULL, "namespace" },
    { NULL, "key" },
    { NULL, "effect" },
    { NULL, "nodes" },
    { 0 },
};

static const char *seconds_text(struct arena *arena, const struct toleration *toleration)
{
    return toleration->expires ? arena_printf(arena, "%lld", (long long)toleration->seconds)
                               : "forever";
}

static struct opening add_row(const struct call *call, struct table *table,
                              const struct profile *profile, size_t index)
{
    const json_t *stored = json_array_get(profile_stored_tolerations(profile), index);
    const struct toleration *toleration = &profile->tolerations.items[index];
    struct opening opening = opening_of(call->arena, call->cluster, *toleration);
    struct row *row = table_row(table, profile->object->id);
    bool known = cluster_knows(call->cluster, KIND_BIT(KIND_NODE));

    vec_push(call->arena, &row->operands, arena_printf(call->arena, "%zu", index + 1));
    row->fault = opening.near != NULL;
    table_text(table, ROLE_TEXT, "%s", profile->object->id.name);
    table_number(table, (int64_t)index + 1);
    table_text(table, ROLE_TEXT, "%s", text_or(toleration->key, "(any)"));
    table_text(table, ROLE_TEXT, "%s", text_or(doc_text(stored, "operator"), "Equal"));
    table_text(table, ROLE_TEXT, "%s", toleration->value);
    table_text(table, ROLE_TEXT, "%s", text_or(doc_text(stored, "effect"), "None"));
    table_json(table, toleration->expires ? json_integer(toleration->seconds) : json_null());
    table_show(table, toleration->expires ? ROLE_TEXT : ROLE_MUTED, "%s",
               seconds_text(call->arena, toleration));
    table_number(table, known ? (int64_t)opening.nodes.count : -1);
    table_json(table, known ? doc_string_array(&opening.taints) : json_null());
    if (opening.near)
        table_show(table, ROLE_WARNING, "! nothing; close to %s",
                   taint_text(call->arena, opening.near));
    else
        table_show(
            table, ROLE_MUTED, "%s",
            text_or(strings_phrase(call->arena, &opening.taints, 3), known ? "nothing" : "?"));
    table_optional(table, ROLE_TEXT, profile->object->id.namespace);
    table_text(table, ROLE_TEXT, "%s", toleration->key);
    table_text(table, ROLE_TEXT, "%s", doc_text(stored, "effect"));
    table_json(table, known ? doc_string_array(&opening.nodes) : json_null());
    return opening;
}

static bool list_tolerations(const struct call *call, struct report *report, struct error *err)
{
    struct table *table = report_table(report, columns, "There are no tolerations.");
    const char *operand = values_text(&call->values, "profile");
    profile_list profiles =
        operand ? (profile_list){ 0 } : cluster_profiles(call->arena, call->cluster);

    if (!cluster_require_any(call->cluster, KINDS_PROFILE, err) ||
        (operand && !find_profile(call, operand, vec_add(call->arena, &profiles), err)))
        return false;
    vec_each(profile, &profiles)
        for (size_t i = 0; i < profile->tolerations.count &&
                           (operand || call_covers(call, profile->object->id.namespace));
             i++)
            add_row(call, table, profile, i);
    report_unknown(report, call->cluster, KINDS_PROFILE | KIND_BIT(KIND_NODE));
    return true;
}

/* One toleration of one profile. */
struct choice {
    struct profile profile;
    size_t index;
};

static bool is_meant(struct arena *arena, const json_t *stored, const char *which)
{
    const char *key = doc_text(stored, "key");

    return streq(which, key) || streq(which, toleration_text(arena, stored)) ||
           strcasecmp(which, arena_printf(arena, "%s:%s", key,
                                          text_or(doc_text(stored, "effect"), "None"))) == 0;
}

static bool choose(const struct call *call, struct choice *choice, struct error *err)
{
    const char *which = values_text(&call->values, "which");
    string_list all = { 0 }, matching = { 0 };
    int64_t position = 0;

    if (!find_profile(call, values_text(&call->values, "profile"), &choice->profile, err))
        return false;
    doc_each(stored, profile_stored_tolerations(&choice->profile)) {
        vec_push(call->arena, &all,
                 arena_printf(call->arena, "%zu (%s)", stored_index + 1,
                              toleration_text(call->arena, stored)));
        if (parse_integer(which, &position) ? position == (int64_t)stored_index + 1
                                            : is_meant(call->arena, stored, which)) {
            vec_push(call->arena, &matching, all.items[stored_index]);
            choice->index = stored_index;
        }
    }
    if (matching.count > 1)
        return fail(err, ERROR_USAGE, "\"%s\" matches tolerations %s; give the position", which,
                    strings_phrase(call->arena, &matching, 10));
    return matching.count == 1 ||
           fail(err, ERROR_NOT_FOUND, "profile %s has no toleration \"%s\"; it has %s",
                choice->profile.object->id.name, which,
                text_or(strings_phrase(call->arena, &all, 10), "none"));
}

static bool show_toleration(const struct call *call, struct report *report, struct error *err)
{
    struct choice choice = { 0 };
    struct table row = { call->arena, columns };
    struct opening opening;
    struct page *page = &report->page;

    if (!choose(call, &choice, err))
        return false;
    opening = add_row(call, &row, &choice.profile, choice.index);
    report_row(report, &row);
    page_field(
        page, "Toleration", "%s",
        toleration_text(call->arena,
                        json_array_get(profile_stored_tolerations(&choice.profile), choice.index)));
    page_field(page, "Profile", "%s", choice.profile.display_name);
    if (cluster_knows(call->cluster, KIND_BIT(KIND_NODE))) {
        page_field(page, "Taints", "%s",
                   text_or(strings_phrase(call->arena, &opening.taints, 10), "none match"));
        page_field(page, "Nodes", "%s",
                   text_or(strings_phrase(call->arena, &opening.nodes, 40), "none"));
    }
    if (opening.near)
        page_line(page, ROLE_WARNING, "! It almost matches the taint %s",
                  taint_text(call->arena, opening.near));
    report_unknown(report, call->cluster, KIND_BIT(KIND_NODE));
    return true;
}

static bool prefill_toleration(struct call *call, struct error *err)
{
    struct choice choice = { 0 };
    const struct toleration *toleration;

    if (!choose(call, &choice, err))
        return false;
    toleration = &choice.profile.tolerations.items[choice.index];
    call_offer(call, "key", toleration->key);
    call_offer(call, "operator", toleration->match == OPERATOR_EXISTS ? "Exists" : "Equal");
    call_offer(call, "value", toleration->value);
    call_offer(call, "effect", text_or(effect_name(toleration->effect), "None"));
    call_offer(call, "seconds", seconds_text(call->arena, toleration));
    return true;
}

/* `stored` with the fields that were given; NULL if one is malformed. */
static json_t *filled(const struct call *call, const json_t *stored, struct error *err)
{
    const value_list *values = &call->values;
    const char *whole = values_text(values, "toleration"), *key = values_text(values, "key"),
               *value = values_text(values, "value");
    const char *match = values_text(values, "operator"), *effect = values_text(values, "effect"),
               *seconds = values_text(values, "seconds");
    json_t *doc = whole ? toleration_parse(call->arena, whole, err) : doc_copy(call->arena, stored);

    if (!doc || (seconds && !toleration_set_seconds(doc, seconds, err))) {
        error_set(err, ERROR_INVALID, doc ? "--seconds" : "--toleration", "%s", err->message);
        return NULL;
    }
    /* Exists goes with no value and a value with Equal, so one of the two flags is enough. */
    value = !value && match && streq(match, "Exists") ? "" : value;
    match = !match && value && *value ? "Equal" : match;
    if (key)
        doc_set(doc, "key", doc_string(key));
    if (match && !streq(match, text_or(doc_text(doc, "operator"), "Equal")))
        doc_set(doc, "operator", json_string(match));
    if (value && !streq(value, doc_text(doc, "value")))
        doc_set(doc, "value", *value ? doc_string(value) : NULL);
    if (effect && !streq(effect, text_or(doc_text(doc, "effect"), "None")))
        toleration_set_effect(doc, effect);
    return doc;
}

/* Puts `toleration` at `index`: past the end it is added, and NULL removes what is there. */
static bool store(struct plan *plan, const struct profile *profile, size_t index,
                  json_t *toleration, struct error *err)
{
    const char *path = profile->codec->tolerations_path;
    json_t *doc = plan_edit(plan, profile->object->id, err);

    if (!doc)
        return false;
    if (!json_is_array(doc_at(doc, path)))
        doc_set(doc, path, json_array());
    if (index == profile->tolerations.count)
        json_array_append(doc_at(doc, path), toleration);
    else
        doc_set(doc, arena_printf(plan->arena, "%s[%zu]", path, index), json_incref(toleration));
    profile_settle(doc);
    return plan_put(plan, doc, err);
}

static bool add_toleration(const struct call *call, struct plan *plan, struct error *err)
{
    json_t *doc = filled(
        call, arena_json(call->arena, json_pack("{ss ss}", "key", "", "operator", "Equal")), err);
    struct toleration wanted = toleration_decode(call->arena, doc);
    struct profile profile;

    if (!doc || !find_profile(call, values_text(&call->values, "profile"), &profile, err))
        return false;
    /* Tolerating every taint takes a deliberate --key "". */
    if (!values_text(&call->values, "key") && !values_text(&call->values, "toleration"))
        return fail_field(err, "--key", "a value is required");
    vec_each(present, &profile.tolerations)
        if (toleration_equal(present, &wanted))
            return true;
    return store(plan, &profile, profile.tolerations.count, doc, err);
}

static bool edit_toleration(const struct call *call, struct plan *plan, struct error *err)
{
    struct choice choice = { 0 };
    json_t *doc =
        choose(call, &choice, err)
            ? filled(call,
                     json_array_get(profile_stored_tolerations(&choice.profile), choice.index), err)
            : NULL;

    return doc && store(plan, &choice.profile, choice.index, doc, err);
}

static bool remove_toleration(const struct call *call, struct plan *plan, struct error *err)
{
    struct choice choice = { 0 };

    return choose(call, &choice, err) && store(plan, &choice.profile, choice.index, NULL, err);
}

/* By key where that is unambiguous, else by position. */
static string_list suggest_which(const struct call *call)
{
    string_list words = { 0 };
    struct profile profile;
    struct error ignored;

    if (!find_profile(call, values_text(&call->values, "profile"), &profile, &ignored))
        return words;
    vec_each(toleration, &profile.tolerations) {
        size_t namesakes = 0;

        vec_each(other, &profile.tolerations)
            namesakes += streq(other->key, toleration->key);
        vec_push(call->arena, &words,
                 namesakes == 1 && *toleration->key
                     ? toleration->key
                     : arena_printf(call->arena, "%zu", words.count + 1));
    }
    return words;
}

#define KINDS_TOLERATION (KINDS_PROFILE | KIND_BIT(KIND_NODE))

const struct command toleration_commands[] = {
    { "toleration list", "List tolerations and the taints and nodes they match",
      toleration_list_form, KINDS_TOLERATION, list_tolerations },
    { "toleration show", "Show one toleration", toleration_form, KINDS_TOLERATION, show_toleration,
      .suggest = suggest_which },
    { "toleration add", "Add a toleration to a profile", toleration_add_form, KINDS_PROFILE_IMPACT,
      .change = add_toleration },
    { "toleration edit", "Change the given fields of a toleration", toleration_edit_form,
      KINDS_PROFILE_IMPACT, .change = edit_toleration, .prefill = prefill_toleration,
      .suggest = suggest_which },
    { "toleration remove", "Remove a toleration from a profile", toleration_form,
      KINDS_PROFILE_IMPACT, .change = remove_toleration, .suggest = suggest_which },
    { 0 },
};
