/* Finds and merges kubeconfig files as kubectl does. They are never written. */
#pragma once

#include "core/base/error.h"
#include "core/encoding/doc.h"

/* One context, resolved. What is not set is ""; certificates and keys are PEM. */
struct kubeconfig {
    const char *context, *namespace, *user;
    const char *server, *proxy, *tls_server_name, *authority;
    bool insecure, uncompressed;
    const char *token, *token_file, *certificate, *key, *username, *password;
    json_t *cluster_entry, *user_entry; /* for exec plugins and impersonation */
    const char *user_file;              /* which relative paths in `user_entry` start from */
    string_list contexts;               /* all that the files define */
};

/* `path` and `context` may be NULL. In a pod without a kubeconfig, this is the service account. */
bool kubeconfig_load(struct arena *arena, const char *path, const char *context,
                     struct kubeconfig *config, struct error *err);
