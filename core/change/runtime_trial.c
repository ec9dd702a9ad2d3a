#include "core/change/runtime_trial.h"

#include "core/model/runtime.h"

bool rehearse_inner_runtime(struct plan *plan, const struct step *step, struct error *err)
{
    struct write write = { WRITE_CREATE, .uid = "", .resource_version = "", .dry_run = true,
                           .lenient = true };
    json_t *inner;

    if (!runtime_is_template(step->after) || plan->undoes ||
        json_equal(doc_at(runtime_inner(step->before), "spec"),
                   doc_at(runtime_inner(step->after), "spec")))
        return true;
    inner = manifest_clean(plan->arena, runtime_inner(step->after));
    doc_set(inner, "metadata.namespace", doc_string(step->target.namespace));
    write.target = target_of_doc(inner);
    write.api_version = doc_text(inner, "apiVersion");
    write.body = inner;
    if (!write.target.kind || source_write(plan->source, plan->arena, &write, err) ||
        err->code == ERROR_EXISTS)
        return true;
    if (err->code == ERROR_INVALID)
        return fail_at(err, "KServe refuses the runtime %s: ", write.target.name);
    /* Whoever may write Templates need not be allowed ServingRuntimes, nor have KServe yet. */
    strings_add_once(&plan->source->arena, &plan->source->warnings,
                     arena_printf(&plan->source->arena,
                                  "the runtime %s was not checked by the server: %s",
                                  write.target.name, err->message));
    return true;
}
