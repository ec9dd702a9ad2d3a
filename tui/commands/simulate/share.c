/* `simulate share`. */
#include "core/change/sharing/share.h"
#include "core/base/quantity.h"
#include "core/base/words.h"
#include "core/change/impact/impact.h"
#include "core/whatif/seats.h"
#include "forms/simulate_forms.h"
#include "tui/commands/describe.h"
#include "tui/commands/node/node.h"

static const struct method {
    const char *name, *title, *flag;
    const char *isolation, *meaning;
    bool isolates;
} methods[] = {
    [SHARE_MIG] = { "mig", "MIG", "--mig", "isolated",
                    "isolates memory, compute and faults in hardware", true },
    [SHARE_TIME_SLICING] = { TIME_SLICING, "Time-slicing", "--time-slicing", "not isolated",
                             "does not isolate memory: one user can take it all, and the others "
                             "fail" },
    [SHARE_MPS] = { MPS, "MPS", "--mps", "limited",
                    "limits each user's memory in software, but one user's fault can end the "
                    "others' work, and it is experimental" },
};

static const struct column columns[] = {
    { "METHOD", "method", COLUMN_WHOLE, "How the cards would be shared" },
    { "MEMORY", "isolation", COLUMN_WHOLE, "Whether one user can take the memory of another" },
    { "EACH", "memoryEach", COLUMN_NUMBER | COLUMN_USEFUL, "The least GPU memory of a user" },
    { "USERS", "seats", COLUMN_NUMBER, "How many could be served" },
    { "GPUS TAKEN", "cardsGivenUp", COLUMN_NUMBER, "The whole GPUs that are given up for it" },
    { "EVICTS", "evicts", COLUMN_NUMBER, "The pods that must leave" },
    { "NODES", "nodes", COLUMN_SENTENCE, "The nodes to share" },
    { NULL, "possible" },
    { NULL, "isolatesMemory" },
    { NULL, "resources" },
    { NULL, "command" },
    { NULL, "reason" },
    { NULL, "findings" },
    { 0 },
};

/* A cluster without any profile may have no dashboard to offer one. */
static bool lacks_profile(const struct call *call, const struct seat_option *option)
{
    object_list nodes = nodes_named(call, &option->nodes);
    bool lacks = false;

    vec_each(resource, &option->resources)
        lacks |= !any_profile_serves(call->arena, call->cluster, *resource, &nodes);
    return lacks && cluster_knows_profiles(call->cluster) &&
           cluster_profiles(call->arena, call->cluster).count > 0;
}

static const char *line_of(const struct call *call, const struct seat_option *option)
{
    const struct share_request *request = &option->request;
    struct arena *arena = call->arena;

    return arena_printf(
        arena, "node share %s %s %s%s%s%s", words_join(arena, &option->nodes),
        methods[request->method].flag,
        request->layout ? word_quote(arena, request->layout)
                        : arena_printf(arena, "%lld", (long long)request->replicas),
        request->cards ? arena_printf(arena, " --cards %lld", (long long)request->cards) : "",
        request->rename ? " --rename" : "", lacks_profile(call, option) ? " --with-profile" : "");
}

/* The errors that its review would show, and the warnings that reach beyond its nodes. */
static bool try_option(const struct call *call, const struct seat_option *option,
                       struct findings *findings, struct error *err)
{
    struct arena scratch = { 0 };
    struct plan *plan = plan_new(&scratch, call->source);
    bool ok = plan_share(plan, &option->nodes, &option->request, err);

    if (ok)
        plan_assess(plan);
    vec_each(finding, &plan->findings.list)
        if (finding->severity == SEVERITY_ERROR || finding->cause == CAUSE_ALL_GPU_NODES ||
            finding->cause == CAUSE_COUNTS_SLICES)
            vec_push(findings->arena, &findings->list, finding_copy(findings->arena, finding));
    arena_release(&scratch);
    return ok;
}

static void add_row(struct table *table, const struct seat_option *option, const char *line,
                    const struct findings *findings)
{
    const struct method *method = &methods[option->request.method];
    const int64_t numbers[] = { option->seats, option->cards, option->pods };
    struct row *row = table_row(table, (struct target){ 0 });

    row->fault = option->obstacle != NULL;
    row->open = line;
    table_optional(table, ROLE_TEXT, method->name);
    table_show(table, ROLE_TEXT, "%s", method->title);
    table_text(table, method->isolates ? ROLE_GOOD : ROLE_WARNING, "%s", method->isolation);
    table_number(table, option->obstacle ? -1 : option->memory);
    table_show(table, ROLE_TEXT, "%s",
               option->obstacle ? "-" : quantity_round_bytes(table->arena, option->memory));
    for (size_t i = 0; i < COUNT_OF(numbers); i++) {
        table_number(table, option->obstacle ? -1 : numbers[i]);
        if (option->obstacle)
            table_show(table, ROLE_MUTED, "-");
    }
    table_list(table, ROLE_TEXT, &option->nodes, " ");
    if (option->obstacle)
        table_show(table, ROLE_ERROR, "✗ not possible");
    table_flag(table, !option->obstacle);
    table_flag(table, method->isolates);
    table_list(table, ROLE_TEXT, &option->resources, " ");
    table_optional(table, ROLE_TEXT, line ? invocation(table->arena, line) : NULL);
    table_optional(table, ROLE_TEXT, option->obstacle);
    table_json(table, findings_json(findings));
}

