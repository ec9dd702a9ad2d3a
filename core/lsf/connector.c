#include "core/lsf/connector.h"

#include "core/change/local.h"
#include "core/encoding/yaml_read.h"
#include "core/lsf/edits.h"

#define CRD_NAME "paralleljobs.ibm.com"
#define CRD_FILE "parallelJob-v1alpha1.yaml"
#define TEMPLATE_FILE "example-template.yaml"

enum { LAST_MINOR_WITH_BETA_CRDS = 21 };

static void add_findings(struct plan *plan, const struct findings *findings)
{
    vec_each(finding, &findings->list)
        vec_push(plan->arena, &plan->findings.list, *finding);
}

/* NULL if it is not there, or out of a copy's reach. */
static const char *text_in_tree(const struct lsf_tree *tree, const char *path)
{
    const char *local = lsf_local_path(tree, path);
    struct error ignored;

    return local ? plan_file_text(tree->plan, local, &ignored) : NULL;
}

static void examine_template(struct plan *plan, const char *path, const char *text)
{
    struct target target = file_target(path);

    if (!strstr(text, "__NAME_PLACEHOLDER__"))
        finding_add(&plan->findings, SEVERITY_WARNING, CAUSE_LSF_TEMPLATE, target,
                    "The pod template lacks __NAME_PLACEHOLDER__, so each job would fail");
    if (!strstr(text, "NVIDIA_VISIBLE_DEVICES")) {
        finding_add(&plan->findings, SEVERITY_WARNING, CAUSE_LSF_TEMPLATE, target,
                    "The pod template does not set NVIDIA_VISIBLE_DEVICES, so its jobs would not "
                    "get LSF's GPUs");
        finding_remedy(&plan->findings,
                       "Set it through a fieldRef to the annotation lsf.ibm.com/gpuAlloc");
    }
}

static void examine_files(struct plan *plan, const struct lsf_tree *tree)
{
    const char *kubeconfig = lsf_get(tree, tree->conf, "", "LSB_KUBE_CONFIG");
    struct lsf_hosts hosts = lsf_hosts(tree);
    struct error ignored;
    json_t *sudoers = NULL;

    lsf_examine_host_list(tree, &hosts, &plan->findings);
    lsf_examine_settings(tree, &plan->findings);
    if (tree->sudoers)
        file_state(plan->arena, tree->sudoers->path, &sudoers, &ignored);

    vec_each(conf, &tree->files) {
        const char *live = *conf == tree->cluster || *conf == tree->resources || (*conf)->changed
                               ? lsf_live_copy(tree, *conf)
                               : NULL;

        if (!live)
            continue;
        finding_add(&plan->findings, (*conf)->changed ? SEVERITY_ERROR : SEVERITY_WARNING,
                    CAUSE_LSF_LIVE_CONFIG, conf_target(*conf),
                    "LSF loads the live configuration copy %s instead, which hides any edit of %s",
                    live, strrchr((*conf)->path, '/') + 1);
        finding_remedy(&plan->findings, "Merge that copy into the file, and remove it");
    }
    vec_each(path, &tree->unread_includes)
        finding_add(&plan->findings, SEVERITY_WARNING, CAUSE_SKIPPED, file_target(*path),
                    "The included file %s was not read, so what it defines may be repeated", *path);
    if (json_is_object(sudoers) &&
        (doc_integer(sudoers, "mode", 0) != 0600 || doc_integer(sudoers, "owner", 0) != 0))
        finding_add(&plan->findings, SEVERITY_WARNING, CAUSE_LSF_CONFIG, conf_target(tree->sudoers),
                    "lsf.sudoers should belong to root and have the mode 600");
    if (!text_in_tree(tree, kubeconfig))
        finding_add(&plan->findings, SEVERITY_WARNING, CAUSE_LSF_CONFIG, file_target(kubeconfig),
                    "Put a kubeconfig for LSF at %s, readable by %s alone", kubeconfig,
                    tree->admin);
    finding_add(
        &plan->findings, SEVERITY_WARNING, CAUSE_LSF_IMPERSONATION, conf_target(tree->conf),
        "With the connector's impersonation, anyone who may create pods can run as any LSF user");
}

