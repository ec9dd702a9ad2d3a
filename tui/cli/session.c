#include "tui/cli/session.h"

#include "core/base/words.h"
#include "core/change/impact/impact.h"
#include "core/change/journal/journal.h"
#include "core/probe/probe.h"
#include "forms/general_forms.h"

#include <stdlib.h>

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

/* The settings' token is for the settings' address alone. */
static struct metrics_options metrics_options_of(const struct call *call)
{
    const value_list *flags = &call->options;
    struct metrics_options options = call->configured_metrics;

    if (values_text(flags, "prometheus") || values_switch(flags, "demo", false))
        options = (struct metrics_options){ values_text(flags, "prometheus") };
    options.token_file = text_or(values_text(flags, "prometheus-token-file"), options.token_file);
    options.authority_file = text_or(values_text(flags, "prometheus-ca"), options.authority_file);
    options.cluster_token = values_switch(flags, "prometheus-cluster-token", options.cluster_token);
    return options;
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
        .scheduler_config = values_text(&call->options, "scheduler-config"),
        .from = values_all(call->arena, &call->options, "from"),
        .kustomize = values_all(call->arena, &call->options, "kustomize"),
        .demo = values_switch(&call->options, "demo", false),
        .metrics = metrics_options_of(call),
    };
    return !timeout || parse_timeout(call->arena, timeout, &options->timeout_ms) ||
           fail_field(err, "--request-timeout", "\"%s\" is not a time such as 500ms, 10s or 2m",
                      timeout);
}

bool session_start_plan(const struct call *call, struct plan *plan, struct error *err)
{
    const char *timeout = text_or(values_text(&call->options, "timeout"),
                                  form_field(option_form, "timeout")->initial);

    plan->reason = text_or(values_text(&call->options, "reason"), "");
    if (!parse_timeout(call->arena, timeout, &plan->timeout_ms))
        return fail_field(err, "--timeout", "\"%s\" is not a time such as 90s, 10m or 1h", timeout);
    return call_waivers(call, &plan->waivers, err);
}

const char *session_source_flags(struct arena *arena, const struct source_options *options)
{
    const char *const flags[][2] = { { "--kubeconfig", options->kubeconfig },
                                     { "--context", options->context },
                                     { "--as", options->impersonate },
                                     { "--scheduler-config", options->scheduler_config } };
    string_list words = { 0 };

    if (options->demo)
        vec_push(arena, &words, "--demo");
    vec_each(path, &options->from) {
        vec_push(arena, &words, "--from");
        vec_push(arena, &words, *path);
    }
    vec_each(path, &options->kustomize) {
        vec_push(arena, &words, "-k");
        vec_push(arena, &words, *path);
    }
    for (size_t i = 0; i < COUNT_OF(flags); i++) {
        if (flags[i][1]) {
            vec_push(arena, &words, flags[i][0]);
            vec_push(arena, &words, flags[i][1]);
        }
    }
    return words_join(arena, &words);
}

const char *session_write_ban(const struct call *call)
{
    if (values_text(&call->options, "from"))
        return "--from";
    if (values_text(&call->options, "kustomize"))
        return "-k";
    return values_switch(&call->options, "read-only", false) ? "--read-only" : NULL;
}

const char *session_unfinished(struct arena *arena)
{
    struct arena scratch = { 0 };
    struct journal_reader reader;
    struct error ignored;
    const struct entry *entry =
        journal_open(&scratch, &reader, &ignored) ? journal_next(&reader) : NULL;
    const char *sentence = NULL;

    if (entry && entry->killed)
        sentence = arena_printf(arena,
                                "entry %s is unfinished: %s. See `gpuadm history %s`; `undo %s` on "
                                "%s reverses what was written",
                                entry->id, entry->failure, entry->id, entry->id, entry->source);
    arena_release(&scratch);
    return sentence;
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
