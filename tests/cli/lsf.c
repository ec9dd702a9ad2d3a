/* No real LSF reads these files: the tests hold them to its documented syntax. */
#include "tests/support/fixtures.h"
#include "tests/support/terminal.h"

#include <sys/stat.h>

#define CONFIGDIR "conf/lsbatch/one/configdir/"
#define FILE_TEXT(name) contents_of(sandbox_path("top/" name))

static void put(const char *name, const char *text)
{
    sandbox_file(text_of("top/%s", name), text);
}

static void plant_tree(void)
{
    expect(0, run_program(NULL, "rm -rf %s", sandbox_path("top")));
    put("conf/lsf.conf", "LSF_TOP=/opt/lsf\nLSF_CONFDIR=/opt/lsf/conf\nLSF_LIVE_CONFDIR=/opt/lsf/"
                         "work/live\nLSF_MASTER_LIST=\" head spare \"\n");
    put("conf/lsf.shared",
        "Begin Cluster\nClusterName\none\nEnd Cluster\nBegin Resource\nRESOURCENAME TYPE "
        "DESCRIPTION\nmg Boolean (Manages)\nEnd Resource\n");
    put("conf/lsf.cluster.one", "Begin ClusterAdmins\nAdministrators = boss other\nEnd "
                                "ClusterAdmins\nBegin\tHost\nHOSTNAME server RESOURCES\nhead 1 "
                                "(mg)\ngpu1 1 ()\ngpu2 1 (big) # new\nEnd Host\n");
    put("conf/lsf.cluster.one.old", "");
    put(CONFIGDIR "lsb.params",
        "Begin Parameters\nRELAX_JOB_DISPATCH_ORDER = Y # keep me\nEnd Parameters");
    put("etc/lsf.sudoers", "LSF_EAUTH_KEY=hunter2\n");
}

static struct run lsf(const char *verb, const char *more)
{
    return gpuadm("lsf %s --envdir %s --sudoers %s %s", verb, sandbox_path("top/conf"),
                  sandbox_path("top/etc/lsf.sudoers"), more);
}

static const char *fingerprint(void)
{
    return expect(0, run_program(NULL, "%s",
                                 sandbox_file("list",
                                              "#!/bin/sh\ncd \"$HOME/top\" && find . -type f "
                                              "-printf '%p %m %u ' -exec cksum {} ';' | sort\n")))
        .out;
}

/* Installs, looks that a second run changes nothing and that the check passes, and returns the
 * output. */
static const char *install(const char *hosts)
{
    const char *output = expect(0, lsf("install", text_of("--hosts %s", hosts))).out;

    assert_json(
        doc_at(expect_json(0, lsf("install", text_of("--hosts %s -o json", hosts))), "changes"),
        "[]");
    expect(0, lsf("check", ""));
    return output;
}

static void it_makes_minimal_edits_and_undoes_them_to_the_byte(void **state)
{
    const char *before, *output;
    struct stat status;

    plant_tree();
    put("10.1/misc/kubernetes/example-template.yaml", "name: __NAME_PLACEHOLDER__\n");
    before = fingerprint();
    assert_contains(expect(3, lsf("check", "")).out, "Checks that need the cluster were skipped");
    output = install("gpu1,GPU2");
    assert_lacks(text_of("%s%s", output, expect(0, gpuadm("history 1 -o json")).out), "hunter2");
    assert_contains(output, "This affects all jobs");
    assert_contains(output, "does not set NVIDIA_VISIBLE_DEVICES");
    assert_contains(output, "(head, spare)");
    assert_string_equal(FILE_TEXT("etc/lsf.sudoers"),
                        "LSF_EAUTH_KEY=hunter2\nLSB_IMPERSONATION_USERS=\"boss\"\n");
    assert_string_equal(FILE_TEXT(CONFIGDIR "lsb.params"),
                        "Begin Parameters\nRELAX_JOB_DISPATCH_ORDER = N # keep "
                        "me\nMAX_USER_PRIORITY=1000\nEnd Parameters");
    assert_contains(FILE_TEXT("conf/lsf.cluster.one"),
                    "head 1 (mg)\ngpu1 1 (kubernetes)\ngpu2 1 (kubernetes big) # new\n");
    assert_contains(FILE_TEXT("conf/lsf.shared"),
                    "\nkubernetes   Boolean (Kubernetes node)\nEnd Resource");
    assert_contains(FILE_TEXT("conf/lsf.conf"),
                    "\nLSB_KUBE_CONFIG=/opt/lsf/conf/kubernetes.config\n");
    assert_contains(FILE_TEXT(CONFIGDIR "lsb.modules"), "schmod_fcfs ");
    assert_contains(FILE_TEXT(CONFIGDIR "lsb.applications"),
                    "template(/opt/lsf/" CONFIGDIR "kube-template.yaml)");
    assert_string_equal(FILE_TEXT(CONFIGDIR "kube-template.yaml"), "name: __NAME_PLACEHOLDER__\n");
    assert_int_equal(
        stat(sandbox_path("top/etc/lsf.sudoers"), &status) | (int)(status.st_mode & 0777), 0700);
    expect(0, gpuadm("--demo undo"));
    assert_string_equal(fingerprint(), before);
}

