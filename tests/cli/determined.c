/* Nothing here reaches GCP: det is a stand-in that records how it was run. */
#include "tests/support/terminal.h"

#include <unistd.h>

#define IDS "--cluster-id lab --project-id p "
#define SOLO "determined pool add compute-pool-solo --machine-type n1-standard-4 --gpu-num 1 -f %s"
#define SAVED                                                                                      \
    "{\"cluster_id\": \"lab\", \"project_id\": \"p\", \"gpu_num\": 2, \"preemptible\": true, "     \
    "\"no_filestore\": true, \"filestore_address\": \"\","                                         \
    " \"labels\": {\"team\": \"a b\"}, \"initial_user_password\": \"Secret123\""

static void check_catches_what_would_fail_after_the_money_is_spent(void **state)
{
    static const char *const cases[][2] = {
        { "--gpu-type nvidia-tesla-a100 --gpu-num 1", "needs the machine type a2-highgpu-1g" },
        { "--gpu-type nvidia-tesla-v100 --gpu-num 2", "at most 24 vCPUs" },
        { "--gpu-num 3", "the count must be 0, 1, 2, 4" },
        { "--gpu-agent-instance-type n2-standard-8", "needs an n1" },
        { "--aux-agent-instance-type e2-standard-4", "accepts only" },
        { "--gpu-type nvidia-h100-80gb", "only the GPU types" },
        { "--zone us-east1-c", "not a zone of the region us-west1" },
        { "--max-idle-agent-period 1d", "\"1d\"" },
        { "--max-agent-starting-period 10", "\"10\"" },
        { "--min-dynamic-agents 6", "6 to 5 agents" },
        { "--scheduler-type round_robin", "would stop the master" },
        { "--disk-size 50", "100 GB" },
        { "--cpu-env-image x", "both or neither" },
        { "--add-label managed-by=me", "reserved" },
        { "--filestore-address 10.0.0.2", "IP:/SHARE" },
        { "--master-instance-type n1-standard-3", "The master cannot be" },
        { "--compute-agent-instance-type custom-8-big", "custom-CPUS-MB" },
        { "--aux-agent-instance-type n2-standard-x", "number of vCPUs" },
    };

    for (size_t i = 0; i < COUNT_OF(cases); i++)
        assert_contains(expect(3, gpuadm("determined check " IDS "%s", cases[i][0])).out,
                        cases[i][1]);
    expect(3, gpuadm("determined check --project-id p --cluster-id abcdefghijklmnopqrstuvwxyz0"));
    assert_contains(expect(0, gpuadm("determined check " IDS "--region us-east1")).out,
                    "Try --zone us-east1-c");
    assert_contains(
        expect(
            0,
            gpuadm(
                "determined check " IDS "--max-dynamic-agents 2 --compute-agent-instance-type "
                "a2-highgpu-1g --gpu-num 1 --gpu-type nvidia-tesla-a100"
                " --region us-central1 --zone us-central1-c --gpu-env-image "
                "determinedai/pytorch-ngc:0.38.0 --cpu-env-image determinedai/pytorch-ngc:0.38.0"))
            .out,
        "quota of 2 NVIDIA_A100_GPUS");
}

static const char *launches(int status, const char *flags)
{
    string_list counts = { 0 };

    doc_each(sample,
             doc_at(expect_json(status, gpuadm("determined simulate %s -o json", flags)), "agents"))
        if (doc_integer(sample, "launched", 0) > 0)
            vec_push(test_arena(), &counts,
                     text_of("%d@%d", (int)doc_integer(sample, "launched", 0),
                             (int)doc_integer(sample, "time", 0)));
    return strings_join(test_arena(), &counts, " ");
}

