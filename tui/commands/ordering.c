#include "tui/commands/ordering.h"

#include "core/model/dashboard/dashboard.h"

bool put_dashboard_list(struct plan *plan, const char *path, const string_list *names,
                        struct error *err)
{
    const struct object *config = dashboard_config(plan->after);
    json_t *doc;

    if (!config)
        return cluster_require(plan->after, KIND_BIT(KIND_DASHBOARD_CONFIG), err) &&
               fail(err, ERROR_NOT_FOUND,
                    "this setting is kept in %s of the OdhDashboardConfig odh-dashboard-config, "
                    "and the cluster does not have exactly one",
                    path);
    if (!(doc = plan_edit(plan, config->id, err)))
        return false;
    if (names->count > 0 || doc_at(doc, path))
        doc_set(doc, path, doc_string_array(names));
    return plan_put(plan, doc, err);
}

bool move_in_dashboard_list(const struct call *call, struct plan *plan, const char *path,
                            const string_list *names, const char *name, struct error *err)
{
    size_t position = (size_t)values_number(&call->values, "position", 1);
    string_list moved = { 0 };

    if (position > names->count)
        return fail_field(err, "--position", "must be from 1 to %zu", names->count);
    if (streq(names->items[position - 1], name))
        return true;
    vec_each(other, names) {
        if (moved.count + 1 == position)
            vec_push(call->arena, &moved, name);
        if (!streq(*other, name))
            vec_push(call->arena, &moved, *other);
    }
    strings_add_once(call->arena, &moved, name);
    return put_dashboard_list(plan, path, &moved, err);
}
