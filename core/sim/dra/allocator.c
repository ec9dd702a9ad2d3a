/*
 * Depth first, in the scheduler's order. The scheduler tries every order of a request's devices.
 * This tries ascending ones only, and no device that is just like one that has failed there.
 */
#include "core/sim/dra/allocator.h"

#include "core/base/quantity.h"

/* The scheduler gives a node ten seconds, which is enough for about this many choices. */
enum { SCHEDULER_MOST_CHOICES = 2 * 1000 * 1000, MOST_CLAIMS = 64, MOST_FAILED_KEPT = 16 };

enum progress { FAILED, FOUND, STOPPED };

struct search {
    struct arena *arena;
    const struct allocation_problem *problem;
    const dra_device_list *devices;
    pick_list *picks;
    size_t *chosen; /* by position: how often it is among the picks */
    size_t steps;
    int64_t choices; /* that the scheduler would have made so far */
    struct dra_verdict verdict;
};

/* The request that is being filled. */
struct place {
    size_t claim, request;
    struct alternative *alternative;
};

bool device_is_free(const struct device *device, bool idle)
{
    bool is_shared = device->unmodelled && streq(device->unmodelled, "allowMultipleAllocations");

    return is_shared || (!device->use->supposed && (idle || device->use->takers == 0));
}

static const struct claim_spec *spec_at(const struct search *search, size_t claim)
{
    return search->problem->claims.items[claim].spec;
}

static PRINTF_LIKE(4, 5) enum progress
    stop(struct search *search, enum dra_outcome outcome, size_t claim, const char *format, ...)
{
    struct arena *arena = search->problem->reader->arena;
    va_list arguments;

    va_start(arguments, format);
    search->verdict.outcome = outcome;
    search->verdict.why =
        arena_printf(arena, "claim %s: %s", search->problem->claims.items[claim].name,
                     arena_vprintf(search->arena, format, arguments));
    va_end(arguments);
    return STOPPED;
}

static enum progress give_up(struct search *search, const char *doubt)
{
    search->verdict = (struct dra_verdict){ DRA_FITS, .doubt = doubt };
    search->picks->count = 0;
    return STOPPED;
}

static enum cel_outcome outcome_of(const struct search *search, struct alternative *alternative,
                                   const struct device *device)
{
    return device_suits(search->problem->reader, alternative, device).outcome;
}

/* Whether it is on the list of an alternative that asks for all devices. */
static bool suits_all(const struct search *search, struct alternative *alternative,
                      const struct device *device)
{
    return outcome_of(search, alternative->listed_as, device) == CEL_TRUE;
}

/* FOUND if the device suits, or may. */
static enum progress run_selectors(struct search *search, struct place place,
                                   const struct device *device)
{
    struct spec_reader *reader = search->problem->reader;
    enum cel_outcome outcome = outcome_of(search, place.alternative, device);

    if (outcome == CEL_ERROR)
        return stop(search, DRA_SELECTOR_ERROR, place.claim, "%s",
                    suitability_why(reader, place.alternative, device));
    if (outcome == CEL_UNKNOWN && !search->verdict.doubt)
        search->verdict.doubt = suitability_why(reader, place.alternative, device);
    return outcome == CEL_FALSE ? FAILED : FOUND;
}

static bool is_available(const struct search *search, struct place place, size_t position)
{
    const struct device *device = search->devices->items[position];

    if (!place.alternative->admin_access)
        return !search->chosen[position] && device_is_free(device, search->problem->idle);
    vec_each(pick, search->picks)
        if (pick->claim == place.claim && pick->device == device)
            return false;
    return true;
}

/* The constraint that the device would break, or NULL. */
static const struct device_constraint *
broken_constraint(const struct search *search, struct place place, const struct device *device)
{
    vec_each(constraint, &spec_at(search, place.claim)->constraints) {
        const json_t *attribute;

        if (constraint == search->problem->ignored ||
            !constraint_binds(constraint, place.alternative))
            continue;
        if (!(attribute = device_attribute(device, constraint->attribute)))
            return constraint;
        vec_each(pick, search->picks) {
            if (pick->claim != place.claim || !constraint_binds(constraint, pick->alternative))
                continue;
            if (!json_equal(attribute, device_attribute(pick->device, constraint->attribute)))
                return constraint;
            break;
        }
    }
    return NULL;
}

