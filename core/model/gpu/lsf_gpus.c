#include "core/model/gpu/lsf_gpus.h"

#include "core/model/object.h"

bool is_lsf_scheduler(const char *name)
{
    return starts_with(name, "lsf");
}

/* As bsub -gpu takes it: num=2/task:mode=shared:gmodel=V100. LSF's default is one GPU. */
static void read_request(struct arena *arena, const char *text, struct lsf_gpus *gpus)
{
    string_list options = strings_split(arena, text, ':'), others = { 0 };
    bool counted = false;

    gpus->count = 1;
    vec_each(entry, &options) {
        const char *option = trimmed(arena, *entry);
        const char *number =
            starts_with(option, "num=") ? text_after(arena, option, "=", "/") : option;
        int64_t count;

        if (parse_integer(number, &count) && count >= 0) {
            gpus->count = min_int64(count, INT32_MAX);
            counted = true;
        } else if (*option && !streq(option, "-")) {
            vec_push(arena, &others, option);
        }
    }
    if (!counted)
        vec_push(arena, &others, "a number from GPU_REQ or LSB_GPU_REQ, taken to be 1");
    gpus->options = strings_join(arena, &others, ", ");
}

const struct lsf_gpus *lsf_gpus_decode(struct arena *arena, const json_t *pod)
{
    const char *request = doc_text(pod, ANNOTATION("lsf.ibm.com/gpu"));
    string_list given =
        strings_split(arena, doc_text(pod, ANNOTATION("lsf.ibm.com/gpuAlloc")), ',');
    struct lsf_gpus *gpus = arena_new(arena, struct lsf_gpus);

    gpus->options = "";
    if (*request)
        read_request(arena, request, gpus);
    vec_each(entry, &given) {
        const char *device = trimmed(arena, *entry);

        /* It is the value of NVIDIA_VISIBLE_DEVICES, whose words name no device. */
        if (strpbrk(device, DECIMAL_DIGITS))
            vec_push(arena, &gpus->devices, device);
    }
    if (gpus->devices.count > 0)
        gpus->count = (int64_t)gpus->devices.count;
    return gpus->count > 0 ? gpus : NULL;
}
