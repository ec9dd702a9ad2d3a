#include "core/determined/pools.h"

struct pool_shape flag_pool_shape(const struct deployment *deployment, bool aux)
{
    return (struct pool_shape){
        .machine = { deployment_get(deployment, aux ? "aux-agent-instance-type"
                                                    : "compute-agent-instance-type"),
                     aux ? "" : deployment_get(deployment, "gpu-type"),
                     aux ? 0 : deployment_number(deployment, "gpu-num") },
        .provisioned = true,
        .preemptible = det_truth(deployment_get(deployment, "preemptible")),
        .cpu_slots = !aux,
        .aux_containers = aux ? deployment_number(deployment, "max-aux-containers-per-agent") : 0,
        .min_agents = deployment_number(deployment, "min-dynamic-agents"),
        .max_agents = deployment_number(deployment, "max-dynamic-agents"),
        .idle_period = deployment_get(deployment, "max-idle-agent-period"),
        .starting_period = deployment_get(deployment, "max-agent-starting-period"),
        .provider = "gcp",
        /* Any other word is a fault of the flag, and is reported as that. */
        .scheduler = streq(deployment_get(deployment, "scheduler-type"), "priority") ? "priority"
                                                                                     : "fair_share",
        .fitting_policy = "best",
        .preempts = det_truth(deployment_get(deployment, "preemption-enabled")),
        .launch_error = true,
    };
}

static int64_t number_field(const struct pool_file *file, const struct pool *pool, const char *path,
                            int64_t from_flags, int64_t otherwise)
{
    const char *text = pool_field(file, pool, path,
                                  arena_printf(file->arena, "%lld", (long long)from_flags), NULL);

    return text ? det_number(text) : otherwise;
}

/* A pool's own scheduler replaces the master's whole, with the defaults for what it leaves out. */
static void read_scheduler(const struct pool_file *file, const struct pool *pool,
                           const struct pool *master, const struct pool_shape *flags,
                           struct pool_shape *shape)
{
    bool own = !json_is_null(doc_at(pool->doc, "scheduler")) &&
               pool_field(file, pool, "scheduler", "", NULL);
    const char *path = own ? "scheduler" : "resource_manager.scheduler";
    const struct pool *owner = own ? pool : master;
    struct arena *arena = file->arena;

    shape->scheduler =
        text_or(pool_field(file, owner, arena_printf(arena, "%s.type", path), flags->scheduler, ""),
                "priority");
    shape->fitting_policy = text_or(
        pool_field(file, owner, arena_printf(arena, "%s.fitting_policy", path), "", ""), "best");
    shape->preempts = det_truth(pool_field(file, owner, arena_printf(arena, "%s.preemption", path),
                                           flags->preempts ? "true" : "", ""));
}

/* The last argument of each field is the master's default. */
struct pool_shape pool_shape_of(const struct pool_file *file, const struct pool *pool,
                                const struct deployment *deployment)
{
    const char *splice = pool_splice(file, pool, "provider.instance_type.gpu_num");
    struct pool_shape flags = flag_pool_shape(deployment, splice && strstr(splice, "aux_pool"));
    struct pool master = master_settings(file);
    int64_t flag_containers = flag_pool_shape(deployment, true).aux_containers;
    struct pool_shape shape = {
        .machine = { pool_field(file, pool, "provider.instance_type.machine_type",
                                flags.machine.type, "n1-standard-32"),
                     pool_field(file, pool, "provider.instance_type.gpu_type", flags.machine.gpu,
                                "nvidia-tesla-t4"),
                     number_field(file, pool, "provider.instance_type.gpu_num", flags.machine.gpus,
                                  4) },
        .provisioned = pool_field(file, pool, "provider", "", NULL) != NULL,
        .preemptible = det_truth(pool_field(file, pool, "provider.instance_type.preemptible",
                                            flags.preemptible ? "true" : "", "")),
        .cpu_slots = det_truth(pool_field(file, pool, "provider.cpu_slots_allowed", "", "")),
        .aux_containers =
            number_field(file, pool, "max_cpu_containers_per_agent", flag_containers, -1),
        .min_agents = number_field(file, pool, "provider.min_instances", flags.min_agents, 0),
        .max_agents = number_field(file, pool, "provider.max_instances", flags.max_agents, 5),
        .idle_period =
            pool_field(file, pool, "provider.max_idle_agent_period", flags.idle_period, "20m"),
        .starting_period = pool_field(file, pool, "provider.max_agent_starting_period",
                                      flags.starting_period, "20m"),
        .provider = pool_field(file, pool, "provider.type", "gcp", "gcp"),
        .launch_error =
            det_truth(text_or(pool_field(file, &master, "launch_error", "", ""), "true")),
    };

    /* The older key wins. */
    if (shape.aux_containers == -1)
        shape.aux_containers =
            number_field(file, pool, "max_aux_containers_per_agent", flag_containers, 100);
    if (!streq(shape.provider, "gcp"))
        shape.machine =
            (struct machine){ pool_field(file, pool, "provider.instance_type", "", ""), "",
                              number_field(file, pool, "provider.instance_slots", -1, -1) };
    read_scheduler(file, pool, &master, &flags, &shape);
    return shape;
}