static void choose(struct search *search, struct place place, size_t position)
{
    *vec_add(search->arena, search->picks) =
        (struct pick){ place.claim, place.alternative, search->devices->items[position] };
    search->chosen[position]++;
    search->choices = quantity_add(search->choices, 1);
}

static void take_back(struct search *search, size_t position)
{
    search->picks->count--;
    search->chosen[position]--;
}

/* Whether nothing from this claim on can tell the two devices apart. */
static bool are_alike(struct search *search, size_t claim, size_t first, size_t second)
{
    const struct device *a = search->devices->items[first], *b = search->devices->items[second];
    bool idle = search->problem->idle;

    if (search->chosen[first] != search->chosen[second] ||
        device_is_free(a, idle) != device_is_free(b, idle))
        return false;
    for (; claim < search->problem->claims.count; claim++) {
        vec_each(request, &spec_at(search, claim)->requests) {
            vec_each(alternative, &request->alternatives) {
                search->steps++;
                /* A request for all devices stops at the first that it cannot have. */
                if (outcome_of(search, alternative, a) != outcome_of(search, alternative, b) ||
                    (alternative->wants_all && suits_all(search, alternative, a)))
                    return false;
            }
        }
        vec_each(constraint, &spec_at(search, claim)->constraints) {
            const json_t *of_a = device_attribute(a, constraint->attribute),
                         *of_b = device_attribute(b, constraint->attribute);

            search->steps++;
            if (of_a != of_b && !json_equal(of_a, of_b))
                return false;
        }
    }
    return true;
}

static enum progress next_request(struct search *search, size_t claim, size_t request);

static enum progress take_count(struct search *search, struct place place, int64_t left,
                                size_t from)
{
    const struct node_slices *node = search->problem->node;
    struct {
        size_t position;
        int64_t choices;
    } tried[MOST_FAILED_KEPT];
    size_t failures = 0;

    if (left == 0)
        return next_request(search, place.claim, place.request + 1);
    for (size_t at = from; at < search->devices->count; at++) {
        int64_t before = search->choices;
        enum progress progress;
        size_t like = 0;

        if (++search->steps > ALLOCATOR_MOST_STEPS)
            return give_up(search, "a search for devices that was cut short");
        if (!is_available(search, place, at))
            continue;
        if ((progress = run_selectors(search, place, search->devices->items[at])) == STOPPED)
            return STOPPED;
        if (progress == FAILED || broken_constraint(search, place, search->devices->items[at]))
            continue;
        while (like < failures && !are_alike(search, place.claim, tried[like].position, at))
            like++;
        if (like < failures) {
            search->choices = quantity_add(search->choices, tried[like].choices);
            continue;
        }
        choose(search, place, at);
        if ((progress = take_count(search, place, left - 1, at + 1)) != FAILED)
            return progress;
        take_back(search, at);
        if (failures < MOST_FAILED_KEPT) {
            tried[failures].position = at;
            tried[failures++].choices = search->choices - before;
        }
    }
    if (node->invalid)
        return stop(search, DRA_ALLOCATION_ERROR, place.claim,
                    "pool %s is invalid: duplicate device name %s", node->invalid->pool,
                    node->repeated);
    return FAILED;
}

static struct alternative *first_alternative(const struct search *search, struct place place)
{
    return spec_at(search, place.claim)->requests.items[place.request].alternatives.items;
}

/* From that position on; the number of devices if there is none. */
static size_t next_of_all(const struct search *search, struct alternative *alternative, size_t from)
{
    while (from < search->devices->count &&
           !suits_all(search, alternative, search->devices->items[from]))
        from++;
    return from;
}

static int64_t count_wanted(struct search *search, struct alternative *alternative)
{
    int64_t count = 0;

    if (!alternative->wants_all)
        return alternative->count;
    search->steps += search->devices->count;
    vec_each(device, search->devices)
        count += suits_all(search, alternative, *device);
    return count;
}

static enum progress take_all(struct search *search, struct place place, size_t from);

/* Fills the alternative, of which it has `taken` devices already: none or one. */
static enum progress take_rest(struct search *search, struct place place, int64_t taken)
{
    int64_t wanted = count_wanted(search, place.alternative), left = max_int64(wanted - taken, 0);
    int64_t room = CLAIM_MOST_DEVICES;

    vec_each(pick, search->picks)
        room -= pick->claim == place.claim;
    if (wanted == 0 || left > room)
        return FAILED;
    if (!place.alternative->wants_all)
        return take_count(search, place, left, 0);
    return take_all(search, place, taken ? next_of_all(search, place.alternative, 0) + 1 : 0);
}

