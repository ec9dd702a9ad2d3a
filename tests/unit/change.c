/* Commits against a stand-in source whose writes can be made to fail, and what diffs hide. */
#include "tests/support/test.h"

#include "core/base/file.h"
#include "core/change/commit/commit.h"
#include "core/change/journal/undo.h"
#include "core/change/local.h"
#include "core/change/secrets.h"
#include "core/encoding/patch.h"

/* Holds LocalQueues in `objects`, by name. */
struct store {
    struct source source;
    json_t *objects;
    size_t writes;
    size_t first_refused, last_refused; /* counted from 1 among the real writes */
};

static json_t *store_fetch(struct source *source, struct arena *arena, struct target target,
                           struct error *err)
{
    json_t *doc = doc_copy(arena, json_object_get(((struct store *)source)->objects, target.name));

    if (!doc)
        error_set(err, ERROR_NOT_FOUND, "", "it is gone");
    return doc;
}

static json_t *store_write(struct source *source, struct arena *arena, const struct write *write,
                           struct error *err)
{
    struct store *store = (struct store *)source;
    json_t *doc = doc_copy(arena, write->verb == WRITE_CREATE
                                      ? write->body
                                      : json_object_get(store->objects, write->target.name));

    if (write->target.kind == kind_get(KIND_EVENT))
        return doc;
    if (!streq(write->uid, doc_text(doc, "metadata.uid"))) {
        error_set(err, ERROR_CONFLICT, "", "another uid");
        return NULL;
    }
    if (write->dry_run)
        return doc;
    if (++store->writes >= store->first_refused && store->writes <= store->last_refused) {
        error_set(err, ERROR_FORBIDDEN, "", "refused");
        return NULL;
    }
    if (write->verb == WRITE_PATCH)
        patch_apply(doc, write->body);
    doc_set(store->objects, write->target.name,
            write->verb == WRITE_DELETE ? NULL : json_deep_copy(doc));
    return doc;
}

static json_t *queue(const char *name, const char *above)
{
    return parsed(text_of("{apiVersion: kueue.x-k8s.io/v1beta2, kind: LocalQueue, metadata: {name: "
                          "%s, namespace: lab}, spec: {clusterQueue: %s}}",
                          name, above));
}

static void release_cluster(void *cluster)
{
    cluster_release(cluster);
}

static struct store *store_new(void)
{
    static const struct source_ops ops = { .fetch = store_fetch, .write = store_write };
    struct store *store = arena_new(test_arena(), struct store);

    store->source = (struct source){ .ops = &ops,
                                     .type = SOURCE_DEMO,
                                     .label = "store",
                                     .identity = "store",
                                     .user = "",
                                     .watched = true };
    arena_defer(test_arena(), release_cluster, &store->source.cluster);
    store->objects = arena_json(test_arena(), json_pack("{sO sO}", "edited", queue("edited", "old"),
                                                        "deleted", queue("deleted", "old")));
    return store;
}

/* A plan on the store as it is now. */
static struct plan *plan_on(struct store *store)
{
    string_list names = doc_keys(test_arena(), store->objects);
    struct plan *plan;

    cluster_release(&store->source.cluster);
    cluster_cover(&store->source.cluster, KIND_LOCAL_QUEUE, COVERAGE_COMPLETE, NULL);
    vec_each(name, &names)
        cluster_put(&store->source.cluster,
                    object_new(kind_get(KIND_LOCAL_QUEUE),
                               doc_copy(test_arena(), json_object_get(store->objects, *name)),
                               true));

    /* The store has no cluster to assess a change on. */
    plan = plan_new(test_arena(), &store->source);
    memset(&plan->waivers, true, sizeof(plan->waivers));
    return plan;
}

/* Stops it once that many steps are written. */
static enum error_code commit(struct plan *plan, size_t cancelled_at)
{
    struct commit *commit = commit_start(plan, false);

    while (!commit_has_ended(commit)) {
        if (commit->phase == COMMIT_WRITING && commit->done == cancelled_at)
            commit_stop(commit);
        commit_advance(commit);
    }
    assert_int_not_equal(commit->phase, COMMIT_BLOCKED);
    return commit->phase == COMMIT_DONE ? ERROR_NONE : commit->error.code;
}

/* A delete, an update and a create. */
static enum error_code commit_all_three(struct store *store, size_t cancelled_at)
{
    struct plan *plan = plan_on(store);
    struct error err;

    assert_true(plan_delete(plan, target_of_doc(queue("deleted", "old")), &err) &&
                plan_put(plan, queue("edited", "new"), &err) &&
                plan_create(plan, queue("created", "new"), &err));
    return commit(plan, cancelled_at);
}

