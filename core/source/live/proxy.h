/* The way to a server, chosen as kubectl chooses it. libcurl's own rules differ in many details. */
#pragma once

#include "core/base/arena.h"

#include <stdbool.h>

/* Whether the URL names this machine. */
bool url_is_loopback(const char *url);
/* HOST[:PORT], as libcurl will read it when it connects; "" if the URL is malformed. */
const char *url_authority(struct arena *arena, const char *url);
/* With its port, unless that is 443 or 6443. */
const char *url_host(struct arena *arena, const char *url);
/* The proxy for libcurl: `configured` unless that is "", else the environment's, or "" for none. */
const char *proxy_for(struct arena *arena, const char *server, const char *configured);
/* Its host and port, without the password that it may hold. */
const char *proxy_label(struct arena *arena, const char *proxy);