static bool lacks(const struct plan *plan, enum kind_id id, const char *name)
{
    return cluster_knows(plan->after, KIND_BIT(id) | KIND_BIT(KIND_NODE)) &&
           !cluster_find(plan->after, id, "", name);
}

static bool has_kubernetes_host(const struct lsf_tree *tree)
{
    struct lsf_hosts hosts = lsf_hosts(tree);

    vec_each(host, &hosts.by_name)
        if (host->is_kubernetes)
            return true;
    return strstr(lsf_get(tree, tree->conf, "", "LSF_LOCAL_RESOURCES"), "resource kubernetes]") !=
           NULL;
}

bool lsf_check(struct plan *plan, const struct lsf_options *options, const char *version,
               struct error *err)
{
    struct findings *findings = &plan->findings;
    struct lsf_tree tree;
    struct lsf_edits edits;
    const char *template;

    if (!lsf_tree_open(plan, options, &tree, err) || !lsf_edit(&tree, &options->hosts, &edits, err))
        return false;
    lsf_examine_cluster(plan, &tree, version, SEVERITY_ERROR);
    add_findings(plan, &edits.due);
    if (edits.due.list.count > 0)
        finding_remedy(findings, "`gpuadm lsf install` makes all of these edits");
    vec_each(remark, &edits.remarks.list)
        if (remark->severity == SEVERITY_ERROR)
            vec_push(plan->arena, &findings->list, *remark);
    if (!has_kubernetes_host(&tree))
        finding_add(findings, SEVERITY_ERROR, CAUSE_LSF_CONFIG, conf_target(tree.cluster),
                    "No host in lsf.cluster.%s has the resource kubernetes", tree.name);
    if ((template = text_in_tree(&tree, edits.template)))
        examine_template(plan, edits.template, template);
    else
        finding_add(findings, SEVERITY_WARNING, CAUSE_LSF_TEMPLATE, file_target(edits.template),
                    "The pod template %s is not here; without it `bsub -app kube` fails",
                    edits.template);
    if (!tree.sudoers)
        finding_add(
            findings, SEVERITY_NOTE, CAUSE_SKIPPED, conf_target(tree.conf),
            "The check of lsf.sudoers was skipped: this tree is a copy, so name it with --sudoers");
    if (lacks(plan, KIND_NAMESPACE, "lsf"))
        finding_add(findings, SEVERITY_ERROR, CAUSE_LSF_CLUSTER_OBJECT, namespace_target("lsf"),
                    "The namespace lsf does not exist");
    if (lacks(plan, KIND_CRD, CRD_NAME))
        finding_add(findings, SEVERITY_ERROR, CAUSE_LSF_CLUSTER_OBJECT,
                    (struct target){ kind_get(KIND_CRD), "", CRD_NAME },
                    "The ParallelJob CRD, " CRD_NAME ", is not installed");
    examine_files(plan, &tree);
    return true;
}

static void next_step(struct plan *plan, const struct lsf_tree *tree, const char *step)
{
    finding_add(&plan->findings, SEVERITY_NOTE, CAUSE_NEXT_STEP, conf_target(tree->conf), "%s",
                step);
}

static bool plan_template(struct plan *plan, const struct lsf_tree *tree, const char *wanted,
                          const char *given, struct error *err)
{
    const char *text = text_in_tree(tree, wanted), *local = lsf_local_path(tree, wanted);
    const char *example = given ? given : lsf_shipped_file(tree, TEMPLATE_FILE);

    if (!text && local && example &&
        (!(text = plan_file_text(plan, example, err)) ||
         !plan_write_file(plan, local, text, 0644, err)))
        return false;
    if (text)
        examine_template(plan, wanted, text);
    else
        next_step(plan, tree,
                  arena_printf(plan->arena,
                               "Next: copy misc/kubernetes/" TEMPLATE_FILE
                               " from LSF to %s, or name it with --template",
                               wanted));
    return true;
}