/* Returns why it was refused, or "". */
static const char *undo(struct store *store)
{
    struct plan *plan = plan_on(store);
    struct error err;
    const struct entry *entry = undo_choose(test_arena(), &store->source, NULL, &err);

    if (!entry || !plan_undo(plan, entry, &err))
        return text_of("%s", err.message);
    assert_int_equal(commit(plan, SIZE_MAX), ERROR_NONE);
    return "";
}

static bool is_untouched(const struct store *store)
{
    return json_equal(store->objects, store_new()->objects);
}

static void a_commit_that_stops_anywhere_leaves_nothing(void **state)
{
    for (size_t at = 0; at <= 3; at++) {
        struct store *cancelled = store_new(), *refused = store_new();

        assert_int_equal(commit_all_three(cancelled, at), ERROR_INTERRUPTED);
        assert_int_equal(cancelled->writes, 2 * at);
        assert_true(is_untouched(cancelled));
        refused->first_refused = refused->last_refused = 1 + at % 3;
        assert_int_equal(commit_all_three(refused, SIZE_MAX), ERROR_FORBIDDEN);
        assert_true(is_untouched(refused));
    }
    assert_contains(undo(store_new()), "nothing to undo");
}

static void what_could_not_be_reversed_is_undone_later(void **state)
{
    struct store *store = store_new();

    store->first_refused = 3;
    store->last_refused = 5;
    assert_int_equal(commit_all_three(store, SIZE_MAX), ERROR_INCOMPLETE);
    assert_false(is_untouched(store));
    assert_string_equal(undo(store), "");
    assert_true(is_untouched(store));
}

static void undo_overwrites_nothing_that_was_done_since(void **state)
{
    static const struct {
        const char *name, *above, *complaint;
    } cases[] = {
        { "edited", NULL, "has been deleted since" },
        { "edited", "third", "spec.clusterQueue of LocalQueue lab/edited" },
        { "deleted", "old", "exists again" },
        { "created", "third", "spec.clusterQueue of LocalQueue lab/created" },
    };

    for (size_t i = 0; i < COUNT_OF(cases); i++) {
        struct store *store = store_new();

        assert_int_equal(commit_all_three(store, SIZE_MAX), ERROR_NONE);
        doc_set(store->objects, cases[i].name,
                cases[i].above ? json_incref(queue(cases[i].name, cases[i].above)) : NULL);
        assert_contains(undo(store), cases[i].complaint);
        assert_int_equal(store->writes, 3);
    }
}

static void deleting_and_making_again_is_one_update(void **state)
{
    struct store *store = store_new();
    struct plan *plan;
    struct error err;

    doc_set(store->objects, "edited.metadata.uid", json_string("first"));
    plan = plan_on(store);
    assert_true(plan_delete(plan, target_of_doc(queue("edited", "old")), &err) &&
                plan_create(plan, queue("edited", "new"), &err));
    assert_int_equal(commit(plan, SIZE_MAX), ERROR_NONE);
    assert_int_equal(store->writes, 1);
    assert_string_equal(doc_text(store->objects, "edited.metadata.uid"), "first");
    assert_string_equal(doc_text(store->objects, "edited.spec.clusterQueue"), "new");
}

static void a_secret_is_masked_wherever_it_stands(void **state)
{
    static const char *const cases[][2] = {
        { "A=1\nLSF_EAUTH_KEY=hunter2\n B=2", "A=1\nLSF_EAUTH_KEY=********\n B=2" },
        { "LSF_EAUTH_KEY=\"hun\\\nter2\"\nB=2", "LSF_EAUTH_KEY=********\n********\nB=2" },
        { "db: {user: me, \"password\": hunter2}", "db: {user: me, \"password\": ********" },
        { "  password: >-\n    hunter2\n\n  host: h",
          "  password: ********\n    ********\n\n  host: h" },
        { "- secret_key: hunter2\n  bucket: b", "- secret_key: ********\n  bucket: b" },
        { "- API_TOKEN=hunter2", "- API_TOKEN=********" },
        { "password: hunter2 # not {{ .x }}", "password: ********" },
        { "password: \"{{ .db.password }}\"", "password: \"{{ .db.password }}\"" },
    };

    for (size_t i = 0; i < COUNT_OF(cases); i++)
        assert_string_equal(secrets_masked(test_arena(), cases[i][0]), cases[i][1]);
}

static void a_namesake_of_a_deleted_object_is_not_touched(void **state)
{
    struct store *store = store_new();
    struct plan *plan = plan_on(store);
    struct error err;

    assert_true(plan_delete(plan, target_of_doc(queue("deleted", "old")), &err));
    doc_set(store->objects, "deleted.metadata.uid", json_string("second"));
    assert_int_equal(commit(plan, SIZE_MAX), ERROR_CONFLICT);
    assert_int_equal(store->writes, 0);
}

