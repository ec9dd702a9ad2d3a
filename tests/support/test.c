#include "tests/support/test.h"

#include "core/base/file.h"
#include "core/base/process.h"
#include "core/base/words.h"
#include "core/encoding/yaml_read.h"

#include <fcntl.h>
#include <ftw.h>
#include <locale.h>
#include <stdio.h>
#include <stdlib.h>
#include <unistd.h>

static struct arena arena;
static const char *sandbox;
static uint64_t random_state;

int sandbox_enter(void **state)
{
    static const char *const inherited[] = { "NO_COLOR",    "KUBERNETES_SERVICE_HOST",
                                             "LINES",       "COLUMNS",
                                             "LC_ALL",      "LC_CTYPE",
                                             "COLORTERM",   "https_proxy",
                                             "HTTPS_PROXY", "http_proxy",
                                             "all_proxy",   "ALL_PROXY" };

    (void)state;
    if (!(sandbox = mkdtemp(
              arena_printf(&arena, "%s/gpuadm-test-XXXXXX", text_or(getenv("TMPDIR"), "/tmp")))))
        return -1;
    for (size_t i = 0; i < COUNT_OF(inherited); i++)
        unsetenv(inherited[i]);
    setenv("HOME", sandbox, 1);
    setenv("XDG_STATE_HOME", sandbox_path("state"), 1);
    setenv("XDG_CONFIG_HOME", sandbox_path("config"), 1);
    setenv("KUBECONFIG", sandbox_path("no-kubeconfig"), 1);
    setenv("GPUADM_NOW", "2026-03-10T09:30:00Z", 1);
    setenv("LANG", "C.UTF-8", 1);
    /* A status of its own, so that a sanitizer's report is never taken for an expected failure. */
    setenv("ASAN_OPTIONS", "exitcode=99", 1);
    setenv("UBSAN_OPTIONS", "exitcode=99:print_stacktrace=1", 1);
    setlocale(LC_CTYPE, "C.UTF-8");
    random_state = 0x9e3779b97f4a7c15U;
    return 0;
}

static int remove_entry(const char *path, const struct stat *status, int type, struct FTW *position)
{
    (void)status, (void)type, (void)position;
    return remove(path);
}

int sandbox_leave(void **state)
{
    char *folder = xstrdup(sandbox);

    (void)state;
    arena_release(&arena);
    nftw(folder, remove_entry, 16, FTW_DEPTH | FTW_PHYS);
    free(folder);
    return 0;
}

struct arena *test_arena(void)
{
    return &arena;
}

void fail_test(const char *format, ...)
{
    va_list arguments;

    va_start(arguments, format);
    fprintf(stderr, "%s\n", arena_vprintf(&arena, format, arguments));
    va_end(arguments);
    _fail(__FILE__, __LINE__);
    abort();
}

const char *text_of(const char *format, ...)
{
    va_list arguments;
    const char *text;

    va_start(arguments, format);
    text = arena_vprintf(&arena, format, arguments);
    va_end(arguments);
    return text;
}

const char *sandbox_path(const char *name)
{
    return text_of("%s/%s", sandbox, name);
}

const char *sandbox_bytes(const char *name, const char *bytes, size_t length)
{
    const char *path = sandbox_path(name);
    struct error err;

    if (!folder_make(path_beside(&arena, path, "."), &err) ||
        !file_replace(path, bytes, length, 0700, &err))
        fail_test("%s", err.message);
    return path;
}

const char *sandbox_file(const char *name, const char *text)
{
    return sandbox_bytes(name, text, strlen(text));
}

const char *contents_of(const char *path)
{
    struct buf text = { 0 };
    struct error err;

    if (!file_read(path, &text, &err))
        fail_test("%s", err.message);
    return buf_finish(&text, &arena);
}

json_t *parsed(const char *text)
{
    json_t *json = doc_parse(&arena, text);
    struct error err;
    size_t line;

    if (!json && !(json = yaml_read_one(&arena, text, &line, &err)))
        fail_test("line %zu: %s, in:\n%s", line, err.message, text);
    return json;
}

const char *shared_path(const char *name)
{
    const char *path = text_of("../shared/%s", name);

    if (access(path, R_OK) != 0) {
        printf("SKIPPED the tests that need %s, which is not there\n", path);
        skip();
    }
    return path;
}

void need_program(const char *name)
{
    struct buf ignored = { 0 };
    struct process process = { strings_of(&arena, (const char *[]){ name, "-V", NULL }),
                               .output = &ignored, .messages = &ignored };
    struct error err;
    bool found = process_run(&process, &err);

    buf_release(&ignored);
    if (found)
        return;
    if (streq(text_or(getenv("CI"), ""), "true"))
        fail_test("%s", err.message);
    printf("SKIPPED the test that needs %s, which is not installed\n", name);
    skip();
}

struct run run_program(const char *input, const char *format, ...)
{
    struct buf out = { 0 }, messages = { 0 };
    struct process process = { .interactive = true, .output = &out, .messages = &messages };
    int source =
        open(input ? sandbox_file("standard-input", input) : "/dev/null", O_RDONLY | O_CLOEXEC);
    struct error err;
    va_list arguments;
    const char *line;

    va_start(arguments, format);
    line = arena_vprintf(&arena, format, arguments);
    va_end(arguments);
    dup2(source, STDIN_FILENO);
    close(source);
    if (!words_next(&arena, &line, &process.argv, &err) || !process_run(&process, &err))
        fail_test("%s", err.message);
    return (struct run){ process.status, buf_finish(&out, &arena), buf_finish(&messages, &arena) };
}

struct run expect_status(int status, struct run run, const char *file, int line)
{
    if (run.status != status)
        fail_test("%s:%d: exit %d instead of %d\n%s%s", file, line, run.status, status, run.out,
                  run.err);
    return run;
}

void check_contains(const char *text, const char *part, bool wanted, const char *file, int line)
{
    if ((strstr(text, part) != NULL) != wanted)
        fail_test("%s:%d: \"%s\" is %s:\n%s", file, line, part,
                  wanted ? "missing from" : "not expected in", text);
}

void check_json(const json_t *json, const char *yaml, const char *file, int line)
{
    if (!json_equal(json, parsed(yaml)))
        fail_test("%s:%d:\n  expected %s\n  but got  %s", file, line,
                  doc_dump(&arena, parsed(yaml)), json ? doc_dump(&arena, json) : "nothing");
}

json_t *item_where(const json_t *array, const char *path, const char *value)
{
    doc_each(item, doc_for_walking(array))
        if (streq(doc_text(item, path), value))
            return item;
    fail_test("no item has %s \"%s\" in %s", path, value, doc_dump(&arena, array));
}

size_t stride(size_t usual)
{
    return getenv("THOROUGH") ? 1 : usual;
}

size_t clusters_to_try(size_t usual)
{
    const char *asked = getenv("CLUSTERS");
    int64_t count = (int64_t)usual;

    if (asked && (!parse_integer(asked, &count) || count < 0))
        fail_test("CLUSTERS is not a count: %s", asked);
    return (size_t)count;
}

size_t random_below(size_t limit)
{
    random_state ^= random_state << 13;
    random_state ^= random_state >> 7;
    random_state ^= random_state << 17;
    return (size_t)(random_state >> 11) % limit;
}
