#include "tests/support/control_plane.h"

#include "core/base/process.h"

#include <netinet/in.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/socket.h>
#include <unistd.h>

static char folder[4096];

static bool port_is_free(int port)
{
    struct sockaddr_in address = { .sin_family = AF_INET,
                                   .sin_port = htons((uint16_t)port),
                                   .sin_addr.s_addr = htonl(INADDR_LOOPBACK) };
    int probe = socket(AF_INET, SOCK_STREAM | SOCK_CLOEXEC, 0);
    bool bound = bind(probe, (struct sockaddr *)&address, sizeof(address)) == 0;

    close(probe);
    return bound;
}

int free_ports(void)
{
    /* Below the range that outgoing connections draw from, and apart from other test programs. */
    int port = 10000 + getpid() % 2000 * 10;

    while (!port_is_free(port) || !port_is_free(port + 1) || !port_is_free(port + 2))
        port += 3;
    return port;
}

static int run_tool(const char *const *argv)
{
    struct arena scratch = { 0 };
    struct process process = { .argv = strings_of(&scratch, argv) };
    struct error err;
    bool ok = process_run(&process, &err) && process.status == 0;

    arena_release(&scratch);
    return ok ? 0 : -1;
}

static int start_plane(void **state, const char *parts)
{
    char port[16];

    snprintf(folder, sizeof(folder), "%s/gpuadm-cluster-XXXXXX", text_or(getenv("TMPDIR"), "/tmp"));
    snprintf(port, sizeof(port), "%d", free_ports());
    if (mkdtemp(folder) && run_tool((const char *[]){ "tests/tools/control-plane", "up", folder,
                                                      port, parts, NULL }) == 0)
        return 0;
    control_plane_down(state);
    return -1;
}

int control_plane_up(void **state)
{
    return start_plane(state, "--scheduler");
}

int controllers_up(void **state)
{
    return start_plane(state, "--controllers");
}

int control_plane_down(void **state)
{
    (void)state;
    return run_tool((const char *[]){ "tests/tools/control-plane", "down", folder, NULL }) |
           run_tool((const char *[]){ "rm", "-rf", folder, NULL });
}

const char *control_plane_folder(void)
{
    return folder;
}

int control_plane_enter(void **state)
{
    return sandbox_enter(state) || setenv("KUBECONFIG", text_of("%s/kubeconfig", folder), 1);
}

const char *kubectl(const char *format, ...)
{
    va_list arguments;
    const char *line;

    va_start(arguments, format);
    line = arena_vprintf(test_arena(), format, arguments);
    va_end(arguments);
    return expect(0, run_program(NULL, "kubectl %s", line)).out;
}

void kubectl_apply(const char *yaml)
{
    /* Without the dashes, kubectl takes a leading brace for JSON. */
    kubectl("apply --server-side --force-conflicts --validate=false -f %s",
            sandbox_file("applied.yaml", text_of("---\n%s", yaml)));
}

void install_crds(const char *path)
{
    kubectl("apply --server-side --force-conflicts --validate=false -f %s", path);
    /* Right after their creation they have no conditions, which kubectl takes for an error. */
    for (int attempt = 0; attempt < 20; attempt++)
        if (run_program(NULL, "kubectl wait --for condition=Established --timeout 60s -f %s", path)
                .status == 0)
            return;
    fail_test("the CRDs in %s were not established", path);
}

void need_private_mounts(void)
{
    if (run_program(NULL, "unshare -rm mount -t tmpfs none %s", sandbox_path("")).status == 0)
        return;
    puts("SKIPPED the test that needs mounts of its own, which this system does not allow");
    skip();
}

long control_plane_number(const char *name)
{
    return strtol(contents_of(text_of("%s/%s", control_plane_folder(), name)), NULL, 10);
}
