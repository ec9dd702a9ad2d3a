#include "core/source/live/credentials.h"

#include "core/base/file.h"
#include "core/base/process.h"
#include "core/encoding/base64.h"

#include <sys/mman.h>
#include <time.h>
#include <unistd.h>

enum {
    TOKEN_FILE_MS = 60 * 1000,
    SKEWED_TOKEN_MS = 60 * 1000,
    FIRST_REST_MS = 10 * 1000,
    MOST_DOUBLINGS = 5
};

static void close_file(void *file)
{
    close(*(const int *)file);
}

/* The file is in memory, so nothing is left behind. */
static bool publish_authority(struct credentials *credentials, struct error *err)
{
    const char *pem = credentials->config.authority;
    int *file = arena_new(&credentials->arena, int);

    if ((*file = memfd_create("authority", MFD_CLOEXEC)) >= 0)
        arena_defer(&credentials->arena, close_file, file);
    credentials->authority_path = arena_printf(&credentials->arena, "/proc/self/fd/%d", *file);
    return (*file >= 0 && write(*file, pem, strlen(pem)) == (ssize_t)strlen(pem)) ||
           file_failure(err, "write", "a copy of the cluster's certificate authority");
}

static bool load_context(struct credentials *credentials, const char *context, struct error *err)
{
    return kubeconfig_load(&credentials->arena, credentials->options->kubeconfig, context,
                           &credentials->config, err) &&
           (!AUTHORITY_NEEDS_PATH || !*credentials->config.authority ||
            publish_authority(credentials, err));
}

bool credentials_load(struct credentials *credentials, struct error *err)
{
    return load_context(credentials, credentials->options->context, err);
}

bool credentials_set(struct credentials *credentials, const char *server, const char *proxy,
                     const char *authority, const char *token_file, struct error *err)
{
    credentials->config = (struct kubeconfig){
        "", "", "", server, proxy, "", authority, .token = "", token_file, "", "", "", "",
    };
    return !AUTHORITY_NEEDS_PATH || !*authority || publish_authority(credentials, err);
}

static const char *exec_info(struct arena *arena, const struct kubeconfig *config,
                             const json_t *exec, bool interactive)
{
    json_t *info = arena_json(arena, json_pack("{ss ss s{sb}}", "kind", "ExecCredential",
                                               "apiVersion", doc_text(exec, "apiVersion"), "spec",
                                               "interactive", interactive));
    struct buf authority = { 0 };

    if (doc_flag(exec, "provideClusterInfo", false)) {
        base64_encode(&authority, config->authority, strlen(config->authority));
        doc_set(info, "spec.cluster", json_deep_copy(config->cluster_entry));
        doc_set(info, "spec.cluster.certificate-authority", NULL);
        doc_set(info, "spec.cluster.extensions", NULL);
        doc_set(info, "spec.cluster.certificate-authority-data",
                authority.length ? json_string(buf_finish(&authority, arena)) : NULL);
        doc_each(extension, doc_at(config->cluster_entry, "extensions"))
            if (streq(doc_text(extension, "name"), "client.authentication.k8s.io/exec"))
                doc_set(info, "spec.cluster.config",
                        json_deep_copy(doc_at(extension, "extension")));
    }
    return arena_printf(arena, "KUBERNETES_EXEC_INFO=%s", doc_dump(arena, info));
}

static struct process plugin_process(struct arena *arena, const struct kubeconfig *config,
                                     const json_t *exec)
{
    const char *command = doc_text(exec, "command");
    string_list arguments = doc_strings(arena, exec, "args");
    struct process process = { .interactive = !streq(doc_text(exec, "interactiveMode"), "Never") &&
                                              isatty(STDIN_FILENO) };

    vec_push(arena, &process.argv,
             strchr(command, '/') ? path_beside(arena, config->user_file, command) : command);
    vec_each(argument, &arguments)
        vec_push(arena, &process.argv, *argument);
    doc_each(variable, doc_at(exec, "env"))
        vec_push(
            arena, &process.environment,
            arena_printf(arena, "%s=%s", doc_text(variable, "name"), doc_text(variable, "value")));
    vec_push(arena, &process.environment, exec_info(arena, config, exec, process.interactive));
    return process;
}

static bool accept_answer(struct credentials *credentials, const json_t *exec, const json_t *answer,
                          struct error *err)
{
    struct kubeconfig *config = &credentials->config;
    timestamp_ms expires = timestamp_parse(doc_text(answer, "status.expirationTimestamp"));
    int64_t left = expires - (timestamp_ms)time(NULL) * 1000;

    if (!streq(doc_text(answer, "apiVersion"), doc_text(exec, "apiVersion")))
        return fail(err, ERROR_UNAUTHORIZED, "printed no ExecCredential of version %s",
                    doc_text(exec, "apiVersion"));
    config->token = doc_text(answer, "status.token");
    config->certificate = doc_text(answer, "status.clientCertificateData");
    config->key = doc_text(answer, "status.clientKeyData");
    /* If it is born expired, our clock may be wrong: the server will tell. */
    credentials->expires = expires ? clock_ticks() + (left > 0 ? left : SKEWED_TOKEN_MS) : 0;
    return *config->token || (*config->certificate && *config->key) ||
           fail(err, ERROR_UNAUTHORIZED, "gave neither a token nor a certificate with its key");
}

