/* The ways in which people log in. */
#include "tests/support/faulty_proxy.h"
#include "tests/support/terminal.h"

#include "core/base/file.h"
#include "core/encoding/base64.h"

#include <pwd.h>
#include <stdlib.h>
#include <unistd.h>

#define READ " profile export"
#define TRUST "certificate-authority: tls.crt"

static const char *plane_file(const char *name)
{
    return contents_of(text_of("%s/%s", control_plane_folder(), name));
}

static const char *admin_token(void)
{
    return doc_text(parsed(plane_file("kubeconfig")), "users[0].user.token");
}

static const char *encoded(const char *name)
{
    struct buf text = { 0 };

    base64_encode(&text, plane_file(name), strlen(plane_file(name)));
    return buf_finish(&text, test_arena());
}

/* Writes the sandbox's kubeconfig, with these fields in its cluster and its user. */
static const char *configure(const char *cluster, const char *user)
{
    sandbox_file("kube/tls.crt", plane_file("tls.crt"));
    return sandbox_file(
        "kube/config",
        text_of(
            "current-context: c\ncontexts: [{name: c, context: {cluster: c, user: u}}]\n"
            "clusters: [{name: c, cluster: {server: '%s', %s}}]\nusers: [{name: u, user: {%s}}]\n",
            doc_text(parsed(plane_file("kubeconfig")), "clusters[0].cluster.server"), cluster,
            user));
}

static struct run read_with(const char *cluster, const char *user)
{
    return gpuadm("--kubeconfig %s" READ, configure(cluster, user));
}

static void tokens_token_files_and_certificates(void **state)
{
    install_crds("tests/data/crds/acceleratorprofiles.dashboard.opendatahub.io.yaml");
    expect(0, gpuadm("--context certificate" READ));
    expect(0, read_with(text_of("certificate-authority-data: %s", encoded("tls.crt")),
                        text_of("client-certificate-data: %s, client-key-data: %s",
                                encoded("client.crt"), encoded("client.key"))));
    sandbox_file("kube/token", text_of("%s\r\n", admin_token()));
    expect(0, read_with(TRUST, "token: wrong, tokenFile: token"));
    assert_contains(
        expect(1, read_with(TRUST, "tokenFile: token, as: somebody, as-groups: [some]")).err,
        "User \"somebody\"");
    expect(0, read_with(TRUST, "tokenFile: token, as: somebody, as-groups: ['system:masters']"));
    expect(2, read_with(TRUST, "client-certificate: tls.crt"));
    assert_contains(expect(1, read_with(TRUST, "")).err, "you are not logged in");
}

static void a_key_that_cannot_be_used_is_named(void **state)
{
    const char *user =
        text_of("client-certificate-data: %s, client-key: key", encoded("client.crt"));

    sandbox_file("kube/key", "no key");
    assert_contains(expect(1, read_with(TRUST, user)).err, "client-key");
    sandbox_file("kube/key", plane_file("tls.key"));
    assert_contains(expect(1, read_with(TRUST, user)).err, "client-key");
    expect(0, run_program(NULL, "openssl pkey -in %s/client.key -aes128 -passout pass:word -out %s",
                          control_plane_folder(), sandbox_path("kube/key")));
    assert_contains(expect(2, read_with(TRUST, user)).err, "is encrypted");
    sandbox_file(
        "kube/answer",
        doc_dump(test_arena(),
                 arena_json(test_arena(),
                            json_pack("{ss s{ss ss}}", "apiVersion", "v", "status",
                                      "clientCertificateData", plane_file("client.crt"),
                                      "clientKeyData", contents_of(sandbox_path("kube/key"))))));
    assert_contains(
        expect(1, read_with(TRUST, text_of("exec: {apiVersion: v, command: cat, args: ['%s']}",
                                           sandbox_path("kube/answer"))))
            .err,
        "client-key");
    assert_contains(expect(1, read_with("certificate-authority-data: aGk=", "token: a")).err,
                    "certificate-authority");
}

