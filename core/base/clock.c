#include "core/base/clock.h"

#include "core/base/strings.h"

#include <ctype.h>
#include <inttypes.h>
#include <math.h>
#include <stdlib.h>
#include <string.h>
#include <time.h>

static int64_t read_clock(clockid_t clock)
{
    struct timespec now;

    clock_gettime(clock, &now);
    return (int64_t)now.tv_sec * 1000 + now.tv_nsec / 1000000;
}

timestamp_ms clock_now(void)
{
    const char *setting = getenv("GPUADM_NOW");
    timestamp_ms fixed = setting ? timestamp_parse(setting) : 0;

    return fixed ? fixed : read_clock(CLOCK_REALTIME);
}

int64_t clock_ticks(void)
{
    return read_clock(CLOCK_MONOTONIC);
}

timestamp_ms timestamp_parse(const char *text)
{
    struct tm date = { 0 }, zone = { 0 };
    int milliseconds = 0;

    if (!(text = strptime(text, "%Y-%m-%dT%H:%M:%S", &date)))
        return 0;
    if (*text == '.')
        for (int place = 100; isdigit((unsigned char)*++text); place /= 10)
            milliseconds += (*text - '0') * place;
    if (!(text = strptime(text, "%z", &zone)) || *text)
        return 0;
    return ((int64_t)timegm(&date) - zone.tm_gmtoff) * 1000 + milliseconds;
}

const char *timestamp_format(struct arena *arena, timestamp_ms when)
{
    int milliseconds = (int)((when % 1000 + 1000) % 1000); /* not negative before 1970 either */
    time_t seconds = (time_t)((when - milliseconds) / 1000);
    struct tm date = { 0 };
    char text[40];

    gmtime_r(&seconds, &date);
    strftime(text, sizeof(text), "%Y-%m-%dT%H:%M:%S", &date);
    return arena_printf(arena, "%s.%03dZ", text, milliseconds);
}

const char *duration_format(struct arena *arena, int64_t seconds)
{
    static const struct {
        int64_t seconds;
        char letter;
    } units[] = { { 86400, 'd' }, { 3600, 'h' }, { 60, 'm' }, { 1, 's' } };

    for (size_t i = 0; i + 1 < COUNT_OF(units); i++) {
        int64_t whole = seconds / units[i].seconds;
        int64_t rest = seconds % units[i].seconds / units[i + 1].seconds;

        if (whole > 0 && whole < 10 && rest > 0)
            return arena_printf(arena, "%" PRId64 "%c%" PRId64 "%c", whole, units[i].letter, rest,
                                units[i + 1].letter);
        if (whole > 0)
            return arena_printf(arena, "%" PRId64 "%c", whole, units[i].letter);
    }
    return arena_printf(arena, "%" PRId64 "s", max_int64(seconds, 0));
}

bool duration_parse(const char *text, int64_t *milliseconds)
{
    static const struct {
        const char *name;
        double milliseconds;
    } units[] = { { "ns", 1e-6 }, { "us", 1e-3 }, { "µs", 1e-3 }, { "ms", 1 },
                  { "s", 1e3 },   { "m", 60e3 },  { "h", 3600e3 } };
    const double longest = 9e12; /* about what Go's nanoseconds can count */
    double total = 0;

    for (const char *at = streq(text, "0") ? "" : text; *at;) {
        size_t digits = strspn(at, "0123456789."), unit = 0;
        char *end;
        double amount = strtod(at, &end);

        while (unit < COUNT_OF(units) && !starts_with(at + digits, units[unit].name))
            unit++;
        if (digits == 0 || end != at + digits || unit == COUNT_OF(units))
            return false;
        total += amount * units[unit].milliseconds;
        at = end + strlen(units[unit].name);
    }
    *milliseconds = (int64_t)ceil(fmin(total, longest));
    return *text && total < longest;
}

bool period_parse(const char *text, int64_t *milliseconds)
{
    size_t digits = strspn(text, "0123456789.");
    double days = digits > 0 && digits < 8 && text[digits] && strchr("dw", text[digits])
                      ? strtod(text, NULL) * (text[digits] == 'w' ? 7 : 1)
                      : -1;

    if (days < 0)
        return duration_parse(text, milliseconds);
    *milliseconds = 0;
    if (text[digits + 1] &&
        (!period_parse(text + digits + 1, milliseconds) || *milliseconds > INT64_MAX / 2))
        return false;
    *milliseconds += (int64_t)(days * 24 * 60 * 60 * 1000);
    return true;
}