static const struct trap {
    const char *file, *before, *after;
} traps[] = {
    { "etc/lsf.sudoers", "LSB_IMPERSONATION_USERS=\"a b\" # ours",
      "LSB_IMPERSONATION_USERS=\"a b boss\" # ours" },
    { CONFIGDIR "lsb.resources",
      "begin reservationusage\r\nRESOURCE METHOD\r\nmem PER_JOB\r\nend reservationusage",
      "mem PER_JOB\r\nngpus_physical PER_TASK\r\nend" },
    { CONFIGDIR "lsb.resources",
      "Begin ReservationUsage\nRESOURCE METHOD RESERVE\nngpus_physical PER_HOST Y\nEnd "
      "ReservationUsage\n",
      "RESERVE\nngpus_physical PER_TASK N\nEnd" },
    { "conf/lsf.shared",
      "Begin Cluster\nClusterName\none\nEnd Cluster\nBegin Resource\nRESOURCENAME TYPE INTERVAL "
      "INCREASING CONSUMABLE DESCRIPTION\nkubernetes Boolean () () (Kubernetes node)\nEnd "
      "Resource\n",
      "DESCRIPTION\nkubernetes   Boolean ()    ()         ()         (Kubernetes node)\nEnd" },
    { CONFIGDIR "lsb.modules",
      "Begin PluginModule\nSCH_PLUGIN RB_PLUGIN SCH_DISABLE_PHASES\n#schmod_demand () "
      "()\n#schmod_kubernetes () ()\nEnd PluginModule\n",
      "#schmod_demand () ()\nschmod_kubernetes () ()\nEnd" },
    { CONFIGDIR "lsb.params",
      "Begin Parameters\n#if time(8-17)\nRELAX_JOB_DISPATCH_ORDER=Y\n#endif\nmax_user_priority = "
      "5000\nEnd Parameters\n",
      "Parameters\nRELAX_JOB_DISPATCH_ORDER=N\n#if "
      "time(8-17)\nRELAX_JOB_DISPATCH_ORDER=N\n#endif\nmax_user_priority = 5000\nEnd" },
    { "conf/lsf.conf",
      "LSF_CONFDIR=/opt/lsf/conf\nLSB_KUBE_ENABLE=Y\nLSB_MAX_PACK_JOBS=900\nLSB_KUBE_ENABLE=N",
      "PACK_JOBS=900\nLSB_KUBE_ENABLE=Y\nLSF_ENABLE_EXT" },
    { CONFIGDIR "lsb.applications",
      "Begin Application\nNAME = kube\nDESCRIPTION = ours, \\\n End Application\nEnd Application\n",
      " End Application\nCONTAINER = kubernetes[" },
    { "conf/lsf.conf",
      "LSF_CONFDIR=/opt/lsf/conf\nLSB_KUBE_ENABLE = Y # on\nLSB_MAX_PACK_JOBS= 9\n",
      "\nLSB_KUBE_ENABLE=Y # on\nLSB_MAX_PACK_JOBS=500\n" },
    { "conf/lsf.conf", "LSF_ENVDIR=/opt/lsf/conf\nLSB_CONFDIR=/opt/lsf/conf/lsbatch\n",
      "LSB_KUBE_CONFIG=/opt/lsf/conf/kubernetes.config" },
    { "conf/lsf.conf", "LSB_CONFDIR=/opt/lsf/conf/lsbatch\n",
      "LSB_KUBE_CONFIG=/opt/lsf/conf/kubernetes.config" },
    { CONFIGDIR "lsb.resources",
      "Begin ReservationUsage\nRESOURCE METHOD\n#if time(8-17)\nngpus_physical PER_HOST\n#endif\n"
      "End ReservationUsage\n",
      "(8-17)\nngpus_physical PER_TASK\n#endif\nngpus_physical PER_TASK\nEnd" },
    { "conf/lsf.cluster.one",
      "Begin ClusterAdmins\nAdministrators=boss\nEnd ClusterAdmins\nBegin Host\nHOSTNAME "
      "server\nhead 1\ngpu1 1 #x\nEnd Host\n",
      "server  RESOURCES\nhead 1  ()\ngpu1 1  (kubernetes) #x\n" },
};