static enum progress take_all(struct search *search, struct place place, size_t from)
{
    struct place first = { place.claim, place.request, first_alternative(search, place) };
    const struct device_constraint *broken;
    const struct device *device;
    enum progress progress;

    if ((from = next_of_all(search, place.alternative, from)) == search->devices->count)
        return next_request(search, place.claim, place.request + 1);
    if (!is_available(search, place, from))
        return FAILED;
    device = search->devices->items[from];
    if ((broken = broken_constraint(search, place, device)))
        return stop(search, DRA_ALLOCATION_ERROR, place.claim,
                    "request %s asks for all devices, but %s/%s/%s breaks the constraint on %s",
                    place.alternative->name, device->slice->driver, device->slice->pool,
                    device->name, broken->attribute);
    choose(search, place, from);
    /* A fault of kube-scheduler 1.34: after one device it goes on as for the first alternative. */
    progress = place.alternative == first.alternative ? take_all(search, place, from + 1)
                                                      : take_rest(search, first, 1);
    if (progress == FAILED)
        take_back(search, from);
    return progress;
}

static enum progress next_request(struct search *search, size_t claim, size_t request)
{
    if (claim == search->problem->claims.count)
        return FOUND;
    if (request == spec_at(search, claim)->requests.count)
        return next_request(search, claim + 1, 0);
    if (++search->steps > ALLOCATOR_MOST_STEPS)
        return give_up(search, "a search for devices that was cut short");
    vec_each(alternative, &spec_at(search, claim)->requests.items[request].alternatives) {
        enum progress progress =
            take_rest(search, (struct place){ claim, request, alternative }, 0);

        if (progress != FAILED)
            return progress;
    }
    return FAILED;
}

/* A request for all devices needs the whole list before the search starts. */
static enum progress list_all(struct search *search, struct place place)
{
    const struct node_slices *node = search->problem->node;
    const struct slice *faulty = node->updating ? node->updating : node->invalid;

    if (faulty)
        return stop(search, DRA_ALLOCATION_ERROR, place.claim,
                    "request %s asks for all devices, but pool %s/%s is %s",
                    place.alternative->name, faulty->driver, faulty->pool,
                    node->updating ? "being updated" : "invalid");
    place.alternative = place.alternative->listed_as;
    vec_each(device, search->devices)
        if (run_selectors(search, place, *device) == STOPPED)
            return STOPPED;
    return search->verdict.doubt ? give_up(search, search->verdict.doubt) : FOUND;
}

static enum progress prepare(struct search *search, size_t claim)
{
    int64_t total = 0;

    vec_each(request, &spec_at(search, claim)->requests) {
        int64_t least = INT32_MAX;

        vec_each(alternative, &request->alternatives) {
            if (alternative->wants_all &&
                list_all(search, (struct place){ claim, 0, alternative }) == STOPPED)
                return STOPPED;
            least = min_int64(least, count_wanted(search, alternative));
        }
        total += least;
    }
    if (total > CLAIM_MOST_DEVICES)
        return stop(search, DRA_ALLOCATION_ERROR, claim,
                    "it asks for %lld devices, and a claim can have at most %d", (long long)total,
                    CLAIM_MOST_DEVICES);
    return FOUND;
}

struct dra_verdict allocate_claims(struct arena *arena, const struct allocation_problem *problem,
                                   pick_list *picks)
{
    struct search search = { arena, problem, &problem->node->devices, picks,
                             arena_alloc(arena, problem->node->devices.count, sizeof(size_t)) };
    enum progress progress = FOUND;

    picks->count = 0;
    if (problem->claims.count > MOST_CLAIMS)
        progress = give_up(&search, "a pod with more than 64 claims");
    for (size_t claim = 0; progress == FOUND && claim < problem->claims.count; claim++)
        progress = prepare(&search, claim);
    if (progress == FOUND && next_request(&search, 0, 0) == FAILED)
        search.verdict.outcome = DRA_NO_DEVICES;
    if (search.verdict.outcome != DRA_FITS) {
        picks->count = 0;
        return search.verdict;
    }
    vec_each(claim, &problem->claims)
        search.verdict.doubt = text_or(search.verdict.doubt, claim->spec->doubt);
    if (!search.verdict.doubt && search.choices > SCHEDULER_MOST_CHOICES)
        search.verdict.doubt =
            "a search for devices that is so long that the scheduler may time out";
    return search.verdict;
}
