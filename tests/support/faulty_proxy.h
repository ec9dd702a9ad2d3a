/* Stands between gpuadm and the real API server, and does what that server cannot be made to do. */
#pragma once

#include "tests/support/control_plane.h"

enum mishap {
    MISHAP_REPLY,       /* answers with `reply` instead of asking the server */
    MISHAP_CUT,         /* passes on only the start of the server's answer */
    MISHAP_STALL,       /* neither asks nor answers */
    MISHAP_LOSE_ANSWER, /* asks the server, and never answers */
    MISHAP_REPEAT,      /* asks the server twice, and passes on the second answer */
    MISHAP_HOLD,        /* asks the server only after release_held_requests */
    MISHAP_SIGNAL,      /* asks the server, signals the program, and then answers */
};

struct fault {
    const char *request; /* how the request line starts; dry runs never match */
    enum mishap mishap;
    const char *reply; /* from the status code on: "429 Busy\r\nRetry-After: 1\r\n\r\nbody" */
    int signal;
    int after, times; /* matches to let pass first, and to spoil; 0 times is all */
};

/* Runs the proxy until the test ends, and returns a command line that starts gpuadm behind it. */
const char *behind_faults(const struct fault *faults, size_t count);
#define FAULTS(...)                                                                                \
    behind_faults((const struct fault[]){ __VA_ARGS__ },                                           \
                  COUNT_OF(((const struct fault[]){ __VA_ARGS__ })))
/* How many requests have matched that fault of the newest proxy. */
int fault_matches(size_t index);
void release_held_requests(void);

/* The same for a proxy that passes TLS on as it is. */
const char *behind_relay(void);
/* Its open connections stay open but carry nothing more, as when a VPN drops. New ones work. */
void relay_lose_connections(void);

/* Starts a program in the background, and kills it when the test ends. */
void start_in_background(const char *format, ...) PRINTF_LIKE(1, 2);
void await_port(int port);
