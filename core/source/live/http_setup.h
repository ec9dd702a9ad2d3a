/* From a kubeconfig and a request to libcurl's options. */
#pragma once

#include "core/source/live/http.h"

/* Redirects are never followed, so credentials go to the configured server alone. */
void http_configure(struct http_call *call, const struct kubeconfig *config,
                    const struct http_request *request);