/* Changes the file `kept`, and makes the file `made`. */
static struct plan *plan_two_files(void)
{
    struct plan *plan = plan_on(store_new());
    struct error err;

    assert_true(plan_write_file(plan, sandbox_file("kept", "old\n"), "new\n", 0644, &err) &&
                plan_write_file(plan, sandbox_path("made"), "new\n", 0644, &err));
    return plan;
}

static void files_are_put_back_when_a_commit_stops(void **state)
{
    assert_int_equal(commit(plan_two_files(), 2), ERROR_INTERRUPTED);
    assert_string_equal(contents_of(sandbox_path("kept")), "old\n");
    assert_false(is_regular_file(sandbox_path("made")));
}

static void a_file_that_appears_after_planning_stops_every_write(void **state)
{
    struct plan *plan = plan_two_files();

    sandbox_file("made", "theirs\n");
    assert_int_equal(commit(plan, SIZE_MAX), ERROR_CONFLICT);
    assert_string_equal(contents_of(sandbox_path("kept")), "old\n");
    assert_string_equal(contents_of(sandbox_path("made")), "theirs\n");
}

static void what_is_not_a_text_file_is_not_edited(void **state)
{
    struct plan *plan = plan_on(store_new());
    struct error err;

    assert_null(plan_file_text(plan, sandbox_bytes("wide", "a\0b\0", 4), &err));
    assert_contains(err.message, "holds NUL bytes");
    assert_false(plan_write_file(plan, sandbox_path("."), "", 0644, &err));
    assert_contains(err.message, "not a regular file");
}

static void end_at_once(struct step_task *task)
{
    task_end(task, STEP_DONE);
}

static void take_three_turns(struct step_task *task)
{
    if (++task->attempts < 3)
        task_continue(task, NULL, take_three_turns);
    else
        task_end(task, STEP_DONE);
}

/* An update, a step that is slow and has no reverse, and a create. */
static struct plan *plan_around_slow_step(struct store *store)
{
    static const struct step_type slow = { "slow",
                                           "wait",
                                           .creates = true,
                                           .local = true,
                                           .dry_run = end_at_once,
                                           .perform = take_three_turns };
    struct plan *plan = plan_on(store);
    struct error err;

    assert_true(plan_put(plan, queue("edited", "new"), &err));
    plan_add(plan, (struct step){ &slow, file_target("slow"), .after = parsed("{path: slow}") });
    assert_true(plan_create(plan, queue("created", "new"), &err));
    return plan;
}

static void a_step_may_take_turns_and_be_stopped_between_them(void **state)
{
    struct store *stopped = store_new();
    struct commit *whole = commit_start(plan_around_slow_step(store_new()), false);
    struct commit *cut = commit_start(plan_around_slow_step(stopped), false);
    size_t waits = 0;

    while (!commit_has_ended(whole))
        waits += commit_advance(whole) > 0;
    assert_int_equal(whole->phase, COMMIT_DONE);
    assert_int_equal(waits, 2);

    while (!commit_has_ended(cut))
        if (commit_advance(cut) > 0)
            commit_stop(cut);
    assert_int_equal(cut->error.code, ERROR_INTERRUPTED);
    assert_int_equal(stopped->writes, 2);
    assert_true(is_untouched(stopped));
}

static void a_step_without_a_reverse_remains_while_the_others_go(void **state)
{
    struct store *store = store_new();
    struct plan *plan = plan_around_slow_step(store);

    store->first_refused = store->last_refused = 2;
    assert_int_equal(commit(plan, SIZE_MAX), ERROR_INCOMPLETE);
    assert_int_equal(plan->steps.items[1].status, STEP_DONE);
    assert_true(is_untouched(store));
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        TEST(a_commit_that_stops_anywhere_leaves_nothing),
        TEST(what_could_not_be_reversed_is_undone_later),
        TEST(undo_overwrites_nothing_that_was_done_since),
        TEST(deleting_and_making_again_is_one_update),
        TEST(a_step_may_take_turns_and_be_stopped_between_them),
        TEST(a_step_without_a_reverse_remains_while_the_others_go),
        TEST(a_secret_is_masked_wherever_it_stands),
        TEST(a_namesake_of_a_deleted_object_is_not_touched),
        TEST(files_are_put_back_when_a_commit_stops),
        TEST(a_file_that_appears_after_planning_stops_every_write),
        TEST(what_is_not_a_text_file_is_not_edited),
    };

    return cmocka_run_group_tests(tests, NULL, NULL);
}
