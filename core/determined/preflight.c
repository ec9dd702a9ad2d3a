/* What det does not check, and would show only once the resources are made and billed. */
#include "core/determined/deploy.h"

#include "core/change/local.h"
#include "core/model/names.h"
#include "core/model/resources.h"

#include <unistd.h>

enum { SHORTEST_ID = 2, LONGEST_ID = 26 };

bool deployment_template(const struct plan *plan, const struct deployment *deployment,
                         struct pool_file *file, struct error *err)
{
    const char *path = deployment_get(deployment, TEMPLATE_FLAG);
    const char *text = *path ? plan_file_text(plan, path, err)
                             : doc_text(deployment->saved, "master_config_template");

    *file = (struct pool_file){ 0 };
    return text && (!*text || pool_file_read(plan->arena, text_or(path, "the saved template"), text,
                                             file, err));
}

static void refuse(struct findings *findings, const struct deployment *deployment, const char *flag,
                   const char *why)
{
    finding_add(findings, SEVERITY_ERROR, CAUSE_DETERMINED_SETTING, deployment_target(deployment),
                "--%s \"%s\" %s", flag, deployment_get(deployment, flag), why);
}

static void examine_names(struct findings *findings, const struct deployment *deployment)
{
    static const char *const reserved[] = { "managed-by", "determined-master-host",
                                            "determined-master-port", "determined-resource-pool" };
    const char *id = deployment_get(deployment, "cluster-id"),
               *zone = deployment_get(deployment, "zone");
    const char *prefix = arena_printf(findings->arena, "%s-", deployment_get(deployment, "region"));

    if (strlen(id) < SHORTEST_ID || strlen(id) > LONGEST_ID ||
        name_complaint(findings->arena, NAME_DNS_LABEL,
                       arena_printf(findings->arena, "det-%s", id)))
        refuse(findings, deployment, "cluster-id",
               "must be 2 to 26 lower-case letters, digits and dashes, and not end with a dash: it "
               "also names a service account");
    if (!starts_with(zone, prefix) || strlen(zone) != strlen(prefix) + 1)
        refuse(findings, deployment, "zone",
               arena_printf(findings->arena, "is not a zone of the region %s",
                            deployment_get(deployment, "region")));
    for (size_t i = 0; i < COUNT_OF(reserved); i++)
        if (json_object_get(deployment->labels, reserved[i]))
            finding_add(findings, SEVERITY_ERROR, CAUSE_DETERMINED_SETTING,
                        deployment_target(deployment),
                        "The label %s is reserved for Determined's own use", reserved[i]);
}

static void examine_values(struct findings *findings, const struct deployment *deployment)
{
    const char *scheduler = deployment_get(deployment, "scheduler-type"),
               *key = deployment_get(deployment, "keypath"),
               *filestore = deployment_get(deployment, "filestore-address");
    int64_t seconds, port = deployment_number(deployment, "port");

    if (!go_duration(deployment_get(deployment, "operation-timeout-period"), &seconds))
        refuse(findings, deployment, "operation-timeout-period",
               "is not a duration such as 90s or 1h30m");
    if (deployment_number(deployment, "disk-size") < LEAST_DISK_GB)
        refuse(findings, deployment, "disk-size", "is below the 100 GB that the master requires");
    if (deployment_number(deployment, "max-aux-containers-per-agent") < 0)
        refuse(findings, deployment, "max-aux-containers-per-agent", "is negative");
    if (port < 1 || port > UINT16_MAX)
        refuse(findings, deployment, "port", "is not a port");
    if (!streq(scheduler, "fair_share") && !streq(scheduler, "priority"))
        refuse(findings, deployment, "scheduler-type",
               "would stop the master from starting; use fair_share or priority");
    if (!*deployment_get(deployment, "cpu-env-image") !=
        !*deployment_get(deployment, "gpu-env-image"))
        refuse(findings, deployment, "gpu-env-image",
               "and --cpu-env-image go together: give both or neither");
    if (*filestore && (*filestore == ':' || !strstr(filestore, ":/")))
        refuse(findings, deployment, "filestore-address",
               "is not IP:/SHARE, so no agent could mount it");
    if (*key && access(key, R_OK) != 0)
        refuse(findings, deployment, "keypath", "cannot be read");
}