static void lend_terminal(const struct credentials *credentials, const struct process *process,
                          bool lent)
{
    if (process->interactive && credentials->options->lend_terminal)
        credentials->options->lend_terminal(credentials->options->context_of_hooks, lent);
}

static bool keep_waiting(void *credentials)
{
    const struct source_options *options = ((const struct credentials *)credentials)->options;

    return !options->progress || options->progress(options->context_of_hooks, 0);
}

static bool run_plugin(struct credentials *credentials, const json_t *exec, struct error *err)
{
    struct arena *arena = &credentials->arena;
    struct process process = plugin_process(arena, &credentials->config, exec);
    struct buf output = { 0 }, messages = { 0 };
    const char *name = doc_text(exec, "command"), *said, *printed;
    bool ran;

    if (!process.interactive && streq(doc_text(exec, "interactiveMode"), "Always"))
        return fail(err, ERROR_UNAUTHORIZED, "the login plugin %s needs a terminal", name);
    process.output = &output;
    process.messages = process.interactive ? NULL : &messages;
    process.keep_waiting = process.interactive ? NULL : keep_waiting;
    process.context = credentials;
    lend_terminal(credentials, &process, true);
    ran = process_run(&process, err);
    lend_terminal(credentials, &process, false);
    said = squeezed(arena, buf_finish(&messages, arena));
    printed = buf_finish(&output, arena);
    if (!ran && err->code == ERROR_INTERRUPTED)
        return false;
    if (!ran)
        return fail(err, ERROR_UNAUTHORIZED, "login failed: %s. %s", err->message,
                    squeezed(arena, doc_text(exec, "installHint")));
    if (process.status != 0)
        return fail(err, ERROR_UNAUTHORIZED, "the login plugin %s failed with status %d%s%s", name,
                    process.status, *said ? ": " : "", said);
    return accept_answer(credentials, exec, doc_parse(arena, printed), err) ||
           fail_at(err, "the login plugin %s ", name);
}

static bool read_token_file(struct credentials *credentials, struct error *err)
{
    struct buf text = { 0 };
    bool ok = file_read_text(credentials->config.token_file, &text, err);

    if (ok)
        credentials->config.token = trimmed(&credentials->arena, buf_text(&text));
    credentials->expires = clock_ticks() + TOKEN_FILE_MS;
    buf_release(&text);
    return ok || *credentials->config.token || fail(err, ERROR_UNAUTHORIZED, "%s", err->message);
}

/* NULL if there is none, or a token or certificate wins over it. */
static const json_t *plugin_of(const struct kubeconfig *config)
{
    const json_t *exec = doc_at(config->user_entry, "exec");
    bool has_own = *config->token_file || *doc_text(config->user_entry, "token") ||
                   *doc_text(config->user_entry, "client-certificate") ||
                   *doc_text(config->user_entry, "client-certificate-data");

    return !has_own && json_is_object(exec) ? exec : NULL;
}

/* Otherwise each of the requests that wait would run the plugin, and perhaps prompt, in turn. */
static void rest_plugin(struct credentials *credentials)
{
    credentials->rests_until =
        clock_ticks() +
        ((int64_t)FIRST_REST_MS << min_size(credentials->failed_runs++, MOST_DOUBLINGS));
}

static bool ask_plugin(struct credentials *credentials, const json_t *exec, struct error *err)
{
    if (credentials->resolved || clock_ticks() >= credentials->rests_until) {
        if (run_plugin(credentials, exec, &credentials->refusal)) {
            credentials->failed_runs = 0;
            return true;
        }
        rest_plugin(credentials);
    }
    *err = credentials->refusal;
    return false;
}

bool credentials_resolve(struct credentials *credentials, struct error *err)
{
    const json_t *exec = plugin_of(&credentials->config);

    if (credentials->resolved && (!credentials->expires || clock_ticks() < credentials->expires))
        return true;
    if (*credentials->config.token_file)
        credentials->resolved = read_token_file(credentials, err);
    else
        credentials->resolved = !exec || ask_plugin(credentials, exec, err);
    return credentials->resolved;
}

bool credentials_renew(struct credentials *credentials)
{
    struct credentials fresh = { .options = credentials->options };
    const struct kubeconfig *old = &credentials->config;
    struct error ignored;
    bool changed;

    if (clock_ticks() < credentials->rests_until)
        return false;
    /* The context is pinned: a login elsewhere must not move us to another cluster. */
    changed = load_context(&fresh, old->context, &ignored) &&
              streq(fresh.config.server, old->server) && credentials_resolve(&fresh, &ignored) &&
              (!streq(fresh.config.token, old->token) ||
               !streq(fresh.config.certificate, old->certificate));

    credentials_release(changed ? credentials : &fresh);
    if (changed)
        *credentials = fresh;
    else if (plugin_of(old))
        rest_plugin(credentials);
    return changed;
}

void credentials_release(struct credentials *credentials)
{
    arena_release(&credentials->arena);
}
