/* Running det: its words, its secrets, and what the user must know first. */
#include "core/determined/deploy.h"

#include "core/change/local.h"

#include <unistd.h>

#define INSTALL_HINT "install it with `pip install determined==0.38.0`; it also needs Terraform"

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
        return fail_field(
            err, "--password-file",
            "a value is required for a new cluster: a file with the first password of its "
            "users admin and determined");
    request->input = password ? arena_printf(plan->arena, "%s\n%s\n", password, password) : NULL;
    request->shown = strings_copy(plan->arena, &request->argv);
    if (!streq(database, "postgres")) {
        vec_push(plan->arena, &request->argv,
                 arena_printf(plan->arena, "--db-password=%s", database));
        vec_push(plan->arena, &request->shown, "--db-password=********");
        finding_add(&plan->findings, SEVERITY_ERROR, CAUSE_SECRET_EXPOSED,
                    deployment_target(deployment),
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
        finding_add(&plan->findings, SEVERITY_WARNING, CAUSE_MASTER_REPLACED,
                    deployment_target(deployment),
                    "This is expected to replace the master VM if a pool has changed, or if the "
                    "first password was given before; the database and its users survive");
    finding_add(&plan->findings, SEVERITY_WARNING, CAUSE_IRREVERSIBLE,
                deployment_target(deployment),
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
    finding_add(&plan->findings, SEVERITY_WARNING, CAUSE_IRREVERSIBLE,
                deployment_target(deployment),
                "This destroys the cluster %s in the project %s, permanently", saved_id,
                deployment_get(deployment, "project-id"));
    finding_evidence(&plan->findings, "The master VM and every agent, with whatever runs on them");
    finding_evidence(&plan->findings, "The database, with all experiments and users");
    finding_evidence(&plan->findings, "The checkpoint bucket, with everything in it");
    if (own_filestore)
        finding_evidence(&plan->findings, "The Filestore that det created, with its files");
    plan_run(plan, request);
    return true;
}