static void agents_are_launched_by_the_masters_rule(void **state)
{
    const json_t *result =
        expect_json(0, gpuadm("determined simulate --task 4:1h --boot-time 6m -o json"));

    assert_string_equal(launches(0, "--task 6x1:1h"), "2@0");
    assert_string_equal(launches(3, "--task 6:1h --task 0:1h"), "");
    assert_string_equal(launches(0, "--task 4x3:1h"), "3@0 1@180");
    assert_string_equal(launches(0, "--task 8:1h --idle-agents 1"), "2@0");
    assert_string_equal(launches(3, "--task 24:1h"), "");
    /* max_slots caps what waits, not what waits and runs together. */
    assert_true(starts_with(
        launches(
            0, text_of("--tasks %s",
                       sandbox_file("t.yaml",
                                    "- {slots: 4, duration: 1h, count: 5, job: j, maxSlots: 8}"))),
        "2@0 2@180 1@360 "));
    assert_json(doc_at(result, "tasks[0].wait"), "360");
    assert_true(json_number_value(doc_at(result, "busyGpuHours")) == 4.0);
    assert_contains(expect(2, gpuadm("determined simulate --task 4:1d")).err, "durations");
    assert_contains(expect(2, gpuadm("determined simulate")).err, ": --task is required");
}

static void pools_are_edited_by_lines(void **state)
{
    static const char text[] =
        "resource_manager:\r\n  default_compute_resource_pool: a\r\nresource_pools:\r\n- "
        "pool_name: a # main\r\n  provider:\r\n    type: gcp\r\n"
        "    max_instances: 2 # budget\r\n\r\nport: 1";
    const char *path = sandbox_file("master.yaml", text);

    expect(
        0,
        gpuadm("determined pool edit a --max-instances 3 --gpu-num 2 --description 'yes: no' -f %s",
               path));
    assert_contains(
        contents_of(path),
        "# main\r\n  description: \"yes: no\"\r\n  provider:\r\n    type: gcp\r\n    "
        "max_instances: 3 # budget\r\n    instance_type:\r\n      gpu_num: 2\r\n\r\nport");
    expect(0, gpuadm("undo"));
    assert_contains(expect(0, gpuadm(SOLO, path)).out, "replace the master VM");
    assert_json(doc_at(parsed(contents_of(path)), "resource_pools[1].provider"),
                "{type: gcp, instance_type: {machine_type: n1-standard-4, gpu_type: "
                "nvidia-tesla-t4, gpu_num: 1, preemptible: false}}");
    expect(1, gpuadm(SOLO, path));
    expect(3, gpuadm("determined pool edit compute-pool-solo --gpu-num 3 -f %s", path));
    expect(3, gpuadm("determined pool remove a -f %s", path));
    expect(0, gpuadm("determined pool remove compute-pool-solo -f %s", path));
    assert_string_equal(contents_of(path), text);
}

static void the_real_template_gets_its_pool_before_the_conditional(void **state)
{
    const char *original = contents_of(shared_path("upstream/determined/master.yaml.tmpl")),
               *path = sandbox_file("master.yaml.tmpl", original);

    expect(0, gpuadm(SOLO, path));
    assert_contains(contents_of(path), "        preemptible: false\n      {{- toYaml "
                                       ".resource_pools.gcp | nindent 6 }}\n\n{{ if or");
    assert_contains(
        expect(0, gpuadm("determined check " IDS "--master-config-template-path %s", path)).out,
        "quota of 25 NVIDIA_T4_GPUS");
    assert_contains(
        expect(2, gpuadm("determined pool edit compute-pool --gpu-num 1 -f %s", path)).err,
        "from det's flags");
    expect(0, gpuadm("determined pool remove compute-pool-solo -f %s", path));
    assert_string_equal(contents_of(path), original);
}

static const char *with_det(int status)
{
    sandbox_file(
        "bin/det",
        text_of("#!/bin/sh\n(IFS='|'; echo \"$*\"; cat) >\"$HOME/ran\"\necho Applying\nexit %d\n",
                status));
    return text_of("env PATH=%s:/usr/bin:/bin " GPUADM, sandbox_path("bin"));
}