static bool plan_cluster_objects(struct plan *plan, const struct lsf_tree *tree,
                                 const char *version, struct error *err)
{
    const char *manifest =
        lacks(plan, KIND_CRD, CRD_NAME) ? lsf_shipped_file(tree, CRD_FILE) : NULL;
    json_t *crd = manifest ? yaml_read_file(plan->arena, manifest, err) : NULL;
    json_t *namespace =
        arena_json(plan->arena, json_pack("{ss ss s{ss}}", "apiVersion", "v1", "kind", "Namespace",
                                          "metadata", "name", "lsf"));
    bool servable = !ends_with(doc_text(crd, "apiVersion"), "beta1") ||
                    kubernetes_minor(version) <= LAST_MINOR_WITH_BETA_CRDS;

    if (manifest && (!crd || kind_of_doc(crd) != kind_get(KIND_CRD)))
        return crd && fail(err, ERROR_INVALID, "%s is not a CustomResourceDefinition", manifest);
    if ((lacks(plan, KIND_NAMESPACE, "lsf") && !plan_create(plan, namespace, err)) ||
        (crd && servable && !plan_create(plan, crd, err)))
        return false;
    if (!cluster_find(plan->after, KIND_NAMESPACE, "", "lsf"))
        next_step(plan, tree,
                  "Next: create the namespace lsf, and allow the template's image there");
    if (!cluster_find(plan->after, KIND_CRD, "", CRD_NAME))
        next_step(plan, tree,
                  servable ? "Next: create the ParallelJob CRD: kubectl create -f "
                             "$LSF_BINDIR/../../misc/kubernetes/" CRD_FILE
                           : "Next: convert LSF's ParallelJob CRD to apiextensions.k8s.io/v1, "
                             "since this cluster no longer serves its version");
    return true;
}

static void list_next_steps(struct plan *plan, const struct lsf_tree *tree)
{
    const char *top = text_or(lsf_get(tree, tree->conf, "", "LSF_TOP"), "LSF_TOP");
    string_list masters = conf_words(plan->arena, lsf_get(tree, tree->conf, "", "LSF_MASTER_LIST"));

    next_step(plan, tree, arena_printf(plan->arena, "Before restarting: back up %s/10.1", top));
    next_step(plan, tree,
              arena_printf(plan->arena,
                           "Next: on %s management host (%s), have %s in LSB_IMPERSONATION_USERS "
                           "of /etc/lsf.sudoers",
                           tree->sudoers ? "every other" : "every",
                           strings_join(plan->arena, &masters, ", "), tree->admin));
    next_step(plan, tree,
              strstr(top, "lsfsuite")
                  ? "Last: restart LSF Suite's daemons with `systemctl restart lsfd`"
                  : "Last: restart the daemons with `bctrld restart lim`, `res` and `sbd`; with "
                    "LSF Suite it is `systemctl restart lsfd`");
}

bool lsf_install(struct plan *plan, const struct lsf_options *options, const char *version,
                 struct error *err)
{
    struct lsf_tree tree;
    struct lsf_edits edits;

    if (!lsf_tree_open(plan, options, &tree, err) || !lsf_edit(&tree, &options->hosts, &edits, err))
        return false;
    vec_each(conf, &tree.files)
        if ((*conf)->changed && !plan_write_file(plan, (*conf)->path, (*conf)->text,
                                                 *conf == tree.sudoers ? 0600 : 0644, err))
            return false;
    add_findings(plan, &edits.remarks);
    lsf_examine_cluster(plan, &tree, version, SEVERITY_WARNING);
    examine_files(plan, &tree);
    if (!plan_template(plan, &tree, edits.template, options->template, err) ||
        !plan_cluster_objects(plan, &tree, version, err))
        return false;
    list_next_steps(plan, &tree);
    return true;
}
