/* Running a command, the same way for batch mode, scripts and dialogs. */
#include "tui/cli/command.h"

#include "core/base/words.h"
#include "core/diagnose/diagnoser.h"
#include "core/model/dashboard/dashboard.h"
#include "core/model/kubernetes/event.h"
#include "core/model/names.h"
#include "core/model/selector.h"
#include "core/probe/probe.h"
#include "core/source/metrics/metrics.h"
#include "forms/flags.h"
#include "forms/general_forms.h"

bool call_changes(const struct call *call)
{
    return call->command->change &&
           (!call->command->query || values_switch(&call->values, "create", false) ||
            values_switch(&call->options, "dry-run", false) ||
            values_switch(&call->options, "emit", false));
}

bool call_bind(struct call *call, struct source *source, const char *namespace, struct error *err)
{
    const char *own = values_text(&call->options, "namespace");
    const char *complaint = own ? name_complaint(call->arena, NAME_DNS_LABEL, own) : NULL;

    call->source = source;
    call->cluster = source ? &source->cluster : NULL;
    call->namespace = values_switch(&call->options, "all-namespaces", false) ? NULL
                      : own                                                  ? own
                                                                             : namespace;
    return !complaint || fail_field(err, "--namespace", "%s", complaint);
}

static void update_snapshot(const struct call *call)
{
    if (call->snapshot)
        cluster_adopt_loaded(call->snapshot, &call->source->cluster);
}

bool call_load(const struct call *call, kind_set kinds, struct error *err)
{
    bool ok = true;

    if (call->interactive)
        source_follow(call->source, kinds);
    if (!call->interactive || !cluster_has_loaded(&call->source->cluster, kinds))
        ok = source_load(call->source, kinds, err);
    update_snapshot(call);
    return ok;
}

bool call_load_owners(const struct call *call, struct owner_scope *scope, struct error *err)
{
    if (call->interactive)
        return call_load(call, KIND_BIT(KIND_OTHER), err);
    if (!source_load_owners(call->source, scope, err))
        return false;
    /* An earlier line of a script may have read those of another namespace. */
    if (call->snapshot)
        cluster_cover(call->snapshot, KIND_OTHER, COVERAGE_UNLOADED, NULL);
    update_snapshot(call);
    return true;
}

timestamp_ms call_now(const struct call *call)
{
    struct error ignored; /* a fault in what the command does not need should not stop it */

    if (call->cluster->recorded && call_load(call, KIND_BIT(KIND_NODE), &ignored) &&
        cluster_is_frozen(call->cluster))
        call_load(call, KINDS_CLOCK, &ignored);
    return cluster_now(call->cluster);
}

int64_t call_metrics_patience(const struct call *call)
{
    enum { USUAL_MS = 2000 };

    return call->source->options.timeout_ms ? call->source->options.timeout_ms : USUAL_MS;
}

void call_measure(const struct call *call, struct report *report, int64_t window_ms)
{
    struct gpu_metrics *metrics;

    if (window_ms) {
        metrics = metrics_load(call->source, (struct metrics_request){ call_now(call), window_ms });
    } else if (call->interactive) {
        metrics_follow(call->source, call_now(call));
        metrics = call->source->cluster.metrics;
    } else {
        metrics = metrics_load(call->source, (struct metrics_request){
                                                 call_now(call), IDLE_WINDOW_MS, .with_xids = true,
                                                 call_metrics_patience(call) });
    }
    cluster_set_metrics(call->snapshot, metrics);
    if (report && metrics && metrics->is_expected && metrics->problem.code)
        report_unread(report, UNREAD_METRICS, metrics->problem.message);
}

struct diagnoser *call_diagnoser(const struct call *call)
{
    call_now(call);
    return diagnoser_new(call->arena, call->cluster);
}

void call_probe_admission(const struct call *call)
{
    probe_device_admission(call->source, call->cluster);
    update_snapshot(call);
}

/* The snapshot goes when the command ends, since a watch would have to copy what it still shared.
 */
static void pin(struct call *call, struct arena *arena)
{
    if (call->source)
        call->cluster = call->snapshot = cluster_fork(arena, &call->source->cluster);
}