static void an_unclosed_bracket_in_the_host_table_is_an_error(void **state)
{
    static const char *const tables[] = { "HOSTNAME ser(ver\ngpu1 1\n",
                                          "HOSTNAME server\ngpu1 (1\n" };

    for (size_t i = 0; i < COUNT_OF(tables); i++) {
        plant_tree();
        put("conf/lsf.cluster.one", text_of("Begin ClusterAdmins\nAdministrators=boss\nEnd "
                                            "ClusterAdmins\nBegin Host\n%sEnd Host\n",
                                            tables[i]));
        assert_contains(expect(2, lsf("install", "--hosts gpu1")).err,
                        "lsf.cluster.one: in the Host section, the row of gpu1");
    }
}

static void each_trap_is_avoided(void **state)
{
    for (size_t i = 0; i < COUNT_OF(traps); i++) {
        plant_tree();
        put(traps[i].file, traps[i].before);
        install("gpu1");
        assert_contains(contents_of(sandbox_path(text_of("top/%s", traps[i].file))),
                        traps[i].after);
    }
}

static void any_mix_of_traps_installs_once_and_undoes_to_the_byte(void **state)
{
    for (int round = 0; round < 12; round++) {
        const char *before;

        plant_tree();
        for (size_t i = 0; i < COUNT_OF(traps); i++)
            if (random_below(2))
                put(traps[i].file,
                    text_of("%s%s", random_below(2) ? "\xef\xbb\xbf# caf\xe9 \\\n" : "",
                            traps[i].before));
        before = fingerprint();
        install("gpu1");
        expect(0, gpuadm("undo"));
        assert_string_equal(fingerprint(), before);
    }
}

static void it_refuses_what_would_go_wrong(void **state)
{
    plant_tree();
    assert_contains(expect(2, lsf("install", "--hosts gpu1,gpu9")).err,
                    "no valid row for the host \"gpu9\"");
    put("work/live/lsf.cluster.one", "");
    assert_contains(expect(3, lsf("install", "--hosts gpu1")).err, "live configuration copy");
    plant_tree();
    expect(0, run_program(NULL, "ln -s %s %s", sandbox_file("outside", ""),
                          sandbox_path("top/" CONFIGDIR "lsb.modules")));
    assert_contains(expect(2, lsf("install", "--hosts gpu1")).err, "leads out of");
    plant_tree();
    install("gpu1");
    put(CONFIGDIR "lsb.params", "Begin Parameters\n");
    assert_contains(expect(2, lsf("check", "")).err, "lsb.params:1: this section has no End");
    assert_contains(expect(1, gpuadm("undo")).err, "has been changed since");
}