static void up_carries_the_settings_forward_and_hides_the_password(void **state)
{
    const char *folder = sandbox_path("lab"), *program = with_det(0);
    struct run run;

    assert_contains(expect(2, run_program(NULL, "%s determined up " IDS "--local-state-path %s",
                                          program, folder))
                        .err,
                    "--password-file");
    sandbox_file("lab/terraform.tfvars.json",
                 SAVED ", \"master_config_template\": \"resource_pools:\\n- pool_name: a\\n\"}");
    expect(0,
           run_program(NULL, "%s determined up --local-state-path %s --dry-run", program, folder));
    expect(2, run_program(NULL, "%s determined up --local-state-path %s --demo", program, folder));
    expect(2, run_program(NULL, "%s determined up --local-state-path %s --cluster-id other",
                          program, folder));
    expect(2, run_program(text_of("determined up --local-state-path %s\n", folder), "%s --batch",
                          program));
    assert_int_not_equal(access(sandbox_path("ran"), F_OK), 0);

    run = expect(
        0,
        run_program(NULL, "%s determined up --local-state-path %s --max-dynamic-agents 9 -o json",
                    program, folder));
    assert_string_equal(contents_of(sandbox_path("ran")),
                        text_of("deploy|gcp|up|--cluster-id|lab|--project-id|p|--gpu-num|2|--max-"
                                "dynamic-agents|9|--preemptible|true|"
                                "--master-config-template-path|%s/"
                                "saved-master.yaml.tmpl|--no-filestore|--add-label|team=a "
                                "b|--local-state-path|%s\nSecret123\nSecret123\n",
                                folder, folder));
    assert_json(doc_at(parsed(run.out), "changes[1].action"), "run");
    assert_contains(run.err, "Applying");
    assert_lacks(text_of("%s%s%s", run.out,
                         contents_of(sandbox_path("state/gpuadm/journal/1.json")),
                         expect(0, gpuadm("determined show --local-state-path %s", folder)).out),
                 "Secret123");
    assert_contains(expect(1, gpuadm("undo")).err, "cannot be undone");
}

static void a_database_password_is_exposed_only_if_that_is_allowed(void **state)
{
    sandbox_file("terraform.tfvars.json", SAVED ", \"db_password\": \"hunter2\"}");
    assert_lacks(expect(3, run_program(NULL, "%s determined up --local-state-path %s", with_det(0),
                                       sandbox_path("")))
                     .out,
                 "hunter2");
}

static void down_needs_the_typed_id_and_reports_a_failure(void **state)
{
    const char *down = text_of("determined down --local-state-path %s", sandbox_path("lab"));

    sandbox_file("lab/terraform.tfvars.json", SAVED "}");
    expect(2, run_program(NULL, "%s %s --force", with_det(0), down));
    expect(2, run_program(NULL, "%s %s --confirm det", with_det(0), down));
    expect(2, run_program(NULL, "%s %s --confirm lab --cluster-id other", with_det(0), down));
    assert_int_not_equal(access(sandbox_path("ran"), F_OK), 0);
    assert_contains(
        expect(1, run_program(NULL, "env PATH=/nowhere " GPUADM " %s --confirm lab", down)).err,
        "pip install determined");
    assert_contains(expect(4, run_program(NULL, "%s %s --confirm lab", with_det(1), down)).out,
                    "checkpoint bucket");
    assert_string_equal(
        contents_of(sandbox_path("ran")),
        text_of("deploy|gcp|down|--local-state-path|%s|--yes\n", sandbox_path("lab")));
}

static void the_console_lends_the_terminal_to_det(void **state)
{
    struct terminal *terminal = terminal_start(80, 24, "%s", with_det(0));

    sandbox_file("lab/terraform.tfvars.json", SAVED "}");
    press(terminal, text_of(":det<Enter><C-d>%s<Enter>lab<Enter>", sandbox_path("lab")));
    await_text(terminal, "Committed");
    assert_contains(buf_text(&terminal->received), "Applying");
}