static void unpin(struct call *call, struct arena *arena)
{
    call->cluster = call->source ? &call->source->cluster : NULL;
    call->snapshot = NULL;
    arena_release(arena);
}

static bool refuse_selector(const struct call *call, struct error *err)
{
    return fail_field(err, "--selector", "%s does not choose objects by their labels",
                      call->command->name);
}

static bool select_rows(const struct call *call, struct report *report, struct error *err)
{
    const char *text = values_text(&call->options, "selector");
    struct table *table = &report->table;
    struct selector selector;
    size_t kept = 0;

    if (!text)
        return true;
    if (!selector_parse(call->arena, text, &selector, err))
        return fail_field(err, "--selector", "%s", err->message);
    if (!call->cluster || !table->columns || report->json)
        return refuse_selector(call, err);
    vec_each(row, &table->rows) {
        const struct object *object =
            row->target.kind ? cluster_get(call->cluster, row->target) : NULL;

        if (!object)
            return refuse_selector(call, err);
        if (selector_matches(&selector, object))
            table->rows.items[kept++] = *row;
    }
    if (kept < table->rows.count)
        table->empty = "None has these labels.";
    table->rows.count = kept;
    return true;
}

bool call_query(struct call *call, struct report *report, struct error *err)
{
    struct arena pinned = { 0 };
    bool ok;

    if (!values_complete(call->arena, &call->values, call->command->form, err))
        return false;
    pin(call, &pinned);
    if (call->command->flags & COMMAND_MEASURES)
        call_measure(call, report, 0);
    ok = call->command->query(call, report, err) && select_rows(call, report, err);
    unpin(call, &pinned);
    return ok;
}

bool call_prefill(struct call *call, struct error *err)
{
    struct arena pinned = { 0 };
    bool ok;

    pin(call, &pinned);
    ok = call->command->prefill(call, err);
    unpin(call, &pinned);
    return ok;
}

bool call_waivers(const struct call *call, struct waivers *waivers, struct error *err)
{
    string_list names = values_split(call->arena, &call->options, "allow");
    string_list known = form_field(option_form, "allow")->suggest(call->arena, NULL);

    for (enum cause cause = 0; cause < CAUSE_COUNT; cause++)
        waivers->causes[cause] = values_switch(&call->options, "force", false) ||
                                 strings_contain(&names, cause_name(cause));
    vec_each(name, &names)
        if (cause_parse(*name) == CAUSE_COUNT)
            return fail_field(err, "--allow", "there is no cause \"%s\"%s", *name,
                              did_you_mean(call->arena, &known, *name));
    return true;
}

bool call_confirm(const struct call *call, struct plan *plan, struct error *err)
{
    string_list typed = values_all(call->arena, &call->options, "confirm");

    vec_each(name, &typed) {
        const struct step *waiting = plan_confirm(plan, *name) ? NULL : plan_unconfirmed(plan);

        if (waiting)
            return fail_field(err, "--confirm", "\"%s\" is not the name of %s; type \"%s\"", *name,
                              target_text(call->arena, waiting->target),
                              step_confirmation(call->arena, waiting));
    }
    return true;
}

string_list call_words(const struct call *call)
{
    string_list words = strings_split(call->arena, call->command->name, ' ');
    value_list values = { 0 };

    vec_each(value, &call->values)
        if (value->field->type != FIELD_DOCUMENT)
            vec_push(call->arena, &values, *value);
    values_to_words(call->arena, &values, &words);
    /* A script would pass the editor's text as a file. */
    if (values.count < call->values.count) {
        vec_push(call->arena, &words, "-f");
        vec_push(call->arena, &words, "edited.yaml");
    }
    if (call->namespace) {
        vec_push(call->arena, &words, "-n");
        vec_push(call->arena, &words, call->namespace);
    }
    return words;
}

