#include "core/model/gpu/mig.h"

#include "core/base/strings.h"

#include <ctype.h>
#include <stdlib.h>

#define SEVEN_SLICES(one, two, half, whole)                                                        \
    7, 8,                                                                                          \
    {                                                                                              \
        { "1g." #one "gb", 1, 1 }, { "1g." #two "gb", 1, 2 }, { "2g." #two "gb", 2, 2 },           \
            { "3g." #half "gb", 3, 4 }, { "4g." #half "gb", 4, 4 }, { "7g." #whole "gb", 7, 8 },   \
    }

/* The first row that matches counts. */
static const struct mig_card cards[] = {
    { "A100 40GB", { "A100", "40GB" }, SEVEN_SLICES(5, 10, 20, 40) },
    { "A100 80GB", { "A100", "80GB" }, SEVEN_SLICES(10, 20, 40, 80) },
    { "H100 NVL", { "H100", "NVL" }, SEVEN_SLICES(12, 24, 47, 94) },
    { "H100 80GB", { "H100" }, SEVEN_SLICES(10, 20, 40, 80) },
    { "H200", { "H200" }, SEVEN_SLICES(18, 35, 71, 141) },
    { "B200", { "B200" }, SEVEN_SLICES(23, 45, 90, 180) },
    { "A30", { "A30" }, 4, 4, { { "1g.6gb", 1, 1 }, { "2g.12gb", 2, 2 }, { "4g.24gb", 4, 4 } } },
};

static bool has_word(const char *text, const char *word)
{
    for (const char *at = text; (at = strstr(at, word)); at++)
        if ((at == text || !isalnum((unsigned char)at[-1])) &&
            !isalnum((unsigned char)at[strlen(word)]))
            return true;
    return false;
}

const struct mig_card *mig_card_of(const char *product)
{
    for (const struct mig_card *card = cards; card < cards + COUNT_OF(cards); card++)
        if (has_word(product, card->words[0]) &&
            (!card->words[1] || has_word(product, card->words[1])))
            return card;
    return NULL;
}

/* The number before `unit`, as in 1c.3g.40gb or mig_3g_40gb; 0 if there is none. */
static long number_before(const char *text, const char *unit)
{
    for (const char *at = text; *at; at++) {
        char *end;
        long number = isdigit((unsigned char)*at) ? strtol(at, &end, 10) : 0;

        if (number > 0 && number < 10000 && starts_with(end, unit) &&
            !isalpha((unsigned char)end[strlen(unit)]))
            return number;
    }
    return 0;
}

double mig_share(const char *profile, const char *product)
{
    const struct mig_card *card = mig_card_of(product);
    long slices = number_before(profile, "g");

    return slices ? (double)slices / (card ? card->slices : cards->slices) : 1;
}

int64_t mig_memory(const char *profile)
{
    /* A 10gb slice has 9.5 GiB, which is about that many decimal gigabytes. */
    return number_before(profile, "gb") * INT64_C(1000000000);
}