static void the_first_kubeconfig_to_define_a_name_wins_whole(void **state)
{
    const char *first = sandbox_file(
        "other/first", text_of("users: [{name: u, user: {token: '%s'}}]", admin_token()));
    const char *second = configure(TRUST, "tokenFile: missing, as: nobody");

    setenv("KUBECONFIG", text_of("%s::%s:%s", sandbox_path("absent"), first, second), 1);
    expect(0, gpuadm(READ));
    setenv("KUBECONFIG", text_of("%s:%s", second, first), 1);
    assert_contains(expect(1, gpuadm(READ)).err, "kube/missing");
}

static void only_the_configured_authority_and_name_are_trusted(void **state)
{
    const char *user = text_of("token: '%s'", admin_token());

    sandbox_file("kube/other.crt", plane_file("client.crt"));
    setenv("SSL_CERT_FILE", text_of("%s/tls.crt", control_plane_folder()), 1);
    assert_contains(expect(1, read_with("certificate-authority: other.crt", user)).err,
                    "certificate");
    unsetenv("SSL_CERT_FILE");
    expect(0, read_with("insecure-skip-tls-verify: true", user));
    expect(0, read_with(TRUST ", tls-server-name: control-plane.test", user));
    assert_contains(expect(1, read_with(TRUST ", tls-server-name: wrong.test", user)).err,
                    "wrong.test");
}

static void a_proxy_carries_the_connection(void **state)
{
    const char *user = text_of("token: '%s'", admin_token());
    int port = free_ports();
    const char *cluster = text_of(TRUST ", proxy-url: 'http://127.0.0.1:%d'", port);

    need_program("tinyproxy");
    assert_contains(expect(1, read_with(cluster, user)).err,
                    text_of("through the proxy 127.0.0.1:%d", port));
    assert_lacks(
        expect(1, read_with(TRUST ", proxy-url: 'http://me:hunter 2@127.0.0.1:port'", user)).err,
        "hunter");
    /* As at the near end of a tunnel, on a machine with a company's proxy. */
    expect(0, run_program(NULL, "env HTTPS_PROXY=127.0.0.1:%d " GPUADM " " READ, port));
    start_in_background(
        "tinyproxy -d -c %s",
        sandbox_file("tinyproxy.conf",
                     text_of("Listen 127.0.0.1\nPort %d\nLogLevel Critical\n", port)));
    await_port(port);
    expect(0, read_with(cluster, user));
    /* The proxy's CONNECT went out, but the request did not. */
    assert_contains(
        expect(1, read_with(text_of("proxy-url: 'http://127.0.0.1:%d'", port), user)).err,
        "check the kubeconfig's server and certificate-authority");
}

static void an_exec_plugin_is_run_again_when_its_token_is_rejected(void **state)
{
    const char *user = text_of(
        "exec: {apiVersion: client.authentication.k8s.io/v1, command: ./plugin, args: ['a b;$x'], "
        "env: [{name: GOOD, value: '%s'}],"
        " interactiveMode: Never, provideClusterInfo: true, installHint: Ask for the plugin}",
        admin_token());

    assert_contains(expect(1, read_with(TRUST, user)).err, "Ask for the plugin");
    sandbox_file("kube/plugin",
                 "#!/bin/sh\ntoken=expired; [ -f \"$HOME/calls\" ] && token=$GOOD\necho \"$1 "
                 "$KUBERNETES_EXEC_INFO\" >>\"$HOME/calls\"\n"
                 "echo '{\"apiVersion\": \"client.authentication.k8s.io/v1\", \"kind\": "
                 "\"ExecCredential\", \"status\": {\"token\": \"'$token'\"}}'\n");
    expect(0, gpuadm("--kubeconfig %s profile list", configure(TRUST, user)));
    assert_int_equal(
        strings_split(test_arena(), contents_of(sandbox_path("calls")), '\n').count - 1, 2);
    assert_contains(contents_of(sandbox_path("calls")), "a b;$x {\"kind\":\"ExecCredential\"");
    assert_contains(contents_of(sandbox_path("calls")), "\"server\":\"https://127.0.0.1");
    sandbox_file("kube/plugin", "#!/bin/sh\necho 'please sign in' >&2\nexit 7\n");
    assert_contains(expect(1, read_with(TRUST, user)).err, "status 7: please sign in");
}

