#include "core/change/runtime_trial.h"

#include "core/model/dashboard/runtime.h"

struct source_request *runtime_trial_start(struct plan *plan, const struct step *step)
{
    struct write write = { WRITE_CREATE, .uid = "", .resource_version = "", .dry_run = true,
                           .lenient = true };
    json_t *inner;

    if (!runtime_is_template(step->after) || plan->undoes ||
        json_equal(doc_at(runtime_inner(step->before), "spec"),
                   doc_at(runtime_inner(step->after), "spec")))
        return NULL;
    inner = manifest_clean(plan->arena, runtime_inner(step->after));
    doc_set(inner, "metadata.namespace", doc_string(step->target.namespace));
    write.target = target_of_doc(inner);
    write.api_version = doc_text(inner, "apiVersion");
    write.body = inner;
    return write.target.kind ? request_write(plan->source, plan->arena, &write) : NULL;
}

bool runtime_trial_passed(const struct source_request *trial, struct error *err)
{
    struct source *source = trial->source;
    const char *name = trial->write.target.name;

    if (trial->reply || trial->error.code == ERROR_EXISTS)
        return true;
    *err = trial->error;
    if (err->code == ERROR_INVALID)
        return fail_at(err, "KServe refuses the runtime %s: ", name);
    /* Whoever may write Templates need not be allowed ServingRuntimes, nor have KServe yet. */
    strings_add_once(&source->arena, &source->warnings,
                     arena_printf(&source->arena,
                                  "the runtime %s was not checked by the server: %s", name,
                                  err->message));
    return true;
}