bool call_change(struct call *call, struct plan *plan, struct error *err)
{
    string_list words = call_words(call);
    struct waivers waivers;

    if ((call->command->flags & COMMAND_RUNS) &&
        (plan->source->type == SOURCE_DEMO || plan->source->options.from.count > 0 ||
         values_text(&call->options, "kustomize") || values_text(&call->options, "demo") ||
         values_text(&call->options, "from")))
        return fail(err, ERROR_USAGE,
                    "%s runs a real command, so it is refused under --demo and --from",
                    call->command->name);
    if (values_text(&call->options, "selector"))
        return refuse_selector(call, err);
    call->cluster = call->snapshot = plan->after;
    plan->command = arena_printf(plan->arena, "%s%s%s", plan->command, *plan->command ? "\n" : "",
                                 words_join(call->arena, &words));
    if (!values_complete(call->arena, &call->values, call->command->form, err) ||
        !call_waivers(call, &waivers, err))
        return false;
    plan_start_line(plan, &waivers);
    if (form_field(call->command->form, "reason"))
        plan->reason = text_or(values_text(&call->values, "reason"), plan->reason);
    if (!call->command->change(call, plan, err))
        return false;
    cluster_adopt_loaded(plan->before, plan->after);
    return call_confirm(call, plan, err);
}

const char *call_stray_option(const struct call *call, const char *const *allowed)
{
    string_list names = strings_of(call->arena, allowed);

    vec_each(option, &call->options)
        if (!strings_contain(&names, option->field->name))
            return option->field->name;
    return NULL;
}

void call_explain(const struct call *call, struct error *err)
{
    const struct field *field =
        form_field_for(call->command ? call->command->form : NULL, err->field);

    if (*err->field && !strstr(err->message, err->field))
        error_prefix(err, "%s: ", field ? field_title(call->arena, field) : err->field);
}

bool call_given(const struct call *call, const char *field)
{
    return values_text(&call->values, field) != NULL;
}

const char *call_text(const struct call *call, const char *field)
{
    return text_or(values_text(&call->values, field),
                   form_field(call->command->form, field)->initial);
}

int64_t call_number(const struct call *call, const char *field)
{
    int64_t number = 0;

    parse_integer(call_text(call, field), &number);
    return number;
}

bool call_enables(const struct call *call, bool enabled)
{
    return call->command->switching == SWITCH_TOGGLE ? !enabled
                                                     : call->command->switching == SWITCH_ON;
}

bool call_covers(const struct call *call, const char *namespace)
{
    return !call->namespace || !*namespace || streq(call->namespace, namespace);
}

const char *call_home(const struct call *call, struct error *err)
{
    const char *namespace = call->namespace ? call->namespace : dashboard_namespace(call->cluster);

    if (!namespace)
        error_set(err, ERROR_USAGE, "--namespace",
                  "a value is required, since the dashboard's project is not known");
    return namespace;
}

void call_offer(struct call *call, const char *field, const char *text)
{
    vec_push(call->arena, &call->values,
             ((struct value){ form_field(call->command->form, field),
                              arena_strdup(call->arena, text) }));
}

void call_tell(struct call *call, const char *fact, const char *text)
{
    labels_set(call->arena, &call->facts, (struct label){ fact, arena_strdup(call->arena, text) });
}

const struct field *call_misfit(const struct call *call, const char *fact, const char *text)
{
    label_map facts = { &(struct label){ fact, text }, 1 };

    vec_each(value, &call->values)
        if (!field_applies(call->arena, value->field, &facts, true))
            return value->field;
    return NULL;
}

bool call_fill_map(const struct call *call, const char *field, json_t *doc, const char *path,
                   struct error *err)
{
    string_list given = values_all(call->arena, &call->values, field);
    json_t *map = arena_json(call->arena, json_object());

    vec_each(text, &given) {
        const char *equals = strchr(*text, '=');

        if (**text && !equals)
            return fail_field(err, arena_printf(call->arena, "--%s", field),
                              "\"%s\" is not KEY=VALUE", *text);
        if (equals)
            json_object_setn_new(map, *text, (size_t)(equals - *text), doc_string(equals + 1));
    }
    if (given.count > 0 && !(doc_is_empty(map) && doc_is_empty(doc_at(doc, path))))
        doc_set(doc, path, json_incref(map));
    return true;
}