/* Its token and expiry are the script's $token and $until. */
static const char *configure_plugin(const char *script)
{
    sandbox_file("calls", "");
    sandbox_file("kube/plugin",
                 text_of("#!/bin/sh\nprintf x >>\"$HOME/calls\"\nuntil=2999\n%s\n"
                         "echo '{\"apiVersion\": \"client.authentication.k8s.io/v1\", \"status\": "
                         "{\"token\": \"'$token'\","
                         " \"expirationTimestamp\": \"'$until'-01-01T00:00:00Z\"}}'\n",
                         script));
    return configure(TRUST,
                     "exec: {apiVersion: client.authentication.k8s.io/v1, command: ./plugin, "
                     "interactiveMode: Never}");
}

static void one_run_of_a_plugin_serves_all_requests(void **state)
{
    expect(1, gpuadm("--kubeconfig %s audit", configure_plugin("exit 1")));
    assert_string_equal(contents_of(sandbox_path("calls")), "x");
    expect(1, gpuadm("--kubeconfig %s audit", configure_plugin("token=wrong")));
    assert_string_equal(contents_of(sandbox_path("calls")), "xx");
    expect(0, gpuadm("--kubeconfig %s top",
                     configure_plugin(text_of("token=%s until=2001", admin_token()))));
    assert_string_equal(contents_of(sandbox_path("calls")), "x");
}

static void a_plugin_that_hangs_can_be_stopped(void **state)
{
    struct terminal *terminal = console("--kubeconfig %s", configure_plugin("exec sleep 600"));

    await_text(terminal, "esc stops");
    press(terminal, "<Esc>");
    await_text(terminal, "cancelled while waiting for");
    press(terminal, "q");
    assert_int_equal(await_exit(terminal), 0);
}

static void an_interactive_plugin_gets_the_terminal_and_gives_it_back(void **state)
{
    struct terminal *terminal;

    sandbox_file("kube/plugin",
                 "#!/bin/sh\nprintf 'Token: ' >&2\nread -r token\n"
                 "echo '{\"apiVersion\": \"client.authentication.k8s.io/v1\", \"kind\": "
                 "\"ExecCredential\", \"status\": {\"token\": \"'$token'\"}}'\n");
    configure(TRUST, "exec: {apiVersion: client.authentication.k8s.io/v1, command: ./plugin, "
                     "interactiveMode: Always}");
    setenv("KUBECONFIG", sandbox_path("kube/config"), 1);
    assert_contains(expect(1, gpuadm(READ)).err, "needs a terminal");
    terminal = terminal_start(80, 24, GPUADM);
    await_text(terminal, "Token:");
    press(terminal, text_of("%s<Enter>", admin_token()));
    await_text(terminal, "· live");
    assert_lacks(screen_text(terminal), "Token:");
    press(terminal, "q");
    assert_int_equal(await_exit(terminal), 0);
}

static void in_a_pod_the_service_account_is_used(void **state)
{
    const char *server = doc_text(parsed(plane_file("kubeconfig")), "clusters[0].cluster.server");
    const char *pod = sandbox_file(
        "pod",
        "#!/bin/sh -e\nmount -t tmpfs none /var/run\nmkdir -p /var/run/secrets/kubernetes.io\n"
        "cp -r \"$HOME/account\" /var/run/secrets/kubernetes.io/serviceaccount\nexec \"$@\"\n");

    need_private_mounts();
    kubectl("create serviceaccount reader");
    sandbox_file("account/token", kubectl("create token reader"));
    sandbox_file("account/ca.crt", plane_file("tls.crt"));
    sandbox_file("account/namespace", "default");
    assert_contains(
        expect(1, run_program(NULL,
                              "unshare -rm %s env -u KUBECONFIG KUBERNETES_SERVICE_HOST=127.0.0.1 "
                              "KUBERNETES_SERVICE_PORT=%s " GPUADM " node list",
                              pod, strrchr(server, ':') + 1))
            .err,
        "User \"system:serviceaccount:default:reader\" cannot list");
}