void examine_pool_shape(struct findings *findings, struct target target, const char *subject,
                        const struct pool_shape *shape)
{
    const char *periods[] = { shape->idle_period, shape->starting_period };
    int64_t seconds;

    if (!streq(shape->scheduler, "priority") && !streq(shape->scheduler, "fair_share"))
        finding_add(findings, SEVERITY_ERROR, CAUSE_DETERMINED_POOL, target,
                    "%s has the scheduler %s, which would stop the master", subject,
                    shape->scheduler);
    if (!streq(shape->fitting_policy, "best") && !streq(shape->fitting_policy, "worst"))
        finding_add(findings, SEVERITY_ERROR, CAUSE_DETERMINED_POOL, target,
                    "%s has the fitting_policy %s, which would stop the master; use best or worst",
                    subject, shape->fitting_policy);
    if (!shape->provisioned)
        return;
    if (streq(shape->provider, "gcp"))
        examine_machine(findings, target, subject, &shape->machine);
    if (shape->max_agents < 1 || shape->min_agents < 0 || shape->min_agents > shape->max_agents ||
        shape->aux_containers < 0)
        finding_add(findings, SEVERITY_ERROR, CAUSE_DETERMINED_POOL, target,
                    "%s has %lld to %lld agents and %lld aux containers; the maximum must be at "
                    "least 1 and not below the minimum, and no number may be negative",
                    subject, (long long)shape->min_agents, (long long)shape->max_agents,
                    (long long)shape->aux_containers);
    for (size_t i = 0; i < COUNT_OF(periods); i++)
        if (!go_duration(periods[i], &seconds) || seconds == 0)
            finding_add(
                findings, SEVERITY_ERROR, CAUSE_DETERMINED_SETTING, target,
                "%s has the %s period \"%s\"; the master needs a duration such as 90s or 1h30m",
                subject, i ? "starting" : "idle", periods[i]);
}

/* What det's own provider block holds in 0.38.0, and what else the master takes for GCP. */
#define SPLICED_KEYS                                                                               \
    "agent_docker_image", "agent_docker_network", "base_config", "boot_disk_size",                 \
        "boot_disk_source_image", "boot_disk_type", "label_key", "label_value", "labels",          \
        "master_url", "max_agent_starting_period", "max_idle_agent_period", "max_instances",       \
        "min_instances", "name_prefix", "network_interface", "network_tags",                       \
        "operation_timeout_period", "service_account", "type", "use_cloud_logging"
#define OTHER_KEYS                                                                                 \
    "agent_config_file_contents", "agent_docker_runtime", "agent_fluent_image",                    \
        "agent_reconnect_attempts", "agent_reconnect_backoff", "container_startup_script",         \
        "cpu_slots_allowed", "instance_type", "launch_error_retries", "launch_error_timeout",      \
        "master_cert_name", "project", "startup_script", "zone"

static void examine_provider_keys(struct findings *findings, const struct pool_file *file,
                                  const struct pool *pool)
{
    struct arena *arena = file->arena;
    string_list keys = pool_keys(file, pool, "provider"),
                spliced = strings_of(arena, (const char *[]){ SPLICED_KEYS, NULL }),
                known = strings_of(arena, (const char *[]){ SPLICED_KEYS, OTHER_KEYS, NULL });
    const char *splice = pool_splice(file, pool, "provider.type");
    bool whole_block = splice && strstr(splice, "toYaml .resource_pools.gcp");

    vec_each(key, &keys) {
        if (!strings_contain(&known, *key))
            finding_add(findings, SEVERITY_ERROR, CAUSE_DETERMINED_POOL, file_target(file->path),
                        "The pool %s has the provider key %s, which would stop the master%s",
                        pool->name, *key, did_you_mean(arena, &known, *key));
        else if (whole_block && strings_contain(&spliced, *key))
            finding_add(findings, SEVERITY_WARNING, CAUSE_DETERMINED_POOL, file_target(file->path),
                        "The pool %s would have %s twice, since the template also inserts it",
                        pool->name, *key);
    }
}