static void a_password_that_would_be_weak_or_corrupted_is_refused(void **state)
{
    static const char *const cases[][2] = { { "short1A", "8 to 256 characters" },
                                            { "alllowercase1", "8 to 256 characters" },
                                            { "Secret$123", "would corrupt" },
                                            { "Secret: 123", "would corrupt" } };

    for (size_t i = 0; i < COUNT_OF(cases); i++) {
        const char *said =
            expect(2,
                   gpuadm("determined up " IDS "--dry-run --local-state-path %s --password-file %s",
                          sandbox_path("state"), sandbox_file("password", cases[i][0])))
                .err;

        assert_contains(said, cases[i][1]);
        assert_lacks(said, cases[i][0]);
    }
}

static void what_det_would_misread_is_a_warning(void **state)
{
    assert_contains(expect(0, gpuadm("determined check " IDS "--preemptible flase")).out,
                    "det reads --preemptible \"flase\" as true");
    assert_contains(expect(0, gpuadm("determined check " IDS "--scheduler-type priority")).out,
                    "scheduler.preemption_enabled");
    assert_contains(expect(3, gpuadm("determined check " IDS "--port 65536")).out, "is not a port");
}

static struct run check_template(int status, const char *text)
{
    return expect(status, gpuadm("determined check " IDS "--master-config-template-path %s",
                                 sandbox_file("master.yaml.tmpl", text)));
}

static void a_template_is_held_to_the_masters_rules(void **state)
{
    static const char pool[] = "resource_pools:\n- pool_name: a\n  provider:\n";
    static const char *const cases[][2] = {
        { "    max_instance: 2\n", "did you mean \"max_instances\"?" },
        { "    boot_disk_size: 50\n", "at least 100" },
        { "    operation_timeout_period: 5\n", "the timeout \"5\"" },
        { "    type: gcp\n  scheduler:\n    type: round_robin\n", "round_robin" },
        { "    type: gcp\nresource_manager:\n  default_aux_resource_pool: b\n",
          "default aux pool, b, does not exist" },
    };

    for (size_t i = 0; i < COUNT_OF(cases); i++)
        assert_contains(check_template(3, text_of("%s%s", pool, cases[i][0])).out, cases[i][1]);
    assert_contains(
        check_template(
            0,
            text_of("%s    max_instances: 2\n    {{- toYaml .resource_pools.gcp | nindent 4 }}\n",
                    pool))
            .out,
        "max_instances twice");
    assert_lacks(
        check_template(0, text_of("%s    max_instances: 2\n    startup_script: |\n      echo: hi\n "
                                  "   network_tags:\n    - a:b\n    {{- toYaml (omit "
                                  ".resource_pools.gcp \"max_instances\") | nindent 4 }}\n",
                                  pool))
            .out,
        "The pool a");
}

static void the_flags_of_deploy_come_before_gcp(void **state)
{
    sandbox_file("lab/terraform.tfvars.json", SAVED ", \"region\": \"us-east4\"}");
    assert_contains(
        expect(0, run_program(NULL,
                              "%s determined up --local-state-path %s --no-wait-for-master "
                              "--no-preflight-checks --region us-west1",
                              with_det(0), sandbox_path("lab")))
            .out,
        "was deployed in us-east4");
    assert_contains(contents_of(sandbox_path("ran")),
                    "deploy|--no-preflight-checks|--no-wait-for-master|gcp|up|");
}

