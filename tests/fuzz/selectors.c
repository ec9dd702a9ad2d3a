/* Device selectors in CEL, and the scheduler's configuration. */
#include "tests/fuzz/fuzz.h"

#include "core/model/kubernetes/scheduler_config.h"
#include "core/sim/cel/cel.h"

static const char device[] =
    "{\"attributes\": {\"type\": {\"string\": \"gpu\"}, \"productName\": {\"string\": \"NVIDIA "
    "L4\"}, \"index\": {\"int\": 3}, \"dra.net/rdma\": {\"bool\": true}, \"driverVersion\": "
    "{\"version\": \"570.86.15-rc.1\"}}, \"capacity\": {\"memory\": {\"value\": \"24Gi\"}}}";

static enum cel_outcome outcome_of(struct arena *arena, const char *text)
{
    struct cel_result result =
        cel_evaluate(arena, cel_compile(arena, text), "gpu.nvidia.com", doc_parse(arena, device));

    require((result.why != NULL) == (result.outcome == CEL_ERROR || result.outcome == CEL_UNKNOWN));
    return result.outcome;
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    struct arena arena = { 0 };
    const char *text = arena_strndup(&arena, (const char *)data, size);
    enum cel_outcome outcome = outcome_of(&arena, text);
    struct error err = { 0 };

    if (outcome == CEL_TRUE || outcome == CEL_FALSE) {
        enum cel_outcome negated = outcome_of(&arena, arena_printf(&arena, "!(%s\n)", text));

        require(negated != outcome && negated != CEL_ERROR);
    }
    require(scheduler_config_decode(&arena, doc_parse(&arena, text), "text", &err) || err.code);
    arena_release(&arena);
    return 0;
}
