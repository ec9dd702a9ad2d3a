/* The `determined` commands, and those of them that concern a whole deployment. */
#include "tui/commands/determined/determined.h"

#include "core/base/file.h"
#include "forms/determined_forms.h"

static bool add_label(struct deployment *deployment, const char *label, struct error *err)
{
    const char *equals = strchr(label, '=');

    if (!equals || equals == label || !equals[1])
        return fail_field(err, "--add-label", "\"%s\" is not KEY=VALUE", label);
    return json_object_setn_new(deployment->labels, label, (size_t)(equals - label),
                                doc_string(equals + 1)) == 0;
}

bool open_deployment(const struct call *call, bool with_flags, struct deployment *deployment,
                     struct error *err)
{
    if (!deployment_open(call->arena, text_or(values_text(&call->values, "local-state-path"), "."),
                         deployment, err))
        return false;
    for (size_t i = 0; with_flags && i < call->values.count; i++) {
        const struct value *value = &call->values.items[i];
        const char *flag = text_or(value->field->same_as, value->field->name);

        if (streq(flag, "add-label") && !add_label(deployment, value->text, err))
            return false;
        for (const struct det_setting *setting = det_settings; setting->flag; setting++)
            if (streq(setting->flag, flag))
                json_object_set_new(deployment->values, flag, doc_string(value->text));
    }
    return true;
}

static bool check(const struct call *call, struct report *report, struct error *err)
{
    struct plan *plan = plan_new(call->arena, call->source);
    struct deployment deployment;

    if (!open_deployment(call, true, &deployment, err) ||
        !examine_deployment(plan, &deployment, err))
        return false;
    findings_sort(&plan->findings);
    report_findings(report, &plan->findings, "Nothing is wrong with these settings");
    return true;
}

static bool show(const struct call *call, struct report *report, struct error *err)
{
    struct deployment deployment;
    string_list keys;
    json_t *settings;

    if (!open_deployment(call, false, &deployment, err))
        return false;
    if (!deployment.saved)
        return fail(err, ERROR_NOT_FOUND,
                    "%s holds no deployment; name its folder with --local-state-path",
                    deployment.folder);
    settings = doc_copy(call->arena, deployment.saved);
    keys = doc_keys(call->arena, deployment.saved);
    strings_sort(&keys);
    vec_each(key, &keys) {
        const json_t *value;

        /* A template can hold passwords too. */
        if (strstr(*key, "password") || streq(*key, "master_config_template"))
            json_object_set_new(settings, *key,
                                json_string(strstr(*key, "password") ? "********" : "(saved)"));
        value = json_object_get(settings, *key);
        page_line(&report->page, ROLE_MUTED, "%-30s ", *key);
        page_put(&report->page, ROLE_TEXT, "%s",
                 json_is_string(value) ? json_string_value(value) : doc_dump(call->arena, value));
    }
    page_gap(&report->page);
    page_line(&report->page, ROLE_MUTED,
              "These are the settings of the last attempt, whether or not it succeeded.");
    report->json =
        arena_json(call->arena, json_pack("{so sO}", "path", doc_string(deployment.folder),
                                          "settings", settings));
    return true;
}

static bool up(const struct call *call, struct plan *plan, struct error *err)
{
    const char *path = values_text(&call->values, "password-file");
    struct buf text = { 0 };
    bool ok = !path || file_read_text(path, &text, err);
    const char *password = trimmed(call->arena, buf_finish(&text, call->arena));
    struct deployment deployment;

    return ok && open_deployment(call, true, &deployment, err) &&
           plan_deployment_up(plan, &deployment, path ? password : NULL, err);
}

static bool down(const struct call *call, struct plan *plan, struct error *err)
{
    struct deployment deployment;

    return open_deployment(call, false, &deployment, err) &&
           plan_deployment_down(plan, &deployment, values_text(&call->values, "cluster-id"), err);
}

static bool offer_saved(struct call *call, struct error *err)
{
    struct deployment deployment;

    if (!open_deployment(call, false, &deployment, err))
        return false;
    for (const struct det_setting *setting = det_settings; setting->flag; setting++)
        if (*doc_text(deployment.values, setting->flag))
            call_offer(call, setting->flag, doc_text(deployment.values, setting->flag));
    return true;
}

#define RUNS (COMMAND_LOCAL | COMMAND_ALONE | COMMAND_RUNS)

const struct command determined_commands[] = {
    { "determined check", "Check the flags of `det deploy gcp up`, or a state directory, offline",
      determined_check_form, 0, check, .prefill = offer_saved, .flags = COMMAND_LOCAL },
    { "determined show", "Show a state directory's settings, with passwords masked",
      determined_show_form, 0, show, .flags = COMMAND_LOCAL },
    { "determined up", "Check, then run `det deploy gcp up` with the saved settings",
      determined_up_form, 0, .change = up, .prefill = offer_saved, .flags = RUNS },
    { "determined down", "Destroy the cluster; needs its id as --confirm", determined_down_form, 0,
      .change = down, .flags = RUNS },
    { "determined simulate", "Run tasks through a pool's scaling rule", determined_simulate_form, 0,
      simulate_pool, .prefill = offer_saved, .flags = COMMAND_LOCAL },
    { "determined pool list", "List the pools of a master.yaml or its template", pool_list_form, 0,
      list_pools, .flags = COMMAND_LOCAL },
    { "determined pool add", "Add a pool", pool_edit_form, 0, .change = add_pool,
      .flags = COMMAND_LOCAL },
    { "determined pool edit", "Change the given fields of a pool", pool_edit_form, 0,
      .change = edit_pool, .flags = COMMAND_LOCAL },
    { "determined pool remove", "Remove a pool", pool_form, 0, .change = remove_pool,
      .flags = COMMAND_LOCAL },
    { 0 },
};
