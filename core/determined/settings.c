#include "core/determined/settings.h"

#include "core/base/clock.h"
#include "core/base/file.h"
#include "core/change/local.h"

#include <unistd.h>

#define SETTING_ROW(flag, type, fallback, ...) { flag, fallback, SETTING_##type },
const struct det_setting det_settings[] = { DETERMINED_SETTINGS(SETTING_ROW){ 0 } };

static void restore_values(struct deployment *deployment)
{
    struct arena *arena = deployment->arena;

    for (const struct det_setting *setting = det_settings; setting->flag; setting++) {
        string_list words = strings_split(arena, setting->flag, '-');
        const json_t *value = doc_at(deployment->saved, strings_join(arena, &words, "_"));

        if (!doc_is_empty(value))
            json_object_set_new(
                deployment->values, setting->flag,
                doc_string(text_or(json_string_value(value), doc_dump(arena, value))));
    }
    json_object_update(deployment->labels, doc_at(deployment->saved, "labels"));
}

/* det keeps the state bucket's name only in Terraform's own files. */
static void restore_bucket(struct deployment *deployment)
{
    struct buf text = { 0 };
    struct error ignored;
    string_list parts;

    file_read(arena_printf(deployment->arena, "%s/terraform/override.tf", deployment->folder),
              &text, &ignored);
    parts = strings_split(deployment->arena, buf_finish(&text, deployment->arena), '"');
    for (size_t i = 0; i + 1 < parts.count; i += 2)
        if (strstr(parts.items[i], "bucket"))
            json_object_set_new(deployment->values, "tf-state-gcs-bucket-name",
                                doc_string(parts.items[i + 1]));
}

bool deployment_open(struct arena *arena, const char *folder, struct deployment *deployment,
                     struct error *err)
{
    const char *path = arena_printf(arena, "%s/terraform.tfvars.json", folder);
    struct buf text = { 0 };
    bool read;

    *deployment = (struct deployment){ arena, resolved_path(arena, folder),
                                       .values = arena_json(arena, json_object()),
                                       .labels = arena_json(arena, json_object()) };
    if (access(path, F_OK) != 0)
        return true;
    read = file_read_text(path, &text, err);
    deployment->saved = doc_parse(arena, buf_finish(&text, arena));
    /* jansson's own message would quote the text, which holds passwords. */
    if (!*doc_text(deployment->saved, "cluster_id"))
        return read && fail(err, ERROR_INVALID,
                            "%s is not the JSON object with a cluster_id that det writes", path);
    restore_values(deployment);
    restore_bucket(deployment);
    return true;
}

const char *deployment_get(const struct deployment *deployment, const char *flag)
{
    const struct det_setting *setting = det_settings;

    if (json_object_get(deployment->values, flag))
        return doc_text(deployment->values, flag);
    if (streq(flag, "zone"))
        return arena_printf(deployment->arena, "%s-b", deployment_get(deployment, "region"));
    while (setting->flag && !streq(setting->flag, flag))
        setting++;
    return text_or(setting->fallback, "");
}

int64_t deployment_number(const struct deployment *deployment, const char *flag)
{
    return det_number(deployment_get(deployment, flag));
}

int64_t det_number(const char *text)
{
    int64_t number;

    return parse_integer(text, &number) && number > -INT32_MAX && number < INT32_MAX ? number : -1;
}

bool det_truth(const char *text)
{
    static const char *const falsehoods[] = { "", "n", "no", "f", "false", "off", "0" };

    for (size_t i = 0; i < COUNT_OF(falsehoods); i++)
        if (strcasecmp(text, falsehoods[i]) == 0)
            return false;
    return true;
}

bool go_duration(const char *text, int64_t *seconds)
{
    int64_t milliseconds = 0;
    bool ok = duration_parse(text, &milliseconds);

    *seconds = (milliseconds + 999) / 1000;
    return ok;
}

static void add_flag(const struct deployment *deployment, const struct det_setting *setting,
                     string_list *words)
{
    struct arena *arena = deployment->arena;
    const char *value = doc_text(deployment->values, setting->flag);

    if (!*value || (setting->type == SETTING_SWITCH && !det_truth(value)))
        return;
    /* det changes into the state directory before it reads any path. */
    if (setting->type == SETTING_PATH)
        value = resolved_path(arena, value);
    if (setting->type == SETTING_SWITCH) {
        vec_push(arena, words, arena_printf(arena, "--%s", setting->flag));
    } else if (*value == '-') {
        vec_push(arena, words, arena_printf(arena, "--%s=%s", setting->flag, value));
    } else {
        vec_push(arena, words, arena_printf(arena, "--%s", setting->flag));
        vec_push(arena, words, value);
    }
}

string_list deployment_argv(const struct deployment *deployment)
{
    struct arena *arena = deployment->arena;
    string_list argv = strings_of(arena, (const char *[]){ "det", "deploy", NULL }),
                labels = doc_keys(arena, deployment->labels), flags = { 0 };
    /* These belong to `deploy`, and so come before `gcp`. */
    string_list early =
        strings_of(arena, (const char *[]){ "image-repo-prefix", "no-preflight-checks",
                                            "no-wait-for-master", NULL });

    for (const struct det_setting *setting = det_settings; setting->flag; setting++)
        add_flag(deployment, setting, strings_contain(&early, setting->flag) ? &argv : &flags);
    vec_push(arena, &argv, "gcp");
    vec_push(arena, &argv, "up");
    vec_each(flag, &flags)
        vec_push(arena, &argv, *flag);
    vec_each(label, &labels) {
        vec_push(arena, &argv, "--add-label");
        vec_push(arena, &argv,
                 arena_printf(
                     arena, "%s=%s", *label,
                     text_or(json_string_value(json_object_get(deployment->labels, *label)), "")));
    }
    vec_push(arena, &argv, "--local-state-path");
    vec_push(arena, &argv, deployment->folder);
    return argv;
}