static void an_open_console_picks_up_a_new_login(void **state)
{
    struct terminal *terminal = console("--kubeconfig %s", configure(TRUST, "token: expired"));

    await_text(terminal, "· stale");
    configure(TRUST, text_of("token: '%s'", admin_token()));
    await_text(terminal, "· live");
}

static void the_batch_line_names_the_context_that_was_switched_to(void **state)
{
    struct terminal *terminal = terminal_start(160, 50, GPUADM);

    install_crds("tests/data/crds/acceleratorprofiles.dashboard.opendatahub.io.yaml");
    press(terminal, ":ctx certificate<Enter>");
    await_text(terminal, "certified · live");
    press(terminal, ":profile create -n default --display-name X --identifier a.b/c<Enter>");
    await_text(terminal, "gpuadm --context certificate --batch profile create");
}

static void the_console_works_through_ssh(void **state)
{
    const char *key = sandbox_path("key"),
               *folder = getcwd(arena_alloc(test_arena(), 4096, 1), 4096);
    int port = free_ports();
    struct terminal *terminal;
    struct error err;

    need_program("/usr/sbin/sshd");
    /* Run by root, sshd insists on this empty folder, which its service would have made. */
    assert_true(getuid() != 0 || folder_make("/run/sshd", &err));
    expect(0, run_program(NULL, "ssh-keygen -q -t ed25519 -N '' -f %s", key));
    start_in_background("/usr/sbin/sshd -D -f /dev/null -h %s -p %d -o ListenAddress=127.0.0.1 -o "
                        "PidFile=none -o StrictModes=no"
                        " -o PasswordAuthentication=no -o AuthorizedKeysFile=%s.pub",
                        key, port, key);
    await_port(port);
    terminal =
        terminal_start(80, 24,
                       "ssh -t -F /dev/null -i %s -p %d -o UserKnownHostsFile=/dev/null -o "
                       "StrictHostKeyChecking=no -o LogLevel=error %s@127.0.0.1"
                       " env LANG=en_XX.UTF-8 XDG_STATE_HOME=%s XDG_CONFIG_HOME=%s %s/" GPUADM
                       " --kubeconfig %s -n default",
                       key, port, getpwuid(getuid())->pw_name, sandbox_path("state"),
                       sandbox_path("config"), folder, getenv("KUBECONFIG"));
    await_text(terminal, "· live");
    press(terminal, "1nRemote<Tab>a.b/c<Enter><Enter>");
    await_text(terminal, "▸ remote");
    terminal_resize(terminal, 160, 40);
    await_text(terminal, "DISPLAY NAME");
    press(terminal, "q");
    assert_int_equal(await_exit(terminal), 0);
    assert_contains(kubectl("get acceleratorprofiles"), "remote");
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        CLUSTER_TEST(tokens_token_files_and_certificates),
        CLUSTER_TEST(a_key_that_cannot_be_used_is_named),
        CLUSTER_TEST(the_first_kubeconfig_to_define_a_name_wins_whole),
        CLUSTER_TEST(only_the_configured_authority_and_name_are_trusted),
        CLUSTER_TEST(a_proxy_carries_the_connection),
        CLUSTER_TEST(an_exec_plugin_is_run_again_when_its_token_is_rejected),
        CLUSTER_TEST(one_run_of_a_plugin_serves_all_requests),
        CLUSTER_TEST(a_plugin_that_hangs_can_be_stopped),
        CLUSTER_TEST(an_interactive_plugin_gets_the_terminal_and_gives_it_back),
        CLUSTER_TEST(in_a_pod_the_service_account_is_used),
        CLUSTER_TEST(an_open_console_picks_up_a_new_login),
        CLUSTER_TEST(the_batch_line_names_the_context_that_was_switched_to),
        CLUSTER_TEST(the_console_works_through_ssh),
    };

    return cmocka_run_group_tests(tests, control_plane_up, control_plane_down);
}
