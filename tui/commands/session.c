#include "tui/commands/session.h"

#include "core/change/impact.h"
#include "core/change/journal.h"
#include "core/probe/probe.h"

#include <signal.h>
#include <stdlib.h>

static const int stop_signals[] = { SIGHUP, SIGINT, SIGTERM };

/* As kubectl reads it: seconds, or numbers with units such as 1m30s. Zero is no limit. */
static bool parse_timeout(struct arena *arena, const char *text, int64_t *milliseconds)
{
    if (!duration_parse(text, milliseconds) &&
        !duration_parse(arena_printf(arena, "%ss", text), milliseconds))
        return false;
    if (*milliseconds == 0 || *milliseconds > INT32_MAX)
        *milliseconds = INT32_MAX;
    return true;
}

bool session_source_options(const struct call *call, struct source_options *options,
                            struct error *err)
{
    const char *timeout = values_text(&call->options, "request-timeout");

    *options = (struct source_options){
        .kubeconfig = values_text(&call->options, "kubeconfig"),
        .context = values_text(&call->options, "context"),
        .namespace = values_text(&call->options, "namespace"),
        .impersonate = values_text(&call->options, "as"),
        .from = values_all(call->arena, &call->options, "from"),
        .demo = values_switch(&call->options, "demo", false),
    };
    return !timeout || parse_timeout(call->arena, timeout, &options->timeout_ms) ||
           fail_field(err, "--request-timeout", "\"%s\" is not a time such as 500ms, 10s or 2m",
                      timeout);
}

const char *session_write_ban(const struct call *call)
{
    if (values_text(&call->options, "from"))
        return "--from";
    return values_switch(&call->options, "read-only", false) ? "--read-only" : NULL;
}

const char *session_unfinished(struct arena *arena)
{
    struct entry entry;

    if (!journal_unfinished(arena, &entry))
        return NULL;
    return arena_printf(arena,
                        "entry %s is unfinished: %s. See `gpuadm history %s`; `gpuadm undo %s` "
                        "reverses what was written",
                        entry.id, entry.failure, entry.id, entry.id);
}

static bool proceed_unless_signalled(void *context, const struct step *step, size_t done,
                                     size_t total)
{
    const struct commit_hook *inner = *(const struct commit_hook **)context;
    sigset_t pending;

    sigpending(&pending);
    for (size_t i = 0; i < COUNT_OF(stop_signals); i++)
        if (sigismember(&pending, stop_signals[i]))
            return false;
    return inner->proceed(inner->context, step, done, total);
}

bool session_commit(struct plan *plan, const struct commit_hook *hook, const char **id,
                    struct error *err)
{
    struct source_options *options = &plan->source->options;
    bool (*progress)(void *, size_t) = options->progress;
    sigset_t held;
    bool ok;

    /* They stay blocked, so that the outcome is still reported; the console unblocks them itself.
     */
    sigemptyset(&held);
    for (size_t i = 0; i < COUNT_OF(stop_signals); i++) {
        struct sigaction action;

        /* Under nohup a hang-up is not meant to stop anything. */
        if (sigaction(stop_signals[i], NULL, &action) == 0 && action.sa_handler != SIG_IGN)
            sigaddset(&held, stop_signals[i]);
    }
    sigprocmask(SIG_BLOCK, &held, NULL);
    /* Only `hook` may stop a commit, since it does so between steps. */
    options->progress = NULL;
    ok = plan_commit(plan, &(struct commit_hook){ proceed_unless_signalled, &hook }, id, err);
    options->progress = progress;
    return ok;
}

void session_assess(struct plan *plan)
{
    if (plan->steps.count > 0) {
        probe_device_admission(plan->source, plan->after);
        probe_device_admission(plan->source, plan->before);
    }
    plan->before->device_admission = plan->source->cluster.device_admission;
    plan->after->device_admission = plan->source->cluster.device_admission;
    plan_assess(plan);
}