static void examine_pool_keys(struct findings *findings, const struct pool_file *file,
                              const struct pool *pool)
{
    static const char *const fields[] = { "agent_reattach_enabled",
                                          "agent_reconnect_wait",
                                          "description",
                                          "max_aux_containers_per_agent",
                                          "max_cpu_containers_per_agent",
                                          "pool_name",
                                          "provider",
                                          "scheduler",
                                          "task_container_defaults",
                                          NULL };
    string_list keys = pool_keys(file, pool, ""), known = strings_of(file->arena, fields);

    vec_each(key, &keys)
        if (!strings_contain(&known, *key))
            finding_add(findings, SEVERITY_WARNING, CAUSE_DETERMINED_POOL, file_target(file->path),
                        "The pool %s has the key %s, which the master ignores%s", pool->name, *key,
                        did_you_mean(file->arena, &known, *key));
}

/* What the master demands of the values that a pool spells out, beyond those of its shape. */
static void examine_fields(struct findings *findings, const struct pool_file *file,
                           const struct pool *pool)
{
    const char *disk = pool_field(file, pool, "provider.boot_disk_size", NULL, NULL),
               *timeout = pool_field(file, pool, "provider.operation_timeout_period", NULL, NULL);
    struct target target = file_target(file->path);
    int64_t seconds;

    if (streq(pool_field(file, pool, "provider.type", "gcp", "gcp"), "gcp"))
        examine_provider_keys(findings, file, pool);
    if (disk && det_number(disk) < LEAST_DISK_GB)
        finding_add(findings, SEVERITY_ERROR, CAUSE_DETERMINED_POOL, target,
                    "The pool %s has the boot_disk_size %s; the master requires at least %d",
                    pool->name, disk, LEAST_DISK_GB);
    if (timeout && !go_duration(timeout, &seconds))
        finding_add(
            findings, SEVERITY_ERROR, CAUSE_DETERMINED_SETTING, target,
            "The pool %s has the timeout \"%s\"; the master needs a duration such as 90s or 1h30m",
            pool->name, timeout);
}

void examine_pools(const struct pool_file *file, const struct deployment *deployment,
                   struct findings *findings)
{
    struct target target = file_target(file->path);
    pool_list pools = pools_of(file);
    string_list names = { 0 };
    struct error err;
    size_t line;

    if (!pool_file_parses(file, &line, &err))
        finding_add(findings, SEVERITY_ERROR, CAUSE_DETERMINED_POOL, target,
                    "The master could not read line %zu of %s: %s", line, file->path, err.message);
    vec_each(pool, &pools) {
        struct pool_shape shape = pool_shape_of(file, pool, deployment);

        if (!*pool->name || strings_contain(&names, pool->name))
            finding_add(findings, SEVERITY_ERROR, CAUSE_DETERMINED_POOL, target,
                        "The pool at line %zu needs a pool_name of its own, on a line by itself",
                        pool->first + 1);
        if (!pool->conditional)
            vec_push(file->arena, &names, pool->name);
        examine_pool_shape(findings, target, arena_printf(file->arena, "The pool %s", pool->name),
                           &shape);
        examine_fields(findings, file, pool);
        examine_pool_keys(findings, file, pool);
        if (!streq(shape.provider, "gcp"))
            finding_add(findings, SEVERITY_NOTE, CAUSE_SKIPPED, target,
                        "The pool %s has the provider %s, whose machines and keys were not checked",
                        pool->name, shape.provider);
        if (shape.provisioned && shape.machine.gpus == 0 && !shape.cpu_slots &&
            shape.aux_containers == 0)
            finding_add(findings, SEVERITY_WARNING, CAUSE_DETERMINED_POOL, target,
                        "The pool %s can run no task: it has no GPUs, no cpu_slots_allowed and no "
                        "aux containers",
                        pool->name);
    }
}

string_list pool_not_modelled(const struct pool_file *file, const struct pool *pool)
{
    static const struct label effects[] = {
        { "provider.startup_script", "which adds to --boot-time" },
        { "provider.container_startup_script", "which adds to --boot-time" },
        { "provider.agent_config_file_contents", "which can change an agent's slots" },
        { "provider.launch_error_timeout", "since every launch is taken to succeed" },
        { "provider.base_config", "which can change the machine" },
    };
    struct arena *arena = file->arena;
    string_list notes = { 0 }, logic = pool_logic_lines(file, pool);

    for (size_t i = 0; i < COUNT_OF(effects); i++)
        if (!doc_is_empty(doc_at(pool->doc, effects[i].key)))
            vec_push(arena, &notes,
                     arena_printf(arena, "%s, %s", effects[i].key, effects[i].value));
    if (pool->conditional)
        vec_push(arena, &notes, "the template's condition around the pool, which is taken to hold");
    if (logic.count > 0)
        vec_push(arena, &notes,
                 arena_printf(arena,
                              "the template's logic at line%s %s: a value comes from det's flags, "
                              "and the last branch counts",
                              plural(logic.count), strings_phrase(arena, &logic, 5)));
    return notes;
}
