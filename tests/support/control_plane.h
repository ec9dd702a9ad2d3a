/* A real etcd, kube-apiserver and kube-scheduler on loopback, shared by the tests of one program.
 */
#pragma once

#include "tests/support/test.h"

/* The group's setup and teardown, for cmocka_run_group_tests. */
int control_plane_up(void **state);
/* The same with kube-controller-manager and a stand-in for the kubelets. */
int controllers_up(void **state);
int control_plane_down(void **state);
/* Holds its kubeconfig, certificates, logs and pid files: see tests/tools/control-plane. */
const char *control_plane_folder(void);
/* The number in one of its files, such as "port" or "apiserver.pid". */
long control_plane_number(const char *name);

/* Like TEST, with KUBECONFIG pointing at the control plane. */
#define CLUSTER_TEST(function)                                                                     \
    cmocka_unit_test_setup_teardown(function, control_plane_enter, sandbox_leave)
int control_plane_enter(void **state);

/* These fail the test if kubectl fails, and return its output. */
const char *kubectl(const char *format, ...) PRINTF_LIKE(1, 2);
#define kubectl_json(...) parsed(kubectl("-o json " __VA_ARGS__))
/* Creates or updates the objects in the YAML text. */
void kubectl_apply(const char *yaml);
/* Installs the CRDs in a file or folder, replacing those of the same name, and waits for them. */
void install_crds(const char *path);
/* Skips the test unless `unshare -rm` may give a program mounts of its own. */
void need_private_mounts(void);
/* Three loopback ports in a row that are free; returns the first. */
int free_ports(void);
