#include "core/determined/deploy.h"

#include "core/change/local.h"
#include "core/model/names.h"
#include "core/model/resources.h"

#include <unistd.h>

#define TEMPLATE_FLAG "master-config-template-path"
#define INSTALL_HINT "install it with `pip install determined==0.38.0`; it also needs Terraform"

static struct target target_of(const struct deployment *deployment)
{
    return file_target(deployment->folder);
}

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
    finding_add(findings, SEVERITY_ERROR, CAUSE_DETERMINED_SETTING, target_of(deployment),
                "--%s \"%s\" %s", flag, deployment_get(deployment, flag), why);
}

static void examine_names(struct findings *findings, const struct deployment *deployment)
{
    static const char *const reserved[] = { "managed-by", "determined-master-host",
                                            "determined-master-port", "determined-resource-pool" };
    const char *id = deployment_get(deployment, "cluster-id"),
               *zone = deployment_get(deployment, "zone");
    const char *prefix = arena_printf(findings->arena, "%s-", deployment_get(deployment, "region"));

    if (strlen(id) < 2 || strlen(id) > 26 ||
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
            finding_add(findings, SEVERITY_ERROR, CAUSE_DETERMINED_SETTING, target_of(deployment),
                        "The label %s is reserved for Determined's own use", reserved[i]);
}

static void examine_values(struct findings *findings, const struct deployment *deployment,
                           const struct pool_file *template)
{
    const char *scheduler = deployment_get(deployment, "scheduler-type"),
               *key = deployment_get(deployment, "keypath");
    int64_t seconds, port = deployment_number(deployment, "port");

    if (!go_duration(deployment_get(deployment, "operation-timeout-period"), &seconds))
        refuse(findings, deployment, "operation-timeout-period",
               "is not a duration such as 90s or 1h30m");
    if (deployment_number(deployment, "disk-size") < 100)
        refuse(findings, deployment, "disk-size", "is below the 100 GB that the master demands");
    if (deployment_number(deployment, "max-aux-containers-per-agent") < 0)
        refuse(findings, deployment, "max-aux-containers-per-agent", "is negative");
    if (port < 1 || port > 65535)
        refuse(findings, deployment, "port", "is not a port");
    if (!streq(scheduler, "fair_share") && !streq(scheduler, "priority"))
        refuse(findings, deployment, "scheduler-type",
               "would stop the master from starting; use fair_share or priority");
    if (!*deployment_get(deployment, "cpu-env-image") !=
        !*deployment_get(deployment, "gpu-env-image"))
        refuse(findings, deployment, "gpu-env-image",
               "and --cpu-env-image go together: give both or neither");
    if (*key && access(key, R_OK) != 0)
        refuse(findings, deployment, "keypath", "cannot be read");
    if (streq(scheduler, "priority") &&
        (!template->path || strstr(pool_file_text(template), "scheduler.preemption_enabled")))
        finding_add(findings, SEVERITY_WARNING, CAUSE_DETERMINED_SETTING, target_of(deployment),
                    "With the priority scheduler the template reads scheduler.preemption_enabled, "
                    "which det does not supply, so the master is expected not to start");
    for (const struct det_setting *setting = det_settings; setting->flag; setting++) {
        const char *value = deployment_get(deployment, setting->flag);

        if (setting->type == SETTING_TRUTH && det_truth(value) &&
            !strcasestr(" true t yes y on 1 ", arena_printf(findings->arena, " %s ", value)))
            finding_add(findings, SEVERITY_WARNING, CAUSE_DETERMINED_SETTING, target_of(deployment),
                        "det reads --%s \"%s\" as true", setting->flag, value);
    }
}

static void count_gpus(struct findings *findings, const struct deployment *deployment,
                       const struct pool_shape *shape, resource_list *quotas)
{
    const char *quota = gpu_quota_name(findings->arena, shape->machine.gpu, shape->preemptible);

    if (!quota || !shape->provisioned || shape->machine.gpus <= 0 || shape->max_agents <= 0)
        return;
    if (!resources_find(quotas, quota))
        examine_gpu_zone(findings, target_of(deployment), shape->machine.gpu,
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
    examine_values(findings, deployment, &template);
    if (template.path) {
        examine_pools(&template, deployment, findings);
        pools = pools_of(&template);
    } else {
        examine_pool_shape(findings, target_of(deployment), "The compute pool", &compute);
        examine_machine(findings, target_of(deployment), "An aux agent", &aux.machine);
        count_gpus(findings, deployment, &compute, &quotas);
    }
    vec_each(pool, &pools) {
        struct pool_shape shape = pool_shape_of(&template, pool, deployment);

        count_gpus(findings, deployment, &shape, &quotas);
    }
    vec_each(quota, &quotas)
        finding_add(findings, SEVERITY_NOTE, CAUSE_DETERMINED_QUOTA, target_of(deployment),
                    "At full size it needs a quota of %lld %s in %s", (long long)quota->amount,
                    quota->name, deployment_get(deployment, "region"));
    return true;
}

/* The template's path is not saved, only its text, so that has to become a file again. */
static bool restore_template(struct plan *plan, struct deployment *deployment, struct error *err)
{
    const char *text = doc_text(deployment->saved, "master_config_template"),
               *path = arena_printf(plan->arena, "%s/saved-master.yaml.tmpl", deployment->folder);

    if (!*text || *deployment_get(deployment, TEMPLATE_FLAG))
        return true;
    json_object_set_new(deployment->values, TEMPLATE_FLAG, doc_string(path));
    return plan_write_file(plan, path, text, 0600, err);
}

static bool password_is_sound(const char *password, struct error *err)
{
    if (strlen(password) < 8 || strlen(password) > 256 || !strpbrk(password, DECIMAL_DIGITS) ||
        !strpbrk(password, "abcdefghijklmnopqrstuvwxyz") ||
        !strpbrk(password, "ABCDEFGHIJKLMNOPQRSTUVWXYZ"))
        return fail_field(err, "--password-file",
                          "the password needs 8 to 256 characters, with an upper-case letter, a "
                          "lower-case letter and a digit");
    return (!strpbrk(password, "$`\\\"'\r\n") && !strstr(password, ": ") &&
            !strstr(password, " #")) ||
           fail_field(err, "--password-file",
                      "the master's start-up script would corrupt a password with $, a backquote, "
                      "a backslash, a quote, \": \" or \" #\"");
}

/* det asks for the password only of a new cluster with its state in a bucket, and never for the
 * database's. */
static bool pass_secrets(struct plan *plan, const struct deployment *deployment,
                         const char *password, struct run_request *request, struct error *err)
{
    const char *database = text_or(doc_text(deployment->saved, "db_password"), "postgres");
    bool local_state =
        access(arena_printf(plan->arena, "%s/terraform.tfstate", deployment->folder), F_OK) == 0;

    if (password && !password_is_sound(password, err))
        return false;
    password =
        password ? password : text_or(doc_text(deployment->saved, "initial_user_password"), NULL);
    if (!password && !deployment->saved && !local_state)
        return fail_field(err, "--password-file",
                          "is required for a new cluster: a file with the first password of its "
                          "users admin and determined");
    request->input = password ? arena_printf(plan->arena, "%s\n%s\n", password, password) : NULL;
    request->shown = strings_copy(plan->arena, &request->argv);
    if (!streq(database, "postgres")) {
        vec_push(plan->arena, &request->argv,
                 arena_printf(plan->arena, "--db-password=%s", database));
        vec_push(plan->arena, &request->shown, "--db-password=********");
        finding_add(&plan->findings, SEVERITY_ERROR, CAUSE_SECRET_EXPOSED, target_of(deployment),
                    "det takes the saved database password only as a flag, where other users of "
                    "this machine can see it; leaving it out would reset it");
    }
    return true;
}

bool plan_deployment_up(struct plan *plan, struct deployment *deployment, const char *password,
                        struct error *err)
{
    struct run_request *request = arena_new(plan->arena, struct run_request);
    const char *saved_id = doc_text(deployment->saved, "cluster_id");

    if (*saved_id && !streq(saved_id, deployment_get(deployment, "cluster-id")))
        return fail_field(err, "--cluster-id",
                          "%s belongs to the cluster %s, which det would lose track of; use "
                          "another --local-state-path",
                          deployment->folder, saved_id);
    if (!examine_deployment(plan, deployment, err) || !restore_template(plan, deployment, err))
        return false;
    *request = (struct run_request){ deployment_argv(deployment), .install_hint = INSTALL_HINT };
    if (!pass_secrets(plan, deployment, password, request, err))
        return false;
    if (*saved_id)
        finding_add(&plan->findings, SEVERITY_WARNING, CAUSE_MASTER_REPLACED, target_of(deployment),
                    "This is expected to replace the master VM if a pool has changed, or if the "
                    "first password was given before; the database and its users survive");
    finding_add(&plan->findings, SEVERITY_WARNING, CAUSE_IRREVERSIBLE, target_of(deployment),
                "det creates resources that GCP bills for, and this cannot be undone from here");
    plan_run(plan, request);
    return true;
}

bool plan_deployment_down(struct plan *plan, const struct deployment *deployment, const char *id,
                          struct error *err)
{
    struct run_request *request = arena_new(plan->arena, struct run_request);
    const char *saved_id = doc_text(deployment->saved, "cluster_id");
    bool own_filestore = !det_truth(deployment_get(deployment, "no-filestore")) &&
                         !*deployment_get(deployment, "filestore-address");

    if (!*saved_id)
        return fail(err, ERROR_NOT_FOUND,
                    "%s holds no deployment; name its folder with --local-state-path",
                    deployment->folder);
    /* det ignores --cluster-id here, and destroys whichever cluster the folder names. */
    if (id && !streq(id, saved_id))
        return fail_field(err, "--cluster-id", "%s belongs to the cluster %s, not to %s",
                          deployment->folder, saved_id, id);
    request->argv = request->shown = strings_of(
        plan->arena, (const char *[]){ "det", "deploy", "gcp", "down", "--local-state-path",
                                       deployment->folder, "--yes", NULL });
    request->confirmation = saved_id;
    request->install_hint = INSTALL_HINT;
    finding_add(&plan->findings, SEVERITY_WARNING, CAUSE_IRREVERSIBLE, target_of(deployment),
                "This destroys the cluster %s in the project %s, for good", saved_id,
                deployment_get(deployment, "project-id"));
    finding_evidence(&plan->findings, "The master VM and every agent, with whatever runs on them");
    finding_evidence(&plan->findings, "The database, with all experiments and users");
    finding_evidence(&plan->findings, "The checkpoint bucket, with everything in it");
    if (own_filestore)
        finding_evidence(&plan->findings, "The Filestore that det created, with its files");
    plan_run(plan, request);
    return true;
}
