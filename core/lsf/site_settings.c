/* Settings of a site that change what the connector does, or what a check can say about it. */
#include "core/lsf/connector.h"

#include <unistd.h>

enum place { IN_LSF_CONF, IN_PARAMS, IN_KUBE_PROFILE };

static const struct site_setting {
    enum place place;
    const char *key;
    const char *value; /* NULL for any but N */
    enum severity severity;
    const char *effect, *remedy;
} site_settings[] = {
    { IN_LSF_CONF, "LSB_GPU_NEW_SYNTAX", "N", SEVERITY_WARNING,
      "LSF takes no -gpu option, which the annotation lsf.ibm.com/gpu stands for",
      "Set it to extend" },
    { IN_LSF_CONF, "LSF_GPU_AUTOCONFIG", "N", SEVERITY_WARNING,
      "LSF knows only the GPUs that are configured by hand, which were not checked",
      "Set it to Y" },
    { IN_LSF_CONF, "LSB_GPU_REQ", NULL, SEVERITY_NOTE,
      "it completes each pod's request for GPUs, and simulations do not read it" },
    { IN_KUBE_PROFILE, "GPU_REQ", NULL, SEVERITY_NOTE,
      "it completes the profile's requests for GPUs, and simulations do not read it" },
    { IN_LSF_CONF, "LSF_LOCAL_RESOURCES", NULL, SEVERITY_NOTE,
      "the hosts that read this file have those resources too, which was not checked" },
    { IN_LSF_CONF, "LSB_RC_EXTERNAL_HOST_FLAG", NULL, SEVERITY_NOTE,
      "the resource connector adds hosts, and Kubernetes jobs cannot use it" },
    { IN_LSF_CONF, "LSB_ESUB_METHOD", NULL, SEVERITY_NOTE,
      "that program may change or refuse the job of each pod, which was not checked" },
    { IN_PARAMS, "DEFAULT_APPLICATION", NULL, SEVERITY_NOTE,
      "a pod without lsf.ibm.com/application gets that profile, which was not checked" },
};

static line_list kube_profile(const struct lsf_tree *tree)
{
    line_list lines = lsf_lines(tree, tree->applications), profile = { 0 };

    for (struct conf_section section = conf_section(&lines, "application", NULL); section.begin;
         section = conf_section(&lines, "application", section.end)) {
        profile.count = 0;
        section_each(line, section)
            vec_push(tree->arena, &profile, *line);
        if (streq(conf_get(&profile, "application", "NAME"), "kube"))
            return profile;
    }
    return (line_list){ 0 };
}

void lsf_examine_settings(const struct lsf_tree *tree, struct findings *findings)
{
    const struct {
        const struct conf *conf;
        const char *section;
        line_list lines;
    } places[] = {
        [IN_LSF_CONF] = { tree->conf, "", lsf_lines(tree, tree->conf) },
        [IN_PARAMS] = { tree->params, "parameters", lsf_lines(tree, tree->params) },
        [IN_KUBE_PROFILE] = { tree->applications, "application", kube_profile(tree) },
    };

    for (const struct site_setting *setting = site_settings;
         setting < site_settings + COUNT_OF(site_settings); setting++) {
        const char *value =
            conf_get(&places[setting->place].lines, places[setting->place].section, setting->key);

        if (!*value ||
            (setting->value ? strcasecmp(value, setting->value) != 0 : strcasecmp(value, "N") == 0))
            continue;
        finding_add(findings, setting->severity, setting->remedy ? CAUSE_LSF_CONFIG : CAUSE_SKIPPED,
                    conf_target(places[setting->place].conf), "%s is %s: %s", setting->key, value,
                    setting->effect);
        if (setting->remedy)
            finding_remedy(findings, "%s", setting->remedy);
    }
    if (lsf_live_is_out_of_reach(tree))
        finding_add(
            findings, SEVERITY_NOTE, CAUSE_SKIPPED, conf_target(tree->conf),
            "The check of LSF_LIVE_CONFDIR was skipped, since it is not in this copy; a file "
            "there would hide the edits");
}

void lsf_examine_host_list(const struct lsf_tree *tree, const struct lsf_hosts *hosts,
                           struct findings *findings)
{
    const char *aliases = arena_printf(tree->arena, "%s/hosts", tree->envdir);

    vec_each(dropped, &hosts->dropped)
        finding_add(findings, SEVERITY_WARNING, CAUSE_LSF_HOSTS, conf_target(dropped->row->conf),
                    "Line %zu of %s gives no host: %s", dropped->row->number,
                    strrchr(dropped->row->conf->path, '/') + 1, dropped->why);
    vec_each(host, &hosts->by_name) {
        if (!host->is_kubernetes || !host->is_client)
            continue;
        finding_add(findings, SEVERITY_WARNING, CAUSE_LSF_HOSTS, conf_target(host->row->conf),
                    "The host %s is tagged kubernetes, but is a client, so it runs no jobs",
                    host->name);
        finding_remedy(findings, "Give it 1 in the column server");
    }
    if (lsf_has_dynamic_hosts(tree))
        finding_add(findings, SEVERITY_NOTE, CAUSE_SKIPPED, conf_target(tree->cluster),
                    "LSF_HOST_ADDR_RANGE lets dynamic hosts join. No file lists them, so they were "
                    "not checked");
    if (access(aliases, F_OK) == 0)
        finding_add(findings, SEVERITY_NOTE, CAUSE_SKIPPED, file_target(aliases),
                    "The aliases in %s were not read, so a host may be a node of another name",
                    aliases);
}
