/* The `profile` commands that only read. */
#include "tui/commands/profile/profile.h"

#include "core/change/impact/impact.h"
#include "core/diagnose/audit/profile_health.h"
#include "core/diagnose/audit/settings_health.h"
#include "core/diagnose/scheduling/filter_text.h"
#include "core/model/dashboard/resource_range.h"
#include "core/model/gpu/vendor.h"
#include "core/sim/scheduler/reach.h"
#include "core/whatif/fit.h"
#include "tui/commands/describe.h"

enum { MOST_NODES_SHOWN = 200 };

/* Counts are -1 where they are unknown. */
struct profile_status {
    struct reach reach;
    int64_t eligible, capacity, in_use;
    profile_user_list users;
    struct findings findings;
};

static struct profile_status status_of(const struct call *call, struct simulation *simulation,
                                       const struct user_index *users,
                                       const struct profile *profile)
{
    struct profile_status status = {
        .reach = profile_reach(call->arena, call->cluster, profile),
        .users = indexed_profile_users(call->arena, users, profile),
        .findings.arena = call->arena,
    };

    status.eligible = cluster_knows(call->cluster, KIND_BIT(KIND_NODE))
                          ? (int64_t)status.reach.eligible.count
                          : -1;
    status.capacity = *profile->queue ? -1 : whatif_room(simulation, profile, NULL, 0);
    /* Where its workloads go is up to each project's queue. */
    if (*profile->queue)
        status = (struct profile_status){
            .eligible = -1, .capacity = -1, .users = status.users, .findings = status.findings
        };
    status.in_use =
        cluster_knows(call->cluster, KINDS_PROFILE_USER) ? (int64_t)status.users.count : -1;
    examine_profile(call->cluster, profile, &status.findings);
    examine_hardware_profile(profile, &status.findings);
    examine_drift(profile, &status.users, &status.findings);
    findings_sort(&status.findings);
    return status;
}

static const struct column profile_columns[] = {
    { "NAME", "name", COLUMN_NAME, "The profile" },
    { "DISPLAY NAME", "displayName", COLUMN_OPTIONAL, HELP_DISPLAY_NAME },
    { "PROJECT", "namespace", COLUMN_WIDE, HELP_PROJECT, "NAMESPACE" },
    { "IDENTIFIER", "identifiers", COLUMN_WHOLE, HELP_IDENTIFIER },
    { "STATE", "enabled", .help = HELP_ENABLED },
    { "NODES", "eligibleNodes", COLUMN_NUMBER,
      "The nodes in service that its workloads can run on" },
    { "CAN START", "capacity", COLUMN_NUMBER, "How many more of its workloads could start now",
      "ROOM" },
    { "WORKLOADS", NULL, COLUMN_NUMBER | COLUMN_USEFUL, HELP_USERS, "USERS" },
    { "MODIFIED", NULL, COLUMN_NUMBER | COLUMN_WIDE, "How long ago it was last changed" },
    { "API", NULL, COLUMN_WIDE, "Whether it is an accelerator or a hardware profile" },
    { "NOTE", "findings", COLUMN_SENTENCE, HELP_NOTE },
    { NULL, "apiVersion" },
    { NULL, "kind" },
    { NULL, "description" },
    { NULL, "tolerations" },
    { NULL, "usedBy" },
    { NULL, "resources" },
    { NULL, "nodeSelector" },
    { NULL, "queue" },
    { NULL, "visibility" },
    { 0 },
};

