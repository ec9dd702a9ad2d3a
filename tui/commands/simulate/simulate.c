/* The table of `simulate` commands, and the overview that the Simulate view lists. */
#include "tui/commands/simulate/simulate.h"

#include "core/model/dashboard/dashboard.h"
#include "core/whatif/fit.h"
#include "core/whatif/nodes.h"
#include "forms/node_forms.h"
#include "forms/queue_forms.h"
#include "forms/simulate_forms.h"
#include "tui/commands/describe.h"
#include "tui/commands/simulate/packing.h"

static void add_room_row(const struct call *call, struct table *table,
                         struct simulation *simulation, const struct profile *profile)
{
    struct row *row = table_row(table, profile->object->id);

    table_text(table, ROLE_TEXT, "%s", profile->display_name);
    table_text(table, ROLE_MUTED, "%s",
               text_or(strings_join(call->arena, &profile->accelerators, ", "), "-"));
    for (int64_t count = 1; count <= 8; count *= 2) {
        int64_t room;

        if (count > 1 && profile->accelerators.count == 0) {
            table_json(table, NULL);
            table_show(table, ROLE_MUTED, "-");
            continue;
        }
        room = whatif_room(simulation, profile, call->namespace, count);

        table_number(table, room);
        row->fault |= count == 1 && room == 0;
    }
    table_text(table, ROLE_TEXT, "%s", profile->object->id.name);
    table_text(table, ROLE_TEXT, "%s", profile->object->id.namespace);
}

static bool simulate_room(const struct call *call, struct report *report, struct error *err)
{
    static const struct column columns[] = {
        { "PROFILE", .help = "A profile that is enabled" },
        { "IDENTIFIER", NULL, COLUMN_WHOLE, HELP_IDENTIFIER },
        { "CAN START WITH 1", "capacity.1", COLUMN_NUMBER,
          "How many more workloads with one accelerator each could start now", "ROOM x1" },
        { "WITH 2", "capacity.2", COLUMN_NUMBER, "The same with two each", "x2" },
        { "WITH 4", "capacity.4", COLUMN_NUMBER, "The same with four each", "x4" },
        { "WITH 8", "capacity.8", COLUMN_NUMBER, "The same with eight each", "x8" },
        { NULL, "name" },
        { NULL, "namespace" },
        { 0 },
    };
    struct table *table = report_table(report, columns, "There are no enabled profiles.");
    struct simulation *simulation = call_simulation(call);
    profile_list profiles = cluster_profiles(call->arena, call->cluster);

    (void)err;
    vec_each(profile, &profiles)
        if (profile->enabled && call_covers(call, profile->object->id.namespace))
            add_room_row(call, table, simulation, profile);
    report_unknown(report, call->cluster, KINDS_CAPACITY | KINDS_PROFILE);
    return true;
}

const struct command simulate_commands[] = {
    { "simulate fit", "Show whether and where a workload would start now", fit_form,
      KINDS_SIM | KINDS_ADMISSION | KINDS_PROFILE | KINDS_DASHBOARD | KIND_BIT(KIND_LOCAL_QUEUE),
      simulate_fit },
    { "simulate admit", "Show whether Kueue would admit a workload, and whether it then fits",
      admit_form, KINDS_SUBMISSION, simulate_admit },
    { "simulate room",
      "Count the workloads of 1, 2, 4 and 8 accelerators that each profile has room for", NULL,
      KINDS_SUBMISSION | KINDS_PROFILE, simulate_room },
    { "simulate drain", "Show where the pods of these nodes would go", nodes_form, KINDS_DRAIN,
      simulate_drain },
    { "simulate add-nodes", "Show which waiting pods would start with more nodes", add_nodes_form,
      KINDS_SIM, simulate_add_nodes },
    { "simulate packing", "Show how many whole nodes would be free if the scheduler packed pods",
      NULL, KINDS_SIM, simulate_packing },
    { 0 },
};