static void an_edit_keeps_the_structure_around_a_pool(void **state)
{
#define CONDITIONAL "{{- if .x }}\n  - pool_name: b\n{{- end }}\n"
#define POOL_A "  - pool_name: a\n"
    static const char *const cases[][3] = {
        { POOL_A CONDITIONAL, "remove a", CONDITIONAL },
        { POOL_A CONDITIONAL, "remove b", POOL_A "{{- if .x }}\n{{- end }}\n" },
        { CONDITIONAL POOL_A, "remove a", CONDITIONAL },
        { POOL_A "    {{ if .y }}\n    description: y\n    {{ end }}\n" CONDITIONAL, "remove a",
          CONDITIONAL },
        { POOL_A "    description: >\n      two\n      lines\n", "edit a --description one",
          POOL_A "    description: one\n" },
        { "  -\n    pool_name: a\n", "edit a --description one",
          "  -\n    pool_name: a\n    description: one\n" },
        { "  - provider:\n      type: gcp\n    pool_name: a\n", "edit a --description one",
          "  - provider:\n      type: gcp\n    description: one\n    pool_name: a\n" },
    };
    const char *path;

    for (size_t i = 0; i < COUNT_OF(cases); i++) {
        path = sandbox_file("master.yaml", text_of("resource_pools:\n%sport: 1\n", cases[i][0]));
        expect(0, gpuadm("determined pool %s -f %s", cases[i][1], path));
        assert_string_equal(contents_of(path),
                            text_of("resource_pools:\n%sport: 1\n", cases[i][2]));
    }
    path = sandbox_file("master.yaml", "resource_pools:\n" POOL_A CONDITIONAL);
    expect(1, gpuadm("determined pool add b -f %s", path));
    assert_contains(expect(0, gpuadm("determined pool add c --gpu-num 0 -f %s", path)).out,
                    "can run no task");
    assert_contains(contents_of(path), "{{- end }}\n\n  - pool_name: c\n");
}

#define TWO_AGENTS "provider: {type: gcp, min_instances: 2, max_instances: 2}"

static const char *with_pool(const char *master, const char *pool)
{
    return text_of(
        "--pool a --master-config-template-path %s",
        sandbox_file("master.yaml",
                     text_of("%s\nresource_pools:\n- pool_name: a\n  %s\n", master, pool)));
}

static json_t *simulated(const char *master, const char *pool, const char *flags)
{
    return expect_json(0,
                       gpuadm("determined simulate %s %s -o json", with_pool(master, pool), flags));
}

static void the_pools_own_settings_decide(void **state)
{
    static const char spread[] = "--idle-agents 2 --task 2x1:2h --task 4:1h@10m";
    const char *capped = text_of(
        "--idle-agents 2 --tasks %s",
        sandbox_file("t.yaml", "- {slots: 4, duration: 1h, count: 2, job: a, maxSlots: 4}"));
    const struct {
        const char *master, *pool, *flags, *path, *value;
    } cases[] = {
        { "", TWO_AGENTS, spread, "tasks[2].wait", "0" },
        { "", TWO_AGENTS "\n  scheduler:\n    fitting_policy: worst", spread, "tasks[2].wait",
          "6600" },
        { "resource_manager: {scheduler: {fitting_policy: worst}}", TWO_AGENTS, spread,
          "tasks[2].wait", "6600" },
        { "resource_manager: {scheduler: {fitting_policy: worst}}",
          TWO_AGENTS "\n  scheduler: {type: priority}", spread, "tasks[2].wait", "0" },
        { "", TWO_AGENTS, capped, "tasks[1].wait", "0" },
        { "resource_manager:\n  scheduler:\n    type: fair_share", TWO_AGENTS, capped,
          "tasks[1].wait", "3600" },
        { "",
          "max_cpu_containers_per_agent: 2\n  max_aux_containers_per_agent: 9\n  provider: {type: "
          "gcp}",
          "--task 8x0:1h", "peakAgents", "4" },
        { "base: &gcp {type: gcp, max_instances: 1}", "provider:\n    <<: *gcp",
          "--task 4:1h --task 4:1h@20m --task 4:1h@10m", "tasks[2].wait", "3180" },
        { "", "provider: {type: aws, instance_slots: 8}", "--task 8:1h", "peakAgents", "1" },
    };

    for (size_t i = 0; i < COUNT_OF(cases); i++)
        assert_json(
            doc_at(simulated(cases[i].master, cases[i].pool, cases[i].flags), cases[i].path),
            cases[i].value);
    assert_true(
        starts_with(launches(3, text_of("%s --task 24:1h",
                                        with_pool("launch_error: false", "provider: {type: gcp}"))),
                    "5@0 5@"));
    assert_contains(expect(2, gpuadm("determined simulate %s --task 1:1h",
                                     with_pool("", "provider: {type: aws}")))
                        .err,
                    "instance_slots");
    assert_contains(
        expect(3, gpuadm("determined check " IDS "%s",
                         with_pool("", "scheduler: {fitting_policy: first}\n  provder: x") +
                             strlen("--pool a")))
            .out,
        "which the master ignores; did you mean \"provider\"");
}