static void a_resource_section_in_an_included_file_is_not_repeated(void **state)
{
    plant_tree();
    put("conf/lsf.shared",
        "#INCLUDE \"/opt/lsf/conf/common\"\nBegin Cluster\nClusterName\none\nEnd Cluster\n");
    put("conf/common", "Begin Resource\nRESOURCENAME DESCRIPTION\nEnd Resource\n");
    install("gpu1");
    assert_lacks(FILE_TEXT("conf/lsf.shared"), "Resource");
    assert_contains(FILE_TEXT("conf/common"), "kubernetes   (Kubernetes node)");
}

static void the_cluster_is_checked_too(void **state)
{
    const char *from = text_of(
        "--hosts gpu1,gpu2 --from %s",
        sandbox_file(
            "cluster.yaml",
            "{apiVersion: v1, kind: Node, metadata: {name: gpu1.example.com}, status: {capacity: "
            "{amd.com/gpu: 1}, nodeInfo: {kubeletVersion: v1.21.0}}}\n---\n"
            "{apiVersion: v1, kind: Node, metadata: {name: head, labels: "
            "{node-role.kubernetes.io/master: ''}}}\n---\n"
            "{apiVersion: v1, kind: Pod, metadata: {name: rival}, spec: {nodeName: "
            "gpu1.example.com, containers: [{resources: {limits: {nvidia.com/gpu: 1}}}]}}"));
    static const char *const parts[] = { "this is v1.21.0",        "only NVIDIA",
                                         "separate machines",      "default/rival",
                                         "namespace lsf does not", "ParallelJob CRD",
                                         "gpu2 is tagged",         "any LSF user" };

    plant_tree();
    for (size_t i = 0; i < COUNT_OF(parts); i++)
        assert_contains(expect(3, lsf("check", from)).out, parts[i]);
    assert_json(doc_at(expect_json(0, lsf("hosts", text_of("%s -o json", from))), "items[1].node"),
                "gpu1.example.com");
}

static void why_quotes_lsfs_own_reason(void **state)
{
    const json_t *result = expect_json(
        3, gpuadm_with_input(
               "{\"kind\": \"List\", \"items\": [{\"apiVersion\": \"v1\", \"kind\": \"Pod\", "
               "\"spec\": {\"schedulerName\": \"lsf\"},"
               " \"metadata\": {\"name\": \"p\", \"labels\": {\"lsf.ibm.com/jobId\": \"42\"}, "
               "\"annotations\": {\"lsf.ibm.com/pendingReason\": \"Job slot limit reached\"}}}]}",
               "--from - why pod/p -o json"));

    assert_json(doc_at(result, "findings[0].cause"), "lsf-pending");
    assert_contains(doc_text(result, "findings[0].summary"), "as job 42: Job slot limit reached");
}

static void the_view_installs_without_a_kubeconfig(void **state)
{
    struct terminal *terminal;

    plant_tree();
    terminal = terminal_start(80, 24, "env LSF_ENVDIR=%s " GPUADM, sandbox_path("top/conf"));
    press(terminal, ":lsf<Enter>");
    await_text(terminal, "lsf.conf lacks LSB_KUBE_ENABLE=Y");
    press(terminal, "i<Tab>gpu1<Enter><Enter>");
    await_text(terminal, "Committed");
    await_absence(terminal, "lacks");
}

static void a_public_tree_installs_and_undoes(void **state)
{
    const char *before;

    expect(0, run_program(NULL, "cp -r --no-preserve=mode %s %s", shared_path("upstream/lsf"),
                          sandbox_path("top")));
    before = fingerprint();
    install("lsfcompute1,lsfcompute2");
    assert_contains(FILE_TEXT("conf/lsf.cluster.cluster0"), "(kubernetes linux bigmem)");
    assert_contains(FILE_TEXT("etc/lsf.sudoers"), "LSB_IMPERSONATION_USERS=\"lsfadmin\"");
    expect(0, gpuadm("undo"));
    assert_string_equal(fingerprint(), before);
}

