/* A refused creation leaves nothing behind to look at, so it is tried again as a dry run. */
#include "core/probe/probe.h"

#include "core/diagnose/diagnoser.h"
#include "core/model/kubernetes/rbac.h"
#include "core/source/live/api.h"
#include "core/source/live/live.h"

static enum access review(struct source *source, struct arena *arena, struct right right)
{
    json_t *question = arena_json(
        arena, json_pack("{ss ss s{s{ss ss ss so}}}", "apiVersion", "authorization.k8s.io/v1",
                         "kind", "SelfSubjectAccessReview", "spec", "resourceAttributes", "verb",
                         right.verb, "group", right.kind->group, "resource", right.kind->plural,
                         "namespace", doc_string(right.namespace)));
    struct http_request request = { "POST",
                                    "/apis/authorization.k8s.io/v1/selfsubjectaccessreviews",
                                    .body = doc_dump(arena, question) };
    struct error ignored;
    const json_t *answer;

    if (source->type != SOURCE_LIVE)
        return source->options.impersonate
                   ? rbac_review(&source->cluster, source->options.impersonate, right)
                   : ACCESS_UNKNOWN;
    answer = api_call(source, live_http(source), arena, &request, &ignored);
    if (!answer)
        return ACCESS_UNKNOWN;
    return doc_flag(answer, "status.allowed", false) ? ACCESS_ALLOWED : ACCESS_DENIED;
}

/* Only for a user who was named is a missing right an error: the asker may be a mere reader. */
static void probe_rights(struct source *source, struct target project, struct findings *findings)
{
    static const char *const verbs[] = { "list", "create" };
    const char *user = text_or(source->options.impersonate, source->user);
    bool has_ray = cluster_serves(&source->cluster, KIND_RAY_CLUSTER);
    const struct kind *kind = kind_get(has_ray ? KIND_RAY_CLUSTER : KIND_POD);
    string_list denied = { 0 };

    for (size_t i = 0; i < COUNT_OF(verbs); i++)
        if (review(source, findings->arena, (struct right){ verbs[i], kind, project.name }) ==
            ACCESS_DENIED)
            vec_push(findings->arena, &denied, verbs[i]);
    if (denied.count == 0)
        return;
    finding_add(findings, source->options.impersonate ? SEVERITY_ERROR : SEVERITY_WARNING,
                CAUSE_FORBIDDEN, project, "%s may not %s %s%s%s in %s", user,
                strings_join(findings->arena, &denied, " or "), kind->plural,
                *kind->group ? "." : "", kind->group, project.name);
    finding_evidence(findings, source->type == SOURCE_LIVE
                                   ? "The API server denied an access review"
                                   : "No role binding here allows it");
    if (starts_with(user, "system:serviceaccount:"))
        finding_remedy(findings, "A workbench acts as its service account: log in from it with the "
                                 "user's own token and server");
    finding_remedy(
        findings,
        "Bind a role that allows it in the project, or add the user to a group that has one");
}

static void probe_creation(struct source *source, struct target project, enum kind_id id,
                           const char *spec, struct findings *findings)
{
    struct arena *arena = findings->arena;
    const char *api_version = cluster_api_version(arena, &source->cluster, id);
    json_t *doc =
        arena_json(arena, json_pack("{ss ss s{ss so} sO}", "apiVersion", api_version, "kind",
                                    kind_get(id)->name, "metadata", "name", PROBE_NAME, "namespace",
                                    doc_string(project.name), "spec", doc_parse(arena, spec)));
    struct error why;

    vec_each(finding, &findings->list)
        if (finding->cause == CAUSE_WEBHOOK_DOWN)
            return;
    if (cluster_serves(&source->cluster, id) && !probe_create(source, arena, doc, &why) &&
        strstr(why.message, "failed calling webhook"))
        diagnose_refusal(&source->cluster, project,
                         arena_printf(arena, "A new %s in %s", kind_get(id)->name, project.name),
                         why.message, findings);
}

#define POD_SPEC "{\"containers\":[{\"name\":\"main\",\"image\":\"" PROBE_NAME "\"}]}"

void probe_project(struct source *source, const char *namespace, struct findings *findings)
{
    struct target project = namespace_target(namespace);

    probe_rights(source, project, findings);
    if (source->type != SOURCE_LIVE)
        return;
    probe_creation(source, project, KIND_RAY_CLUSTER,
                   "{\"headGroupSpec\":{\"rayStartParams\":{},\"template\":{\"spec\":" POD_SPEC
                   "}}}",
                   findings);
    probe_creation(source, project, KIND_POD, POD_SPEC, findings);
}