static void add_json_cells(struct table *table, const struct profile *profile,
                           const struct profile_status *status)
{
    const json_t *doc = profile->object->doc;
    const json_t *tolerations = profile_stored_tolerations(profile),
                 *resources = doc_at(doc, RESOURCE_RANGES);
    json_t *selector = json_object();

    vec_each(label, &profile->node_selector)
        json_object_set_new(selector, label->key, doc_string(label->value));
    table_text(table, ROLE_TEXT, "%s", doc_text(doc, "apiVersion"));
    table_text(table, ROLE_TEXT, "%s", profile->object->id.kind->name);
    table_text(table, ROLE_TEXT, "%s", profile->description);
    table_json(table, tolerations ? json_deep_copy(tolerations) : json_array());
    table_json(table, users_json(&status->users));
    table_json(table, json_is_array(resources) ? json_deep_copy(resources) : json_array());
    table_json(table, selector);
    table_optional(table, ROLE_TEXT, profile->queue);
    table_list(table, ROLE_TEXT, &profile->visibility, ",");
}

/* With a queue there is no such figure, which is not the same as one that could not be read. */
static void add_placement_cell(struct table *table, const struct profile *profile, int64_t figure)
{
    table_number(table, figure);
    if (*profile->queue)
        table_show(table, ROLE_MUTED, "-");
}

static void add_row(const struct call *call, struct table *table, const struct profile *profile,
                    const struct profile_status *status, timestamp_ms now)
{
    struct row *row = table_row(table, profile->object->id);

    row->operands =
        strings_of(call->arena, (const char *[]){ profile_operand(call, profile), NULL });
    table_text(table, ROLE_TEXT, "%s", profile->object->id.name);
    table_text(table, ROLE_TEXT, "%s", profile->display_name);
    table_optional(table, ROLE_MUTED, profile->object->id.namespace);
    table_list(table, ROLE_TEXT, &profile->accelerators, ",");
    table_flag(table, profile->enabled);
    table_show(table, profile->enabled ? ROLE_GOOD : ROLE_MUTED, "%s",
               profile->enabled ? "on" : "off");
    add_placement_cell(table, profile, status->eligible);
    add_placement_cell(table, profile, status->capacity);
    table_number(table, status->in_use);
    table_age(table, timestamp_parse(doc_text(profile->object->doc, MODIFIED_DATE)), now);
    table_text(table, ROLE_MUTED, "%s", profile->codec->api);
    table_note(table, &status->findings,
               arena_printf(call->arena, "Profile \"%s\" %s", profile->display_name,
                            status->findings.list.count &&
                                    status->findings.list.items->cause == CAUSE_UNTOLERATED_TAINT
                                ? "can run on no node: it "
                                : ""));
    if (*profile->queue && status->findings.list.count == 0)
        table_show(table, ROLE_MUTED, "placed by each project's queue %s", profile->queue);
    add_json_cells(table, profile, status);
}

bool list_profiles(const struct call *call, struct report *report, struct error *err)
{
    struct table *table = report_table(report, profile_columns,
                                       "There are no profiles. `profile detect` proposes some.");
    timestamp_ms now = call_now(call);
    struct simulation *simulation = call_simulation(call);
    profile_list profiles = { 0 };
    const struct user_index *users;

    if (!chosen_profiles(call, &profiles, err) || !load_links(call, err) ||
        !load_project_selectors(call, err))
        return false;
    users = user_index_new(call->arena, call->cluster);
    vec_each(profile, &profiles) {
        struct profile_status status = status_of(call, simulation, users, profile);

        add_row(call, table, profile, &status, now);
    }
    report_unknown(report, call->cluster,
                   KINDS_PROFILE | KINDS_CAPACITY | KINDS_PROFILE_USER | KIND_BIT(KIND_SCHEDULER));
    return true;
}