static void a_file_that_would_swallow_an_edit_is_left_alone(void **state)
{
    static const char *const cases[][3] = {
        { CONFIGDIR "lsb.params", "Begin Parameters\n#if time(1-2)\nA=1\nEnd Parameters\n",
          "lsb.params:2: this #if has no #endif" },
        { CONFIGDIR "lsb.applications", "# profiles\nA = b \\\n",
          "lsb.applications:2: the last line ends with a backslash" },
        { CONFIGDIR "lsb.modules", "Begin PluginModule\nschmod_default () ()\nEnd PluginModule\n",
          "lsb.modules:2: the header of the PluginModule section has no column SCH_PLUGIN" },
        { CONFIGDIR "lsb.resources", "\nBegin Limit\nBegin Limit\nEnd Limit\n",
          "lsb.resources:2: this section has no End line" },
    };

    for (size_t i = 0; i < COUNT_OF(cases); i++) {
        const char *before;

        plant_tree();
        put(cases[i][0], cases[i][1]);
        before = fingerprint();
        assert_contains(expect(2, lsf("install", "--hosts gpu1")).err, cases[i][2]);
        assert_string_equal(fingerprint(), before);
    }
}

static void a_host_without_brackets_keeps_its_resource(void **state)
{
    plant_tree();
    put("conf/lsf.cluster.one", "Begin Host\nHOSTNAME RESOURCES\ngpu1 -\ngpu2 big\nEnd Host\n");
    install("gpu1,gpu2");
    assert_contains(FILE_TEXT("conf/lsf.cluster.one"),
                    "gpu1 (kubernetes)\ngpu2 (kubernetes big)\n");
}

static void one_of_several_clusters_must_be_chosen(void **state)
{
    plant_tree();
    put("conf/lsf.shared", "Begin Cluster\nClusterName\none\ntwo\nEnd Cluster\n");
    put("conf/lsf.cluster.two", "");
    assert_contains(expect(2, lsf("check", "")).err, "the clusters one and two");
    assert_contains(expect(1, lsf("check", "--cluster two")).err, "lsbatch/two/configdir");
    assert_contains(expect(2, lsf("check", "--cluster three")).err, "no lsf.cluster.three");
    expect(0, lsf("install", "--cluster one --hosts gpu1"));
}

static void undo_leaves_a_file_that_was_edited_since(void **state)
{
    const char *edited;

    plant_tree();
    install("gpu1");
    put(CONFIGDIR "lsb.params", "Begin Parameters\nEnd Parameters\n");
    edited = fingerprint();
    assert_contains(expect(1, gpuadm("--demo undo")).err, "lsb.params has been changed since");
    assert_string_equal(fingerprint(), edited);
}

static void only_the_first_row_of_a_host_counts(void **state)
{
    plant_tree();
    put("conf/lsf.cluster.one",
        "Begin Host\nHOSTNAME RESOURCES\ngpu1 ()\nGPU1 (kubernetes)\nHOSTNAME ()\nEnd Host\n");
    assert_contains(expect(3, lsf("check", "")).out, "has the resource kubernetes");
    install("gpu1,hostname");
    assert_string_equal(FILE_TEXT("conf/lsf.cluster.one"),
                        "Begin Host\nHOSTNAME RESOURCES\ngpu1 (kubernetes)\nGPU1 "
                        "(kubernetes)\nHOSTNAME (kubernetes)\nEnd Host\n");
}

static void parameters_in_an_included_file_are_merged_there(void **state)
{
    static const char *const cases[][3] = {
        { "#INCLUDE \"/opt/lsf/conf/common\"\n",
          "Begin Parameters\nMAX_USER_PRIORITY=5000\nEnd Parameters\n",
          "Begin Parameters\nMAX_USER_PRIORITY=5000\nRELAX_JOB_DISPATCH_ORDER=N\nEnd "
          "Parameters\n" },
        { "Begin Parameters\n#INCLUDE \"/opt/lsf/conf/common\"\nEnd Parameters\n",
          "MAX_USER_PRIORITY = 5000\nRELAX_JOB_DISPATCH_ORDER = Y\n",
          "MAX_USER_PRIORITY = 5000\nRELAX_JOB_DISPATCH_ORDER = N\n" },
    };

    for (size_t i = 0; i < COUNT_OF(cases); i++) {
        plant_tree();
        put(CONFIGDIR "lsb.params", cases[i][0]);
        put("conf/common", cases[i][1]);
        install("gpu1");
        assert_string_equal(FILE_TEXT(CONFIGDIR "lsb.params"), cases[i][0]);
        assert_string_equal(FILE_TEXT("conf/common"), cases[i][2]);
    }
}