static void what_a_simulation_leaves_out_is_named(void **state)
{
    static const char *const cases[][3] = {
        { TWO_AGENTS "\n  scheduler: {type: fair_share}", "--task 3x4:1h", "fair share" },
        { TWO_AGENTS "\n  scheduler: {type: fair_share}", "--task 2x4:1h", "[]" },
        { TWO_AGENTS "\n  scheduler: {type: priority, preemption: true}", "--task 3x4:1h",
          "preemption" },
        { "provider: {instance_type: {preemptible: true}}", "--task 1:1h", "preemptible VMs" },
        { "provider:\n    startup_script: |\n      if true; then\n      \tsleep 9\n      fi",
          "--task 1:1h", "startup_script" },
        { "provider:\n    max_instances: {{ mul .resource_pools.gcp.max_instances 2 }}",
          "--task 1:1h", "logic at line 5" },
    };

    for (size_t i = 0; i < COUNT_OF(cases); i++)
        assert_contains(
            doc_dump(test_arena(), doc_at(simulated("", cases[i][0], cases[i][1]), "notModelled")),
            cases[i][2]);
}

static void a_tab_or_a_no_break_space_is_named_with_its_line(void **state)
{
    static const char *const masters[] = {
        "resource_manager:\n\tdefault_compute_resource_pool: a",
        "resource_manager:\n\u00a0\u00a0default_compute_resource_pool: a",
        "resource_manager:\n  default_compute_resource_pool:\u00a0a"
    };
    const char *path = sandbox_path("master.yaml");

    for (size_t i = 0; i < COUNT_OF(masters); i++) {
        assert_contains(expect(2, gpuadm("determined simulate --task 1:1h %s",
                                         with_pool(masters[i], TWO_AGENTS)))
                            .err,
                        "master.yaml:2: there is a");
        assert_contains(expect(2, gpuadm("determined pool list -f %s", path)).err,
                        "master.yaml:2: there is a");
    }
    with_pool("resource_manager:\n  default_gpu_resource_pool: a", TWO_AGENTS);
    assert_json(doc_at(expect_json(0, gpuadm("determined pool list -f %s -o json", path)),
                       "items[0].defaultFor"),
                "compute");
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        TEST(check_catches_what_would_fail_after_the_money_is_spent),
        TEST(agents_are_launched_by_the_masters_rule),
        TEST(the_pools_own_settings_decide),
        TEST(what_a_simulation_leaves_out_is_named),
        TEST(a_tab_or_a_no_break_space_is_named_with_its_line),
        TEST(pools_are_edited_by_lines),
        TEST(an_edit_keeps_the_structure_around_a_pool),
        TEST(the_real_template_gets_its_pool_before_the_conditional),
        TEST(up_carries_the_settings_forward_and_hides_the_password),
        TEST(a_database_password_is_exposed_only_if_that_is_allowed),
        TEST(down_needs_the_typed_id_and_reports_a_failure),
        TEST(the_console_lends_the_terminal_to_det),
        TEST(a_password_that_would_be_weak_or_corrupted_is_refused),
        TEST(what_det_would_misread_is_a_warning),
        TEST(a_template_is_held_to_the_masters_rules),
        TEST(the_flags_of_deploy_come_before_gcp),
    };

    return cmocka_run_group_tests(tests, NULL, NULL);
}
