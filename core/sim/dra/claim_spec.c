#include "core/sim/dra/claim_spec.h"

static const char *devices_path(const struct kind *kind)
{
    return kind == kind_get(KIND_CLAIM_TEMPLATE) ? "spec.spec.devices" : "spec.devices";
}

static void add_selectors(struct spec_reader *reader, struct alternative *alternative,
                          json_t *selectors, bool of_class)
{
    doc_each(item, selectors) {
        const char *expression = doc_text(item, "cel.expression");
        struct cel_program **program = map_put(reader->arena, &reader->programs, expression);

        if (!*program)
            *program = cel_compile(reader->arena, expression);
        *vec_add(reader->arena, &alternative->selectors) =
            (struct device_selector){ expression, *program, of_class, item_index };
    }
}

static struct alternative read_alternative(struct spec_reader *reader, const json_t *doc,
                                           const char *request, const char *name)
{
    struct alternative alternative = {
        name,
        request,
        doc_text(doc, "deviceClassName"),
        .count = clamp_int64(doc_integer(doc, "count", 1), 1, INT32_MAX),
        .wants_all = streq(doc_text(doc, "allocationMode"), "All"),
        .admin_access = doc_flag(doc, "adminAccess", false),
    };
    const struct object *class =
        cluster_find(reader->cluster, KIND_DEVICE_CLASS, "", alternative.class);

    if (class)
        add_selectors(reader, &alternative, doc_at(class->doc, "spec.selectors"), true);
    else if (reader->classes_unknown)
        alternative.doubt = arena_printf(reader->arena, "the device class %s, since %s",
                                         alternative.class, reader->classes_unknown);
    add_selectors(reader, &alternative, doc_at(doc, "selectors"), false);
    if (!doc_is_empty(doc_at(doc, "capacity")))
        alternative.doubt = "a request for a part of a device's capacity";
    if (!doc_is_empty(doc_at(doc, "count")) && !json_is_integer(doc_at(doc, "count")))
        alternative.doubt = "a request whose count is not a whole number";
    return alternative;
}

/* In v1beta1 the fields of `exactly` are the request's own. */
static struct device_request read_request(struct spec_reader *reader, const json_t *doc)
{
    const char *name = doc_text(doc, "name");
    const json_t *exactly = doc_at(doc, "exactly");
    struct device_request request = { 0 };
    struct alternative *first;

    doc_each(item, doc_at(doc, "firstAvailable"))
        vec_push(
            reader->arena, &request.alternatives,
            read_alternative(reader, item, name,
                             arena_printf(reader->arena, "%s/%s", name, doc_text(item, "name"))));
    if (request.alternatives.count == 0)
        vec_push(reader->arena, &request.alternatives,
                 read_alternative(reader, json_is_object(exactly) ? exactly : doc, name, name));
    first = request.alternatives.items;
    /* A fault of kube-scheduler 1.34: the second list of all devices is a copy of the first. */
    vec_each(alternative, &request.alternatives)
        alternative->listed_as = alternative == first + 1 && first->wants_all ? first : alternative;
    return request;
}

static struct claim_spec *read_spec(struct spec_reader *reader, const json_t *doc)
{
    struct arena *arena = reader->arena;
    struct claim_spec *spec = arena_new(arena, struct claim_spec);

    *spec = (struct claim_spec){ reader->specs.count, doc };
    doc_each(item, doc_at(doc, "requests"))
        vec_push(arena, &spec->requests, read_request(reader, item));
    doc_each(item, doc_at(doc, "constraints")) {
        if (*doc_text(item, "matchAttribute"))
            *vec_add(arena, &spec->constraints) =
                (struct device_constraint){ doc_text(item, "matchAttribute"),
                                            doc_strings(arena, item, "requests") };
        else
            spec->doubt = "a claim's constraint other than matchAttribute";
    }
    vec_each(request, &spec->requests) {
        vec_each(alternative, &request->alternatives) {
            spec->falls_back_on_all |=
                alternative->wants_all && alternative != request->alternatives.items;
            if (!spec->classless && !reader->classes_unknown &&
                !cluster_find(reader->cluster, KIND_DEVICE_CLASS, "", alternative->class))
                spec->classless = alternative;
        }
    }
    return spec;
}

const struct claim_spec *claim_spec_of(struct spec_reader *reader, const struct object *object)
{
    const json_t *doc = doc_at(object->doc, devices_path(object->id.kind));
    const char *key = doc ? doc_dump(reader->arena, doc) : "";
    struct claim_spec *const *known = map_get(&reader->specs, key), *spec;

    if (known)
        return *known;
    spec = read_spec(reader, doc);
    return *map_put(reader->arena, &reader->specs, key) = spec;
}

/* What follows an unknown outcome can still rule the device out, but its error might not arise. */
static struct suitability run_selectors(const struct alternative *alternative,
                                        const struct device *device)
{
    struct suitability result = { (uint32_t)alternative->selectors.count,
                                  alternative->doubt ? CEL_UNKNOWN : CEL_TRUE, true };
    struct arena scratch = { 0 };

    for (uint32_t i = 0; i < alternative->selectors.count; i++) {
        enum cel_outcome outcome = cel_evaluate(&scratch, alternative->selectors.items[i].program,
                                                device->slice->driver, device->doc)
                                       .outcome;

        if (outcome == CEL_FALSE || (outcome != CEL_TRUE && result.outcome == CEL_TRUE))
            result = (struct suitability){ i, (uint8_t)outcome, true };
        if (outcome == CEL_FALSE || outcome == CEL_ERROR)
            break;
    }
    arena_release(&scratch);
    if (result.outcome == CEL_TRUE && device->unmodelled)
        result.outcome = CEL_UNKNOWN;
    return result;
}

