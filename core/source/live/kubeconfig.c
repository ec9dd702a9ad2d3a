#include "core/source/live/kubeconfig.h"

#include "core/base/file.h"
#include "core/encoding/base64.h"
#include "core/encoding/yaml_read.h"
#include "core/source/live/proxy.h"

#include <stdlib.h>
#include <unistd.h>

#define SERVICE_ACCOUNT "/var/run/secrets/kubernetes.io/serviceaccount/"

/* `entries` maps clusters, users and contexts, and then a name, to {file, entry}. */
struct merged {
    struct arena *arena;
    json_t *entries;
    const char *current;
    string_list files;
};

static bool merge_section(struct merged *merged, const json_t *doc, const char *section,
                          const char *path, struct error *err)
{
    json_t *known = json_object_get(merged->entries, section);
    const char *field = arena_strndup(merged->arena, section, strlen(section) - 1);
    string_list seen = { 0 };

    doc_each(item, doc_at(doc, section)) {
        const char *name = doc_text(item, "name");

        if (strings_contain(&seen, name))
            return fail(err, ERROR_INVALID, "%s: the %s \"%s\" is defined twice", path, field,
                        name);
        vec_push(merged->arena, &seen, name);
        if (!json_object_get(known, name))
            json_object_set_new(
                known, name,
                json_pack("{so sO?}", "file", doc_string(path), "entry", doc_at(item, field)));
    }
    return true;
}

static bool merge_file(struct merged *merged, const char *path, struct error *err)
{
    const json_t *doc = yaml_read_file(merged->arena, path, err);

    if (!doc)
        return false;
    if (!json_is_object(doc) && !json_is_null(doc))
        return fail(err, ERROR_INVALID, "%s is not a kubeconfig: it holds %s", path,
                    doc_type_name(doc));
    vec_push(merged->arena, &merged->files, path);
    merged->current = text_or(merged->current, doc_text(doc, "current-context"));
    return merge_section(merged, doc, "clusters", path, err) &&
           merge_section(merged, doc, "users", path, err) &&
           merge_section(merged, doc, "contexts", path, err);
}

static bool merge_files(struct merged *merged, const char *path, struct error *err)
{
    const char *usual = arena_printf(merged->arena, "%s/.kube/config", home_folder());
    string_list paths = strings_split(merged->arena, text_or(getenv("KUBECONFIG"), usual), ':');

    if (path)
        return merge_file(merged, path, err);
    vec_each(candidate, &paths)
        if (access(*candidate, F_OK) == 0 && !merge_file(merged, *candidate, err))
            return false;
    return true;
}

static const json_t *find(const struct merged *merged, const char *section, const char *name,
                          struct error *err)
{
    const json_t *known = json_object_get(merged->entries, section),
                 *found = json_object_get(known, name);
    string_list names = doc_keys(merged->arena, known);

    if (!found)
        error_set(err, ERROR_NOT_FOUND, "", "\"%s\" is not among the %s of %s, which are %s", name,
                  section, strings_phrase(merged->arena, &merged->files, 3),
                  text_or(strings_phrase(merged->arena, &names, 8), "none"));
    return found;
}

/* Reads `field`, a path, or `field`-data, which is base64. */
static bool read_pem(struct arena *arena, const json_t *found, const char *field, const char **pem,
                     struct error *err)
{
    const char *file = doc_text(found, "file"), *path = doc_text(doc_at(found, "entry"), field);
    const char *data = doc_text(doc_at(found, "entry"), arena_printf(arena, "%s-data", field));
    struct buf text = { 0 };
    bool ok;

    if (*path && *data)
        return fail(err, ERROR_INVALID, "%s: %s and %s-data are both set; keep one", file, field,
                    field);
    if (*path)
        ok = file_read(path_beside(arena, file, path), &text, err) ||
             fail_at(err, "%s: %s: ", file, field);
    else
        ok = base64_decode(&text, data) ||
             fail(err, ERROR_INVALID, "%s: %s-data is not base64", file, field);
    *pem = buf_finish(&text, arena);
    return ok;
}

static bool resolve_cluster(struct arena *arena, const json_t *found, struct kubeconfig *config,
                            struct error *err)
{
    json_t *entry = doc_at(found, "entry");
    char *server = trimmed(arena, doc_text(entry, "server"));

    while (ends_with(server, "/"))
        server[strlen(server) - 1] = '\0';
    config->cluster_entry = entry;
    config->server = strstr(server, "://") ? server : arena_printf(arena, "https://%s", server);
    config->proxy = proxy_for(arena, config->server, doc_text(entry, "proxy-url"));
    config->tls_server_name = doc_text(entry, "tls-server-name");
    config->insecure = doc_flag(entry, "insecure-skip-tls-verify", false);
    config->uncompressed = doc_flag(entry, "disable-compression", false);
    if (!*server)
        return fail(err, ERROR_INVALID, "%s: the cluster of context \"%s\" has no server",
                    doc_text(found, "file"), config->context);
    return read_pem(arena, found, "certificate-authority", &config->authority, err) &&
           (!config->insecure || !*config->authority ||
            fail(err, ERROR_INVALID,
                 "%s: a certificate authority and insecure-skip-tls-verify are both set; keep one",
                 doc_text(found, "file")));
}

