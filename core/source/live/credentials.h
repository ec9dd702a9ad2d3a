/* Who we are to the server, from a kubeconfig's token, token file, certificate or exec plugin. */
#pragma once

#include "core/base/clock.h"
#include "core/source/live/kubeconfig.h"
#include "core/source/source.h"

#include <curl/curlver.h>

/* The libcurl of RHEL 9 cannot take a certificate authority as text. */
#define AUTHORITY_NEEDS_PATH (LIBCURL_VERSION_NUM < 0x074d00)

/* Set `options` and call credentials_load. Never stored, never shown. */
struct credentials {
    const struct source_options *options;
    struct arena arena;
    struct kubeconfig config;   /* with the token and certificate that are in force */
    const char *authority_path; /* holds config.authority; NULL unless it is needed */
    bool resolved;
    int64_t expires; /* in clock_ticks; 0 for never */

    /* A plugin that ran in vain is left alone, for longer each time. */
    int64_t rests_until;
    unsigned failed_runs;
    struct error refusal;
};

/* Reads the kubeconfig, but runs no plugin yet. */
bool credentials_load(struct credentials *credentials, struct error *err);
/* The same for a server that no kubeconfig names. The strings are borrowed, and may be "". */
bool credentials_set(struct credentials *credentials, const char *server, const char *proxy,
                     const char *authority, const char *token_file, struct error *err);
/* Reads the token file or runs the plugin, if that is due. Call it before each request. */
bool credentials_resolve(struct credentials *credentials, struct error *err);
/* After a 401: starts over, since the user may have logged in again. True if anything changed. */
bool credentials_renew(struct credentials *credentials);
void credentials_release(struct credentials *credentials);
