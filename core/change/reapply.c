/* Giving a workbench or a model a profile's present values, as saving it in the dashboard does. */
#include "core/change/workloads.h"
#include "core/model/dashboard/dashboard.h"
#include "core/model/dashboard/profile_user.h"
#include "core/model/dashboard/resource_range.h"
#include "core/model/gpu/vendor.h"
#include "core/model/kueue/queue.h"
#include "core/model/workloads/workload_kind.h"

/* What it asks for stays as far as the profile allows that. */
static int64_t amount_for(const struct profile *profile, const struct resource *wanted,
                          int64_t asked)
{
    const json_t *range = resource_range_find(profile->object->doc, wanted->name);
    int64_t least = 0, most = INT64_MAX;

    amount_from_json(wanted->name, doc_at(range, "minCount"), &least);
    amount_from_json(wanted->name, doc_at(range, "maxCount"), &most);
    return asked > 0 && asked >= least && asked <= most ? asked : wanted->amount;
}

static void set_resources(struct arena *arena, json_t *container, const struct profile *profile)
{
    resource_list limits = resources_decode(arena, doc_at(container, "resources.limits")),
                  asked = resources_decode(arena, doc_at(container, "resources.requests")), devices;

    resources_fill(arena, &asked, &limits);
    devices = accelerators_among(arena, &asked);
    vec_each(device, &devices) {
        if (resources_find(&profile->requests, device->name))
            continue;
        json_object_del(doc_at(container, "resources.requests"), device->name);
        json_object_del(doc_at(container, "resources.limits"), device->name);
    }
    vec_each(wanted, &profile->requests) {
        int64_t had = resources_get(&asked, wanted->name),
                amount = amount_for(profile, wanted, had);
        const char *text = amount_format(arena, wanted->name, amount);

        if (amount == had)
            continue;
        doc_set(container, doc_path_join(arena, "resources.requests", wanted->name),
                doc_string(text));
        doc_set(container, doc_path_join(arena, "resources.limits", wanted->name),
                doc_string(text));
    }
}

static void set_scheduling(struct arena *arena, json_t *spec, const struct profile *profile)
{
    const json_t *tolerations = profile_stored_tolerations(profile);

    if (!doc_is_empty(tolerations) || !doc_is_empty(doc_at(spec, "tolerations")))
        doc_set(spec, "tolerations",
                doc_is_empty(tolerations) ? NULL : json_deep_copy(tolerations));
    /* An accelerator profile has no selector, so the one that is there is the owner's. */
    if (profile_is_hardware(profile) && !doc_is_empty(doc_at(spec, "nodeSelector")))
        doc_set(spec, "nodeSelector", NULL);
    labels_store(arena, &profile->node_selector, spec, "nodeSelector");
}

static void set_links(json_t *doc, const struct profile *profile)
{
    const struct object *object = profile->object;
    bool is_hardware = profile_is_hardware(profile);
    const char *name = is_hardware ? HARDWARE_LINK : ACCELERATOR_LINK,
               *namespace = is_hardware ? HARDWARE_LINK_NAMESPACE : ACCELERATOR_LINK_NAMESPACE;
    const char *version = ANNOTATION("opendatahub.io/hardware-profile-resource-version");

    if (!streq(doc_text(doc, name), object->id.name) || doc_at(doc, namespace))
        doc_set(doc, namespace, doc_string(object->id.namespace));
    doc_set(doc, name, doc_string(object->id.name));
    doc_set(doc, is_hardware ? ACCELERATOR_LINK : HARDWARE_LINK, NULL);
    doc_set(doc, is_hardware ? ACCELERATOR_LINK_NAMESPACE : HARDWARE_LINK_NAMESPACE, NULL);
    doc_set(doc, version,
            is_hardware && *object->resource_version ? doc_string(object->resource_version) : NULL);
}

/* A model that was deployed with an accelerator profile names it on its own copy of the runtime. */
static bool relink_runtime(struct plan *plan, const struct object *model,
                           const struct profile *profile, struct error *err)
{
    const struct object *runtime =
        cluster_find(plan->after, KIND_SERVING_RUNTIME, model->id.namespace,
                     doc_text(model->doc, "spec.predictor.model.runtime"));
    json_t *doc;

    if (!runtime || !doc_at(runtime->doc, ACCELERATOR_LINK))
        return true;
    if (!(doc = plan_edit(plan, runtime->id, err)))
        return false;
    set_links(doc, profile);
    return plan_put(plan, doc, err);
}

bool plan_reapply(struct plan *plan, const struct object *workload, const struct profile *profile,
                  struct error *err)
{
    const struct workload_kind *kind = workload_kind_get(workload->id.kind);
    const char *title = target_text(plan->arena, workload->id);
    json_t *doc, *spec, *container;

    if (!kind->profile_spec)
        return fail(err, ERROR_INVALID, "%s is no workbench or model, so it has no profile", title);
    if (!dashboard_offers_in(plan->after, profile->object->id.namespace, workload->id.namespace))
        return fail_field(err, "--profile", "\"%s\" belongs to project %s, so %s cannot use it",
                          profile->display_name, profile->object->id.namespace, title);
    if (!(doc = plan_edit(plan, workload->id, err)))
        return false;
    spec = doc_at(doc, kind->profile_spec);
    container = doc_at(spec, doc_at(spec, kind->profile_container) ? kind->profile_container
                                                                   : "containers[0]");
    if (!json_is_object(container))
        return fail(err, ERROR_INVALID, "%s has no %s.%s to give the profile's resources to", title,
                    kind->profile_spec, kind->profile_container);
    set_resources(plan->arena, container, profile);
    set_scheduling(plan->arena, spec, profile);
    set_links(doc, profile);
    if (*profile->queue)
        doc_set(doc, QUEUE_LABEL, doc_string(profile->queue));
    if (!relink_runtime(plan, workload, profile, err))
        return false;
    if (json_equal(spec, doc_at(workload->doc, kind->profile_spec)))
        return plan_put(plan, doc, err);
    if (object_is(workload, KIND_NOTEBOOK) && *doc_text(workload->doc, QUEUE_LABEL))
        return fail(
            err, ERROR_INVALID,
            "%s is in a queue, and Kueue lets nobody change the resources, selector or tolerations "
            "of its StatefulSet, even while it is stopped; make the workbench anew",
            title);
    return plan_put_intended(plan, doc, err);
}