static void put_line(struct page *page, enum role role, const char *mark, const char *text)
{
    page_line(page, role, "  %s", mark);
    page_hang(page);
    page_put(page, role, "%s", text);
}

static void describe_option(struct page *page, const struct seat_option *option, const char *line,
                            const struct findings *findings)
{
    const struct method *method = &methods[option->request.method];
    struct arena *arena = page->arena;

    page_gap(page);
    page_line(page, ROLE_HEADING, "%s ", method->title);
    page_put(page, ROLE_TEXT, "%s", method->meaning);
    if (option->obstacle)
        put_line(page, ROLE_ERROR, "✗ ", arena_printf(arena, "Not possible: %s", option->obstacle));
    else if (line)
        put_line(page, ROLE_ACCENT, "", invocation(arena, line));
    else
        put_line(page, ROLE_GOOD, "✓ ",
                 arena_printf(arena, "Nothing needs to change: %lld %s are free",
                              (long long)option->seats,
                              strings_phrase(arena, &option->resources, 3)));
    for (size_t i = 0; i < findings->list.count && i < MOST_EVIDENCE; i++)
        put_line(page, severity_role(findings->list.items[i].severity),
                 arena_printf(arena, "%s ", severity_mark(findings->list.items[i].severity)),
                 findings->list.items[i].summary);
    if (findings->list.count > MOST_EVIDENCE)
        put_line(page, ROLE_MUTED, "",
                 arena_printf(arena, "and %zu more, which its review shows",
                              findings->list.count - MOST_EVIDENCE));
    if (option->near_miss)
        put_line(page, ROLE_MUTED, "· ",
                 arena_printf(arena,
                              "A %s slice has only about %s; if that is enough, ask for "
                              "--memory %s",
                              option->near_miss,
                              quantity_round_bytes(arena, option->near_miss_memory),
                              quantity_format_bytes(arena, option->near_miss_memory)));
}

static bool simulate_share(const struct call *call, struct report *report, struct error *err)
{
    static const char *const left_out[] = { "the CPU and main memory that each user needs, and "
                                            "their quotas",
                                            NULL };
    struct seat_request request = { call_number(call, "count") };
    struct table *table = report_table(report, columns, "");
    const char *memory = call_text(call, "memory");
    string_list notes = strings_of(call->arena, left_out);
    struct gpu_operator *op;

    if (!quantity_parse(memory, QUANTITY_WHOLE, &request.memory) || request.memory < 1 << 20)
        return fail_field(err, "--memory", "\"%s\" is not an amount of memory such as 10Gi",
                          memory);
    if (!(op = operator_to_change(call->arena, call->source, call->cluster, err)))
        return false;
    report->negative = true;
    for (size_t i = 0; i < COUNT_OF(methods); i++) {
        struct seat_option option = whatif_seats(op, (enum share_method)i, request);
        struct findings findings = { .arena = report->arena };
        struct error why;
        const char *line;

        if (option.changes && !try_option(call, &option, &findings, &why))
            option = (struct seat_option){ option.request,
                                           .obstacle = arena_strdup(call->arena, why.message) };
        line = option.changes ? line_of(call, &option) : NULL;
        add_row(table, &option, line, &findings);
        describe_option(&report->page, &option, line, &findings);
        report->negative &= option.obstacle != NULL;
    }
    report->page_is_pane = true;
    report->json =
        arena_json(report->arena, json_pack("{sI sI so sO}", "count", (json_int_t)request.count,
                                            "memory", (json_int_t)request.memory, "options",
                                            rows_json(table), "unknown", report->unknown));
    if (call->cluster->stores[KIND_POD].coverage == COVERAGE_ABSENT)
        vec_push(call->arena, &notes, NO_PODS_NOTE);
    page_gap(&report->page);
    describe_not_modelled(report, &notes);
    report_unknown(report, call->cluster, KINDS_SHARING);
    return true;
}

const struct command share_commands[] = {
    { "simulate share", "Propose nodes and a way to share their GPUs among so many users",
      seats_form, KINDS_IMPACT | KINDS_SHARING, simulate_share },
    { 0 },
};
