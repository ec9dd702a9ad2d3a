/* The `lsf` commands. */
#include "core/lsf/connector.h"
#include "core/lsf/host_range.h"
#include "forms/lsf_forms.h"
#include "tui/cli/command.h"

#include <stdlib.h>

static bool read_options(const struct call *call, struct lsf_options *options, struct error *err)
{
    string_list names = values_all(call->arena, &call->values, "hosts");

    *options = (struct lsf_options){
        .envdir = text_or(values_text(&call->values, "envdir"), getenv("LSF_ENVDIR")),
        .sudoers = values_text(&call->values, "sudoers"),
        .cluster = values_text(&call->values, "cluster"),
        .template = values_text(&call->values, "template"),
    };
    if (!host_list_expand(call->arena, strings_join(call->arena, &names, ","), &options->hosts,
                          err))
        return fail_field(err, "--hosts", "%s", err->message);
    if (names.count > 0 && options->hosts.count == 0)
        return fail_field(err, "--hosts", "names no host");
    return text_or(options->envdir, NULL) ||
           fail_field(err, "--envdir", "a value is required, since $LSF_ENVDIR is not set");
}

static bool check(const struct call *call, struct report *report, struct error *err)
{
    struct plan *plan = plan_new(call->arena, call->source);
    struct lsf_options options;

    if (!read_options(call, &options, err) ||
        !lsf_check(plan, &options, source_version(call->source, call->arena), err))
        return false;
    findings_sort(&plan->findings);
    report_findings(report, &plan->findings, "The connector is installed");
    return true;
}

static bool install(const struct call *call, struct plan *plan, struct error *err)
{
    struct lsf_options options;

    return read_options(call, &options, err) &&
           lsf_install(plan, &options, source_version(call->source, call->arena), err);
}

static bool list_hosts(const struct call *call, struct report *report, struct error *err)
{
    static const struct column columns[] = {
        { "HOST", "name" }, { "ROLE", "management" },     { "KUBERNETES", "kubernetes" },
        { "NODE", "node" }, { "RESOURCES", "resources" }, { 0 },
    };
    struct table *table = report_table(report, columns, "The cluster file lists no hosts.");
    bool known = cluster_knows(call->cluster, KIND_BIT(KIND_NODE));
    struct lsf_options options;
    struct lsf_tree tree;
    struct findings findings = { .arena = call->arena };
    struct lsf_hosts hosts;

    if (!read_options(call, &options, err) ||
        !lsf_tree_open(plan_new(call->arena, call->source), &options, &tree, err))
        return false;
    hosts = lsf_hosts(&tree);
    lsf_find_nodes(call->arena, call->cluster, &hosts);
    vec_each(host, &hosts.by_name) {
        const struct object *node = host->node;
        struct row *row = table_row(table, (struct target){ NULL, "", host->name });

        row->fault = known && host->is_kubernetes && !node;
        table_text(table, ROLE_TEXT, "%s", host->name);
        table_flag(table, host->manages);
        table_show(table, ROLE_TEXT, "%s", host->manages ? "management" : "compute");
        table_flag(table, host->is_kubernetes);
        table_optional(table, ROLE_TEXT, node ? node->id.name : NULL);
        if (!node)
            table_show(table, row->fault ? ROLE_WARNING : ROLE_TEXT, "%s", known ? "none" : "?");
        table_list(table, ROLE_MUTED, &host->resources, " ");
    }
    lsf_examine_host_list(&tree, &hosts, &findings);
    vec_each(path, &tree.unread_includes)
        finding_add(&findings, SEVERITY_WARNING, CAUSE_SKIPPED, file_target(*path),
                    "The included file %s was not read", *path);
    if (lsf_live_copy(&tree, tree.cluster))
        finding_add(&findings, SEVERITY_WARNING, CAUSE_LSF_LIVE_CONFIG, conf_target(tree.cluster),
                    "LSF takes its hosts from the live configuration copy %s instead",
                    lsf_live_copy(&tree, tree.cluster));
    report_unknown(report, call->cluster, KIND_BIT(KIND_NODE));
    page_findings(&report->page, &findings);
    report->json = report_json(report);
    doc_set(report->json, "findings", findings_json(&findings));
    return true;
}

const struct command lsf_commands[] = {
    { "lsf check", "Check the prerequisites and the install of LSF's Kubernetes connector",
      lsf_check_form, KINDS_LSF, check, .flags = COMMAND_CLUSTER_OPTIONAL },
    { "lsf install", "Make the edits that the connector needs, as one plan", lsf_install_form,
      KINDS_LSF, .change = install, .flags = COMMAND_CLUSTER_OPTIONAL },
    { "lsf hosts", "List LSF's hosts and their Kubernetes nodes", lsf_check_form,
      KIND_BIT(KIND_NODE), list_hosts, .flags = COMMAND_CLUSTER_OPTIONAL },
    { 0 },
};