/* What det accepts, but does not do as one would expect. */
static void examine_side_effects(struct findings *findings, const struct deployment *deployment,
                                 const struct pool_file *template)
{
    const char *old_region = doc_text(deployment->saved, "region");

    if (*old_region && !streq(old_region, deployment_get(deployment, "region")))
        finding_add(findings, SEVERITY_WARNING, CAUSE_DETERMINED_SETTING,
                    deployment_target(deployment),
                    "The cluster was deployed in %s; to move it, Determined advises `down` first",
                    old_region);
    if (streq(deployment_get(deployment, "scheduler-type"), "priority") &&
        (!template->path || strstr(pool_file_text(template), "scheduler.preemption_enabled")))
        finding_add(findings, SEVERITY_WARNING, CAUSE_DETERMINED_SETTING,
                    deployment_target(deployment),
                    "With the priority scheduler the template reads scheduler.preemption_enabled, "
                    "which det does not supply, so the master is expected not to start");
    for (const struct det_setting *setting = det_settings; setting->flag; setting++) {
        const char *value = deployment_get(deployment, setting->flag);

        if (setting->type == SETTING_TRUTH && det_truth(value) &&
            !strcasestr(" true t yes y on 1 ", arena_printf(findings->arena, " %s ", value)))
            finding_add(findings, SEVERITY_WARNING, CAUSE_DETERMINED_SETTING,
                        deployment_target(deployment), "det reads --%s \"%s\" as true",
                        setting->flag, value);
    }
}

static void examine_default_pools(struct findings *findings, const struct pool_file *template)
{
    for (const char *const *role = pool_roles; *role; role++) {
        const char *name = pool_default(template, *role);
        struct pool pool;
        struct error ignored;

        if (name && !pool_find(template, name, &pool, &ignored))
            finding_add(findings,
                        streq(name, UNNAMED_DEFAULT_POOL) ? SEVERITY_WARNING : SEVERITY_ERROR,
                        CAUSE_DETERMINED_POOL, file_target(template->path),
                        "The default %s pool, %s, does not exist, so tasks that name no pool would "
                        "be refused",
                        *role, name);
    }
}

static void count_gpus(struct findings *findings, const struct deployment *deployment,
                       const struct pool_shape *shape, resource_list *quotas)
{
    const char *quota = gpu_quota_name(findings->arena, shape->machine.gpu, shape->preemptible);

    if (!quota || !shape->provisioned || shape->machine.gpus <= 0 || shape->max_agents <= 0)
        return;
    if (!resources_find(quotas, quota))
        examine_gpu_zone(findings, deployment_target(deployment), shape->machine.gpu,
                         deployment_get(deployment, "zone"));
    resources_add(findings->arena, quotas,
                  &(resource_list){ &(struct resource){ quota, shape->machine.gpus }, 1 },
                  shape->max_agents);
}

bool examine_deployment(struct plan *plan, const struct deployment *deployment, struct error *err)
{
    struct findings *findings = &plan->findings;
    struct pool_shape compute = flag_pool_shape(deployment, false),
                      aux = flag_pool_shape(deployment, true);
    resource_list quotas = { 0 };
    struct pool_file template;
    pool_list pools = { 0 };

    if (!*deployment_get(deployment, "cluster-id") || !*deployment_get(deployment, "project-id"))
        return fail(err, ERROR_USAGE,
                    "--cluster-id and --project-id are required, since %s holds no deployment; "
                    "--local-state-path names another folder",
                    deployment->folder);
    if (!deployment_template(plan, deployment, &template, err))
        return false;
    examine_names(findings, deployment);
    examine_values(findings, deployment);
    examine_side_effects(findings, deployment, &template);
    examine_master_machine(findings, deployment_target(deployment),
                           deployment_get(deployment, "master-instance-type"));
    if (template.path) {
        examine_pools(&template, deployment, findings);
        examine_default_pools(findings, &template);
        pools = pools_of(&template);
    } else {
        examine_pool_shape(findings, deployment_target(deployment), "The compute pool", &compute);
        examine_machine(findings, deployment_target(deployment), "An aux agent", &aux.machine);
        count_gpus(findings, deployment, &compute, &quotas);
    }
    vec_each(pool, &pools) {
        struct pool_shape shape = pool_shape_of(&template, pool, deployment);

        count_gpus(findings, deployment, &shape, &quotas);
    }
    vec_each(quota, &quotas)
        finding_add(findings, SEVERITY_NOTE, CAUSE_DETERMINED_QUOTA, deployment_target(deployment),
                    "At full size it needs a quota of %lld %s in %s", (long long)quota->amount,
                    quota->name, deployment_get(deployment, "region"));
    return true;
}
