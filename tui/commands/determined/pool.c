/* `determined pool`. */
#include "tui/commands/determined/determined.h"

#include "core/change/local.h"
#include "core/encoding/yaml_write.h"

struct editing {
    struct deployment deployment;
    struct pool_file file;
    struct findings before;
    const char *name;
};

static bool open_pools(const struct call *call, const struct plan *plan, struct editing *editing,
                       struct error *err)
{
    const char *path = values_text(&call->values, "filename"),
               *text = plan_file_text(plan, path, err);
    size_t line;

    *editing =
        (struct editing){ .before.arena = call->arena, .name = values_text(&call->values, "pool") };
    if (!text || !open_deployment(call, false, &editing->deployment, err) ||
        !pool_file_read(call->arena, path, text, &editing->file, err))
        return false;
    if (!pool_file_check_spaces(&editing->file, &line, err))
        return fail_at(err, "%s:%zu: ", path, line);
    examine_pools(&editing->file, &editing->deployment, &editing->before);
    return true;
}

static void add_row(struct table *table, const struct pool_file *file, const struct pool *pool,
                    const struct pool_shape *shape)
{
    const struct machine *machine = &shape->machine;
    json_t *provider =
        !shape->provisioned
            ? json_null()
            : json_pack("{so so so sb sI sI}", "machineType", doc_string(machine->type), "gpuType",
                        doc_string(machine->gpu), "gpuNum", known_or_null(machine->gpus),
                        "preemptible", shape->preemptible, "minInstances",
                        (json_int_t)shape->min_agents, "maxInstances",
                        (json_int_t)shape->max_agents);

    table_row(table, (struct target){ NULL, "", pool->name });
    table_text(table, ROLE_TEXT, "%s", pool->name);
    table_text(table, ROLE_TEXT, "%s", shape->provisioned ? machine->type : "(static)");
    table_text(table, ROLE_TEXT, "%s",
               machine->gpus < 0 ? "?"
               : shape->provisioned && machine->gpus
                   ? arena_printf(table->arena, "%lld × %s", (long long)machine->gpus, machine->gpu)
                   : "");
    table_text(table, ROLE_TEXT, "%s",
               shape->provisioned
                   ? arena_printf(table->arena, "%lld to %lld", (long long)shape->min_agents,
                                  (long long)shape->max_agents)
                   : "");
    table_optional(table, ROLE_MUTED, pool_default_role(file, pool->name));
    table_json(table, provider);
}

bool list_pools(const struct call *call, struct report *report, struct error *err)
{
    static const struct column columns[] = {
        { "POOL", "name", .help = "The resource pool" },
        { "MACHINE", .help = "The machine type of its agents" },
        { "GPUS", .help = "The GPUs of each agent" },
        { "AGENTS", .help = "The least and the most agents" },
        { "DEFAULT FOR", "defaultFor",
          .help = "The kinds of task that go there unless they name a pool" },
        { NULL, "provider" },
        { 0 },
    };
    struct table *table = report_table(report, columns, "There are no pools.");
    struct editing editing;
    pool_list pools;

    if (!open_pools(call, plan_new(call->arena, call->source), &editing, err))
        return false;
    pools = pools_of(&editing.file);
    vec_each(pool, &pools) {
        struct pool_shape shape = pool_shape_of(&editing.file, pool, &editing.deployment);

        add_row(table, &editing.file, pool, &shape);
    }
    if (strstr(pool_file_text(&editing.file), "{{"))
        page_line(&report->page, ROLE_MUTED,
                  "What the template takes from det's flags is shown %s.",
                  editing.deployment.saved ? "as saved" : "at their defaults");
    page_findings(&report->page, &editing.before);
    return true;
}

static const char *yaml_scalar(struct arena *arena, const char *text)
{
    const char *plain = trimmed(arena, yaml_text(arena, arena_json(arena, doc_string(text))));

    return streq(plain, text) ? plain : doc_dump(arena, arena_json(arena, doc_string(text)));
}

static bool set_fields(const struct call *call, struct editing *editing, struct error *err)
{
    for (const struct field *field = call->command->form; field->name; field++) {
        const char *text = values_text(&call->values, field->name);

        if (text && strstr(text, "{{"))
            return fail_field(err, arena_printf(call->arena, "--%s", field->name),
                              "the template would read {{ as an action");
        if (text && field->path &&
            !pool_set(&editing->file, editing->name, field->path,
                      field->type == FIELD_TEXT ? yaml_scalar(call->arena, text) : text, err))
            return false;
    }
    return true;
}

static bool save_pools(struct plan *plan, const struct editing *editing, struct error *err)
{
    struct findings after = { .arena = plan->arena };
    struct target target = { NULL, "", resolved_path(plan->arena, editing->file.path) };

    examine_pools(&editing->file, &editing->deployment, &after);
    vec_each(finding, &after.list) {
        bool is_new = true;

        vec_each(old, &editing->before.list)
            is_new &= !streq(old->summary, finding->summary);
        if (is_new)
            finding_add(&plan->findings, finding->severity, finding->cause, target, "%s",
                        finding->summary);
    }
    finding_add(
        &plan->findings, SEVERITY_WARNING, CAUSE_MASTER_REPLACED, target,
        "The next `up` with this file is expected to replace the master VM; the database survives");
    return plan_write_file(plan, editing->file.path, pool_file_text(&editing->file), 0644, err);
}

bool add_pool(const struct call *call, struct plan *plan, struct error *err)
{
    static const char *const defaults[][2] = { { "machine_type", "n1-standard-32" },
                                               { "gpu_type", "nvidia-tesla-t4" },
                                               { "gpu_num", "4" },
                                               { "preemptible", "false" } };
    struct editing editing;

    if (!open_pools(call, plan, &editing, err))
        return false;
    if (!streq(yaml_scalar(call->arena, editing.name), editing.name))
        return fail_field(err, "--pool",
                          "\"%s\" would not read as a name in YAML; use letters, digits and dashes",
                          editing.name);
    if (!pool_add(&editing.file, editing.name, err))
        return false;
    for (size_t i = 0; i < COUNT_OF(defaults); i++)
        if (!pool_set(&editing.file, editing.name,
                      arena_printf(call->arena, "provider.instance_type.%s", defaults[i][0]),
                      defaults[i][1], err))
            return false;
    return set_fields(call, &editing, err) && save_pools(plan, &editing, err);
}

bool edit_pool(const struct call *call, struct plan *plan, struct error *err)
{
    struct editing editing;
    struct pool pool;

    return open_pools(call, plan, &editing, err) &&
           pool_find(&editing.file, editing.name, &pool, err) && set_fields(call, &editing, err) &&
           save_pools(plan, &editing, err);
}

bool remove_pool(const struct call *call, struct plan *plan, struct error *err)
{
    struct editing editing;
    struct pool pool;
    const char *role;

    if (!open_pools(call, plan, &editing, err) ||
        !pool_find(&editing.file, editing.name, &pool, err))
        return false;
    if ((role = pool_default_role(&editing.file, editing.name)))
        finding_add(&plan->findings, SEVERITY_ERROR, CAUSE_IN_USE,
                    (struct target){ NULL, "", resolved_path(call->arena, editing.file.path) },
                    "%s is the default %s pool, so tasks that name no pool would be refused",
                    editing.name, role);
    pool_remove(&editing.file, &pool);
    return save_pools(plan, &editing, err);
}