static void lsf_conf_may_stand_apart_from_the_other_files(void **state)
{
    const char *envdir = sandbox_path("top/etc");

    plant_tree();
    put("etc/lsf.conf",
        text_of("LSF_ENVDIR=%s\nLSF_CONFDIR=%s\n", envdir, sandbox_path("top/conf")));
    expect(0,
           gpuadm("lsf install --envdir %s --sudoers %s/lsf.sudoers --hosts gpu1", envdir, envdir));
    assert_contains(FILE_TEXT("etc/lsf.conf"), "LSB_KUBE_ENABLE=Y");
    assert_contains(FILE_TEXT("conf/lsf.cluster.one"), "gpu1 1 (kubernetes)");
}

static void a_row_that_cannot_serve_is_named_with_its_line(void **state)
{
    plant_tree();
    put("conf/lsf.shared",
        "Begin Cluster\nClusterName\none\nEnd Cluster\nBegin Resource\n"
        "RESOURCENAME TYPE DESCRIPTION\nkubernetes String (Version)\nEnd Resource\n");
    assert_contains(expect(3, lsf("install", "--hosts gpu1")).out, "at line 7 is a String");
    put("conf/lsf.cluster.one", "Begin Host\nHOSTNAME server RESOURCES\ngpu1 1\nEnd Host\n");
    assert_contains(expect(2, lsf("install", "--hosts gpu1")).err,
                    "lsf.cluster.one:3: LSF drops the row of gpu1, which has 2 cells");
}

static void the_previous_authentication_key_is_masked_too(void **state)
{
    plant_tree();
    put("etc/lsf.sudoers", "LSF_EAUTH_OLDKEY=hunter1\n");
    assert_contains(install("gpu1"), "LSF_EAUTH_OLDKEY=********");
}

static void the_live_folder_may_be_the_folder_itself(void **state)
{
    plant_tree();
    put("conf/lsf.conf", "LSF_CONFDIR=/opt/lsf/conf\nLSF_LIVE_CONFDIR=/opt/lsf/conf\n");
    assert_lacks(install("gpu1"), "live");
}

static void a_range_is_split_where_only_some_of_its_hosts_are_named(void **state)
{
    static const char *const cases[][3] = {
        { "gpu[01-04] (big) # rack\n", "gpu02",
          "gpu02 (kubernetes big) # rack\ngpu[01,03-04] (big) # rack\n" },
        { "gpu[1:3] ()\n", "'gpu[1,2],gpu3'", "gpu[1:3] (kubernetes)\n" },
        { "r[1-2]n[8 - 10].x -\n", "'r1n[9-10].x'",
          "r1n[9-10].x (kubernetes)\nr1n8.x -\nr2n[8-10].x -\n" },
    };

    for (size_t i = 0; i < COUNT_OF(cases); i++) {
        plant_tree();
        put("conf/lsf.cluster.one",
            text_of("Begin Host\nHOSTNAME RESOURCES\n%sEnd Host\n", cases[i][0]));
        install(cases[i][1]);
        assert_string_equal(FILE_TEXT("conf/lsf.cluster.one"),
                            text_of("Begin Host\nHOSTNAME RESOURCES\n%sEnd Host\n", cases[i][2]));
    }
    put("conf/lsf.cluster.one", "Begin Host\nHOSTNAME RESOURCES\ngpu[4-1] ()\nEnd Host\n");
    assert_contains(expect(2, lsf("install", "--hosts gpu2")).err,
                    "lsf.cluster.one:3: \"gpu[4-1]\" is not a range");
    assert_contains(expect(2, lsf("install", "--hosts 'gpu[1-999999]'")).err, "is not a range");
}