static void add_node_row(struct table *table, const struct sim *sim, const struct profile *profile,
                         const struct profile_status *status, const struct reach_node *entry)
{
    const struct node *node = entry->node;
    const char *identifier = profile->accelerators.count ? profile->accelerators.items[0] : "pods";
    const struct sim_node *host = sim ? sim_find_node(sim, node_name(node)) : NULL;
    int64_t all = resources_get(&node->allocatable, identifier);

    table_row(table, node->object.id);
    table_text(table, ROLE_TEXT, "%s", node_name(node));
    table_meter(table, host ? all - sim_free(host, identifier) : -1, all);
    table_text(table, ROLE_MUTED, "%s",
               accelerator_model(table->arena, identifier, accelerator_product(node, identifier)));
    if (entry->idle.filter != FILTER_PASSED)
        table_text(table, ROLE_WARNING, "✗ %s", filter_text(table->arena, node, &entry->idle));
    else if (!strings_contain(&status->reach.eligible, node_name(node)))
        table_text(table, ROLE_WARNING, "! %s",
                   node->cordoned ? "is cordoned" : "is out of service");
    else
        table_text(table, ROLE_GOOD, "✓ eligible");
}

static void describe_nodes(struct page *page, const struct sim *sim, const struct profile *profile,
                           const struct profile_status *status)
{
    static const struct column columns[] = { { "NODE", NULL, COLUMN_NAME },
                                             { "ALLOCATED", NULL, COLUMN_NUMERIC },
                                             { "MODEL" },
                                             { "", NULL, COLUMN_SENTENCE },
                                             { 0 } };
    struct table table = { page->arena, columns };
    size_t count = status->reach.with_devices.count;

    for (size_t i = 0; i < min_size(count, MOST_NODES_SHOWN); i++)
        add_node_row(&table, sim, profile, status, &status->reach.with_devices.items[i]);
    page_gap(page);
    if (count > 0)
        page_table(page, &table, true);
    if (count > MOST_NODES_SHOWN)
        page_line(page, ROLE_MUTED, "and %zu more", count - MOST_NODES_SHOWN);
}

static void describe_fields(struct page *page, const struct profile *profile,
                            const struct profile_status *status)
{
    struct arena *arena = page->arena;

    page_field(page, "Name", "%s", profile->display_name);
    page_put(page, ROLE_MUTED, "  %s", profile->enabled ? "enabled" : "disabled");
    if (*profile->description)
        page_field(page, "Description", "%s", profile->description);
    page_field(page, "Identifier", "%s",
               text_or(strings_join(arena, &profile->accelerators, ", "), "none"));
    page_field(page, "Tolerations", "%s",
               tolerations_text(arena, profile_stored_tolerations(profile)));
    describe_hardware(page, profile);
    if (status->capacity >= 0)
        page_field(page, "Can start", "%lld more workload%s now", (long long)status->capacity,
                   plural((size_t)status->capacity));
}

bool show_profile(const struct call *call, struct report *report, struct error *err)
{
    struct simulation *simulation = call_simulation(call);
    struct table row = { call->arena, profile_columns };
    struct profile profile;
    struct profile_status status;

    if (!find_profile(call, values_text(&call->values, "profile"), &profile, err) ||
        !load_links(call, err) || !load_project_selectors(call, err))
        return false;
    status = status_of(call, simulation, user_index_new(call->arena, call->cluster), &profile);
    add_row(call, &row, &profile, &status, 0);
    report_row(report, &row);
    describe_fields(&report->page, &profile, &status);
    describe_findings(report, &status.findings);
    describe_nodes(&report->page, simulation->sim, &profile, &status);
    page_gap(&report->page);
    describe_users(&report->page, &status.users, status.in_use >= 0);
    page_field(&report->page, "Object", "%s", target_text(call->arena, profile.object->id));
    report_unknown(report, call->cluster, KINDS_CAPACITY | KINDS_PROFILE_USER);
    return true;
}

bool export_profiles(const struct call *call, struct report *report, struct error *err)
{
    profile_list profiles = { 0 };

    if (!chosen_profiles(call, &profiles, err))
        return false;
    report->manifests = arena_json(call->arena, json_array());
    vec_each(profile, &profiles)
        report_manifest(report, profile->object->doc);
    report_unknown(report, call->cluster, KINDS_PROFILE);
    return true;
}