struct suitability device_suits(struct spec_reader *reader, struct alternative *alternative,
                                const struct device *device)
{
    if (!alternative->known)
        alternative->known =
            arena_alloc(reader->arena, reader->slices->devices, sizeof(*alternative->known));
    if (!alternative->known[device->index].known)
        alternative->known[device->index] = run_selectors(alternative, device);
    return alternative->known[device->index];
}

const char *selector_title(struct arena *arena, const struct alternative *alternative,
                           const struct device_selector *selector)
{
    return arena_printf(arena, "selector #%zu of %s %s", selector->number,
                        selector->of_class ? "class" : "request",
                        selector->of_class ? alternative->class : alternative->name);
}

const char *suitability_why(struct spec_reader *reader, struct alternative *alternative,
                            const struct device *device)
{
    struct arena *arena = reader->arena;
    size_t at = device_suits(reader, alternative, device).selector;
    const struct device_selector *selector;
    struct cel_result result;

    if (at == alternative->selectors.count)
        return alternative->doubt ? alternative->doubt
                                  : arena_printf(arena, "the field %s of devices of %s",
                                                 device->unmodelled, device->slice->driver);
    selector = &alternative->selectors.items[at];
    result = cel_evaluate(arena, selector->program, device->slice->driver, device->doc);
    if (result.outcome == CEL_UNKNOWN)
        return arena_printf(arena, "the CEL of %s, which has %s",
                            selector_title(arena, alternative, selector), result.why);
    return arena_printf(arena, "%s fails on the device %s/%s/%s: %s",
                        selector_title(arena, alternative, selector), device->slice->driver,
                        device->slice->pool, device->name, result.why);
}

bool constraint_binds(const struct device_constraint *constraint,
                      const struct alternative *alternative)
{
    return constraint->requests.count == 0 ||
           strings_contain(&constraint->requests, alternative->request) ||
           strings_contain(&constraint->requests, alternative->name);
}

static const char *item_path(struct problems *problems, const char *parent, const char *list,
                             size_t index)
{
    return arena_printf(problems->arena, "%s.%s[%zu]", parent, list, index);
}

/* Checks that it is a list, if it is there. */
static json_t *list_at(struct problems *problems, const json_t *doc, const char *parent,
                       const char *list)
{
    const char *path = problem_path(problems, parent, list);

    return check_optional(problems, doc, path, JSON_ARRAY) ? doc_at(doc, path) : NULL;
}

static void check_selectors(struct problems *problems, const json_t *doc, const char *parent)
{
    doc_each(item, list_at(problems, doc, parent, "selectors")) {
        const char *path =
            arena_printf(problems->arena, "%s.selectors[%zu].cel.expression", parent, item_index);
        const char *error =
            check_required(problems, doc, path, JSON_STRING)
                ? cel_syntax_error(cel_compile(problems->arena, doc_text(doc, path)))
                : NULL;

        if (error)
            problem_add(problems, path, "%s", error);
    }
}

static void check_alternative(struct problems *problems, const json_t *doc, const char *path)
{
    static const char *const keys[] = { "name",           "deviceClassName", "selectors",
                                        "allocationMode", "count",           "adminAccess",
                                        "tolerations",    "capacity",        NULL };
    const char *count = problem_path(problems, path, "count");
    const char *mode = problem_path(problems, path, "allocationMode");

    check_keys(problems, doc, path, keys);
    check_required(problems, doc, problem_path(problems, path, "deviceClassName"), JSON_STRING);
    if (check_optional(problems, doc, count, JSON_INTEGER) && doc_integer(doc, count, 0) < 0)
        problem_add(problems, count, "must be greater than zero");
    if (check_optional(problems, doc, mode, JSON_STRING) && !streq(doc_text(doc, mode), "All") &&
        !streq(doc_text(doc, mode), "ExactCount"))
        problem_add(problems, mode, "must be ExactCount or All");
    check_selectors(problems, doc, path);
}

void device_object_check(const json_t *doc, struct problems *problems)
{
    const char *devices = devices_path(kind_of_doc(doc));

    if (kind_of_doc(doc) == kind_get(KIND_DEVICE_CLASS)) {
        check_selectors(problems, doc, "spec");
        return;
    }
    check_keys(problems, doc, "spec",
               kind_of_doc(doc) == kind_get(KIND_CLAIM_TEMPLATE)
                   ? (const char *[]){ "metadata", "spec", NULL }
                   : (const char *[]){ "devices", NULL });
    check_keys(problems, doc, devices,
               (const char *[]){ "requests", "constraints", "config", NULL });
    doc_each(request, list_at(problems, doc, devices, "requests")) {
        const char *path = item_path(problems, devices, "requests", request_index);
        json_t *alternatives = list_at(problems, doc, path, "firstAvailable");

        check_required(problems, doc, problem_path(problems, path, "name"), JSON_STRING);
        doc_each(item, alternatives)
            check_alternative(problems, doc,
                              item_path(problems, path, "firstAvailable", item_index));
        if (json_array_size(alternatives) == 0)
            check_alternative(problems, doc,
                              ends_with(doc_text(doc, "apiVersion"), "/v1beta1")
                                  ? path
                                  : problem_path(problems, path, "exactly"));
    }
}