static void an_include_counts_wherever_it_stands(void **state)
{
    static const char application[] =
        "Begin Application\nNAME = kube\n#include \"/opt/lsf/conf/keys\"\nEnd Application\n";
    static const char usage[] = "Begin ReservationUsage\nRESOURCE METHOD\n#INCLUDE "
                                "\"/opt/lsf/conf/outer\"\nEnd ReservationUsage\n";
    const char *output;

    plant_tree();
    put(CONFIGDIR "lsb.applications", application);
    put("conf/keys", "container = kubernetes[template(/opt/lsf/conf/ours.yaml)]\n");
    put(CONFIGDIR "lsb.resources", usage);
    put("conf/outer", "#INCLUDE /opt/lsf/conf/rows\n#INCLUDE \"rows\"\n");
    put("conf/rows", "ngpus_physical PER_HOST");
    put("conf/lsf.cluster.one",
        "Begin ClusterAdmins\nADMINISTRATORS\n(chief other)\nEnd ClusterAdmins\nBegin "
        "Host\nHOSTNAME RESOURCES\nhead ()\nEnd Host\n"
        "Begin Host\nHOSTNAME server\n#INCLUDE \"/opt/lsf/conf/gpus\"\nEnd Host\n");
    put("conf/gpus", "gpu[1-2] 1");
    output = install("gpu1");
    assert_contains(output, "/opt/lsf/conf/ours.yaml");
    assert_contains(output, "rows is an included file");
    assert_string_equal(FILE_TEXT(CONFIGDIR "lsb.applications"), application);
    assert_string_equal(FILE_TEXT(CONFIGDIR "lsb.resources"), usage);
    assert_string_equal(FILE_TEXT("conf/rows"), "ngpus_physical PER_TASK");
    assert_string_equal(FILE_TEXT("conf/gpus"), "gpu1 1  (kubernetes)\ngpu2 1  ()");
    assert_contains(FILE_TEXT("etc/lsf.sudoers"), "USERS=\"chief\"");
    put("conf/rows", "#INCLUDE \"outer\"\n");
    assert_contains(expect(2, lsf("check", "")).err, "leads back to its own file");
}

static void a_sites_own_settings_are_followed_or_named(void **state)
{
    static const char *const parts[] = { "LSB_GPU_NEW_SYNTAX is N",
                                         "LSB_GPU_REQ is num=2",
                                         "lets dynamic hosts join",
                                         "can only be dynamic ones: extra",
                                         "gpu2 is tagged kubernetes, but is a client",
                                         "Line 8 of lsf.cluster.one gives no host" };
    const char *from = text_of("--from %s", yaml_file(node_yaml("ip-1", 0, "", ""),
                                                      node_yaml("extra", 0, "", ""))),
               *output;

    plant_tree();
    put("conf/lsf.conf",
        "LSF_CONFDIR=/opt/lsf/"
        "conf\nLSB_GPU_NEW_SYNTAX=N\nLSB_GPU_REQ=\"num=2\"\nLSF_DYNAMIC_HOST_WAIT_TIME=2\n");
    put("conf/lsf.cluster.one",
        "Begin Parameters\nLSF_HOST_ADDR_RANGE=*.*.*.*\nEnd Parameters\nBegin Host\nHOSTNAME "
        "server RESOURCES\ngpu1 1 (kubernetes)\ngpu2 0 (kubernetes)\ngpu3 1\nEnd Host\n"
        "Begin ResourceMap\nRESOURCENAME LOCATION\nkube_name (ip-2@[gpu2] ip-1@[gpu1])\nEnd "
        "ResourceMap\n");
    output = expect(3, lsf("check", from)).out;
    for (size_t i = 0; i < COUNT_OF(parts); i++)
        assert_contains(output, parts[i]);
    assert_json(doc_at(expect_json(0, lsf("hosts", text_of("%s -o json", from))), "items[0].node"),
                "ip-1");
}

