/* `profile detect`: profiles for the accelerators that have none. */
#include "tui/commands/profile/profile.h"

#include "core/model/dashboard/detect.h"
#include "core/model/names.h"
#include "tui/commands/describe.h"

static bool find_proposals(const struct call *call, proposal_list *proposals, struct error *err)
{
    string_list wanted = values_all(call->arena, &call->values, "identifier");
    proposal_list all = detect_profiles(call->arena, call->cluster);

    vec_each(proposal, &all)
        if (wanted.count == 0 || strings_contain(&wanted, proposal->identifier))
            vec_push(call->arena, proposals, *proposal);
    return cluster_require(call->cluster, KIND_BIT(KIND_NODE) | KINDS_PROFILE, err);
}

bool propose_profiles(const struct call *call, struct report *report, struct error *err)
{
    static const struct column columns[] = {
        { "IDENTIFIER", "identifiers", COLUMN_WHOLE, HELP_IDENTIFIER },
        { "DISPLAY NAME", "displayName", .help = HELP_DISPLAY_NAME },
        { "NODES", NULL, COLUMN_NUMBER, "The nodes that offer it" },
        { "TOLERATIONS", "tolerations", COLUMN_SENTENCE,
          "What the new profile would need for their taints" },
        { NULL, "name" },
        { NULL, "nodes" },
        { 0 },
    };
    struct table *table = report_table(report, columns, "Every accelerator has a profile.");
    struct arena *arena = call->arena;
    proposal_list proposals = { 0 };

    if (!find_proposals(call, &proposals, err))
        return false;
    vec_each(proposal, &proposals) {
        struct row *row = table_row(table, (struct target){ 0 });
        struct findings *findings = arena_new(arena, struct findings);

        vec_push(arena, &row->operands, arena_strdup(arena, proposal->identifier));
        row->open = fix_line(arena, FIX_DETECT_PROFILES, &row->operands);
        row->findings = findings;
        findings->arena = arena;
        finding_add(findings, SEVERITY_NOTE, CAUSE_NO_PROFILE, (struct target){ NULL, "", "" },
                    "No profile offers %s", proposal->identifier);
        finding_fix_with(findings, FIX_DETECT_PROFILES, row->operands);
        table_list(table, ROLE_TEXT, &row->operands, "");
        table_text(table, ROLE_TEXT, "%s", proposal->display_name);
        table_number(table, (int64_t)proposal->nodes.count);
        table_json(table, json_incref(proposal->tolerations));
        table_show(table, ROLE_TEXT, "%s", tolerations_text(arena, proposal->tolerations));
        table_text(table, ROLE_TEXT, "%s", name_from_display(arena, proposal->display_name));
        table_list(table, ROLE_TEXT, &proposal->nodes, ", ");
    }
    report->page_is_pane = true;
    if (proposals.count > 0)
        page_line(&report->page, ROLE_MUTED,
                  "Create them all with: gpuadm profile detect --create");
    return true;
}

bool create_proposed_profile(const struct call *call, struct plan *plan,
                             const struct proposal *proposal, struct error *err)
{
    json_t *doc = blank_profile(call, proposal->display_name, NULL, err);
    const struct profile_codec *codec = doc ? profile_codec_of(kind_of_doc(doc)) : NULL;

    if (!codec)
        return false;
    codec->set_identifier(doc, proposal->identifier);
    if (!doc_is_empty(proposal->tolerations))
        doc_set(doc, codec->tolerations_path, json_incref(proposal->tolerations));
    profile_settle(doc);
    return plan_create(plan, doc, err);
}

bool create_proposed_profiles(const struct call *call, struct plan *plan, struct error *err)
{
    proposal_list proposals = { 0 };

    if (!find_proposals(call, &proposals, err))
        return false;
    vec_each(proposal, &proposals)
        if (!create_proposed_profile(call, plan, proposal, err))
            return false;
    return true;
}
