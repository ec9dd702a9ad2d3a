/* What every test includes: cmocka, a sandbox to work in, and a way to run the program. */
#pragma once

#include <setjmp.h>
#include <stdarg.h>
#include <stddef.h>

#include <cmocka.h>

/* cmocka's fail() would clash with ours; tests use fail_test. */
#undef fail

#include "core/base/error.h"
#include "core/encoding/doc.h"

#define GPUADM "build/checked/gpuadm"

/*
 * Each test gets a fresh temporary folder as its home, state and configuration folder, an empty
 * KUBECONFIG and a fixed clock. All that these helpers return lasts until the test ends.
 */
#define TEST(function) cmocka_unit_test_setup_teardown(function, sandbox_enter, sandbox_leave)
int sandbox_enter(void **state);
int sandbox_leave(void **state);
struct arena *test_arena(void);

_Noreturn void fail_test(const char *format, ...) PRINTF_LIKE(1, 2);
const char *text_of(const char *format, ...) PRINTF_LIKE(1, 2);
/* A path in the sandbox. */
const char *sandbox_path(const char *name);
/* Writes a file in the sandbox, making its folder, and returns its path. */
const char *sandbox_file(const char *name, const char *text);
const char *sandbox_bytes(const char *name, const char *bytes, size_t length);
const char *contents_of(const char *path);
/* Parses YAML or JSON, and fails the test if it cannot. */
json_t *parsed(const char *text);
/* A path under ../shared, which holds other people's files. Skips the test if it is not there. */
const char *shared_path(const char *name);

/* Skips the test if the program is not installed; under CI=true, fails it. */
void need_program(const char *name);

struct run {
    int status;
    const char *out, *err;
};

/* These take a line with shell-style quotes, but no shell is involved. `input` may be NULL. */
struct run run_program(const char *input, const char *format, ...) PRINTF_LIKE(2, 3);
#define gpuadm(...) run_program(NULL, GPUADM " " __VA_ARGS__)
#define gpuadm_with_input(input, ...) run_program(input, GPUADM " " __VA_ARGS__)

/* Checks the exit status, and returns the run. */
#define expect(status, run) expect_status(status, run, __FILE__, __LINE__)
struct run expect_status(int status, struct run run, const char *file, int line);
/* Checks the exit status, and returns standard output, parsed. */
#define expect_json(status, run) parsed(expect(status, run).out)

#define assert_contains(text, part) check_contains(text, part, true, __FILE__, __LINE__)
#define assert_lacks(text, part) check_contains(text, part, false, __FILE__, __LINE__)
void check_contains(const char *text, const char *part, bool wanted, const char *file, int line);
/* Compares a JSON value with what the YAML text says. */
#define assert_json(json, yaml) check_json(json, yaml, __FILE__, __LINE__)
void check_json(const json_t *json, const char *yaml, const char *file, int line);
/* The element of an array whose field at `path` is `value`; fails the test if there is none. */
json_t *item_where(const json_t *array, const char *path, const char *value);

/* For a table of slow cases: 1 under THOROUGH=1, so that all of them run, and otherwise `usual`. */
size_t stride(size_t usual);
/* How many random clusters to try: $CLUSTERS, or else `usual`. */
size_t clusters_to_try(size_t usual);

/* A number below `limit`, from a generator that every test starts with the same seed. */
size_t random_below(size_t limit);
/* One of the strings, by that generator. */
#define ONE_OF(...)                                                                                \
    ((const char *[]){ __VA_ARGS__ })[random_below(COUNT_OF(((const char *[]){ __VA_ARGS__ })))]