static const char *lsf_pod(const char *name, const char *annotations, const char *node)
{
    return text_of("{apiVersion: v1, kind: Pod, metadata: {name: %s, namespace: lab, annotations: "
                   "{%s}}, spec: {schedulerName: lsf, nodeName: '%s', containers: [{name: c}]}}",
                   name, annotations, node);
}

static const char *lsf_host(const char *label)
{
    return yaml_file(text_of("{apiVersion: v1, kind: Node, metadata: {name: gpu1, labels: {%s}}, "
                             "status: {capacity: {cpu: 8, memory: 8Gi, pods: 9}}}",
                             label),
                     node_yaml("cpu1", 0, "", ""),
                     lsf_pod("a", "lsf.ibm.com/gpu: num=2, lsf.ibm.com/gpuAlloc: '0,1'", "gpu1"),
                     lsf_pod("b", "lsf.ibm.com/gpuAlloc: '1'", "gpu1"));
}

static json_t *lsf_fit(int status, const char *cluster, const char *request)
{
    return expect_json(
        status, gpuadm("--from %s simulate fit -f %s -o json", cluster,
                       yaml_file(lsf_pod("new", text_of("lsf.ibm.com/gpu: '%s'", request), ""))));
}

static void the_gpus_that_lsf_hands_out_are_counted(void **state)
{
    const char *counted = lsf_host("nvidia.com/gpu.count: '8'"), *uncounted = lsf_host("");
    const json_t *top = expect_json(0, gpuadm("--from %s top -o json", counted)),
                 *fit = lsf_fit(0, counted, "num=2/task:gmodel=V100");

    assert_json(doc_at(top, "items[0].used"), "2");
    assert_json(doc_at(top, "items[0].free"), "6");
    assert_json(doc_at(top, "items[0].lost"), "0");
    assert_json(doc_at(top, "teams[0].used"), "3");
    assert_json(doc_at(fit, "feasible"), "[gpu1]");
    assert_json(doc_at(fit, "capacity"), "2");
    assert_contains(doc_dump(test_arena(), doc_at(fit, "notModelled")), "gmodel=V100");
    assert_json(doc_at(lsf_fit(3, counted, "num=64"), "findings[0].cause"), "request-exceeds-node");
    assert_json(doc_at(lsf_fit(3, uncounted, "num=64"), "findings[0].cause"), "not-simulated");
    top = expect_json(0, gpuadm("--from %s top -o json", uncounted));
    assert_json(doc_at(top, "items[0].used"), "2");
    assert_json(doc_at(top, "items[0].free"), "null");
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        TEST(it_makes_minimal_edits_and_undoes_them_to_the_byte),
        TEST(each_trap_is_avoided),
        TEST(an_unclosed_bracket_in_the_host_table_is_an_error),
        TEST(any_mix_of_traps_installs_once_and_undoes_to_the_byte),
        TEST(it_refuses_what_would_go_wrong),
        TEST(a_resource_section_in_an_included_file_is_not_repeated),
        TEST(the_cluster_is_checked_too),
        TEST(why_quotes_lsfs_own_reason),
        TEST(the_view_installs_without_a_kubeconfig),
        TEST(a_public_tree_installs_and_undoes),
        TEST(a_file_that_would_swallow_an_edit_is_left_alone),
        TEST(a_host_without_brackets_keeps_its_resource),
        TEST(one_of_several_clusters_must_be_chosen),
        TEST(undo_leaves_a_file_that_was_edited_since),
        TEST(only_the_first_row_of_a_host_counts),
        TEST(parameters_in_an_included_file_are_merged_there),
        TEST(lsf_conf_may_stand_apart_from_the_other_files),
        TEST(a_row_that_cannot_serve_is_named_with_its_line),
        TEST(the_previous_authentication_key_is_masked_too),
        TEST(the_live_folder_may_be_the_folder_itself),
        TEST(a_range_is_split_where_only_some_of_its_hosts_are_named),
        TEST(an_include_counts_wherever_it_stands),
        TEST(a_sites_own_settings_are_followed_or_named),
        TEST(the_gpus_that_lsf_hands_out_are_counted),
    };

    return cmocka_run_group_tests(tests, NULL, NULL);
}