static bool resolve_user(struct arena *arena, const json_t *found, struct kubeconfig *config,
                         struct error *err)
{
    json_t *entry = doc_at(found, "entry");
    const char *file = doc_text(found, "file"), *token_file = doc_text(entry, "tokenFile");

    config->user_entry = entry;
    config->user_file = file;
    config->token = doc_text(entry, "token");
    config->token_file = *token_file ? path_beside(arena, file, token_file) : "";
    config->username = doc_text(entry, "username");
    config->password = doc_text(entry, "password");
    if (!read_pem(arena, found, "client-certificate", &config->certificate, err) ||
        !read_pem(arena, found, "client-key", &config->key, err))
        return false;
    if (*config->certificate && !*config->key)
        return fail(err, ERROR_INVALID,
                    "%s: user \"%s\" has a client certificate but no client key", file,
                    config->user);
    if (strstr(config->key, "ENCRYPTED"))
        return fail(err, ERROR_INVALID,
                    "%s: the client key of user \"%s\" is encrypted, and there is no way to give "
                    "its passphrase",
                    file, config->user);
    if (*config->token && *config->username)
        return fail(err, ERROR_INVALID, "%s: user \"%s\" has both a token and a username; keep one",
                    file, config->user);
    if (!doc_is_empty(doc_at(entry, "auth-provider")))
        return fail(err, ERROR_INVALID,
                    "%s: user \"%s\" has an auth-provider, which gpuadm does not support; use an "
                    "exec plugin",
                    file, config->user);
    return true;
}

static void add_service_account(struct merged *merged, const char *host, const char *port)
{
    const char *server = arena_printf(
        merged->arena, strchr(host, ':') ? "https://[%s]:%s" : "https://%s:%s", host, port);
    struct buf namespace = { 0 };
    struct error ignored;
    json_t *doc;

    file_read(SERVICE_ACCOUNT "namespace", &namespace, &ignored);
    doc = arena_json(
        merged->arena,
        json_pack("{s[{ss s{so ss}}] s[{ss s{ss}}] s[{ss s{ss ss so}}]}", "clusters", "name",
                  "in-cluster", "cluster", "server", doc_string(server), "certificate-authority",
                  "ca.crt", "users", "name", "service-account", "user", "tokenFile", "token",
                  "contexts", "name", "in-cluster", "context", "cluster", "in-cluster", "user",
                  "service-account", "namespace",
                  doc_string(trimmed(merged->arena, buf_finish(&namespace, merged->arena)))));
    merged->current = "in-cluster";
    merge_section(merged, doc, "clusters", SERVICE_ACCOUNT, &ignored);
    merge_section(merged, doc, "users", SERVICE_ACCOUNT, &ignored);
    merge_section(merged, doc, "contexts", SERVICE_ACCOUNT, &ignored);
}

bool kubeconfig_load(struct arena *arena, const char *path, const char *context,
                     struct kubeconfig *config, struct error *err)
{
    struct merged merged = {
        arena, arena_json(arena, json_pack("{s{}s{}s{}}", "clusters", "users", "contexts")), ""
    };
    const char *host = text_or(getenv("KUBERNETES_SERVICE_HOST"), NULL);
    const json_t *chosen, *cluster, *user = NULL;

    if (!merge_files(&merged, path, err))
        return false;
    if (merged.files.count == 0 && host && access(SERVICE_ACCOUNT "token", R_OK) == 0)
        add_service_account(&merged, host, text_or(getenv("KUBERNETES_SERVICE_PORT"), "443"));
    else if (merged.files.count == 0)
        return fail(err, ERROR_CONNECTION,
                    "there is no kubeconfig; log in to a cluster, pass --kubeconfig or --from, or "
                    "try --demo");
    *config =
        (struct kubeconfig){ .context = text_or(context, merged.current),
                             .contexts = doc_keys(arena, doc_at(merged.entries, "contexts")) };
    if (!*config->context)
        return fail(err, ERROR_CONNECTION, "%s sets no current-context; choose one with --context",
                    strings_phrase(arena, &merged.files, 3));
    if (!(chosen = find(&merged, "contexts", config->context, err)) ||
        !(cluster = find(&merged, "clusters", doc_text(chosen, "entry.cluster"), err)))
        return false;
    config->namespace = doc_text(chosen, "entry.namespace");
    config->user = doc_text(chosen, "entry.user");
    if (*config->user && !(user = find(&merged, "users", config->user, err)))
        return false;
    return resolve_cluster(arena, cluster, config, err) && resolve_user(arena, user, config, err);
}
