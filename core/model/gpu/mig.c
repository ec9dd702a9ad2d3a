#include "core/model/gpu/mig.h"

#include "core/base/numbers.h"
#include "core/base/quantity.h"

#include <ctype.h>
#include <stdlib.h>

#define MEDIA ".me"

/* clang-format off */
#define SEVEN_SLICES(one, two, half, whole) 7, 8, { \
    { "1g." #one "gb", 1, 1, true }, { "1g." #two "gb", 1, 2 }, { "2g." #two "gb", 2, 2 }, \
    { "3g." #half "gb", 3, 4 }, { "4g." #half "gb", 4, 4 }, { "7g." #whole "gb", 7, 8 } }

/* The first row that matches counts. */
static const struct mig_card cards[] = {
    { "A100 40GB", { "A100", "40GB", "PCIE" }, "0x20F110DE", 40960, { 4864, 9856 },
      SEVEN_SLICES(5, 10, 20, 40) },
    { "A100 40GB", { "A100", "40GB" }, "0x20B010DE", 40960, { 4864, 9856 },
      SEVEN_SLICES(5, 10, 20, 40) },
    { "A100 80GB", { "A100", "80GB", "PCIe" }, "0x20B510DE", 81920, { 9728, 19968 },
      SEVEN_SLICES(10, 20, 40, 80) },
    { "A100 80GB", { "A100", "80GB" }, "0x20B210DE", 81920, { 9728, 19968 },
      SEVEN_SLICES(10, 20, 40, 80) },
    { "H100 NVL", { "H100", "NVL" }, "0x232110DE", 95830, { 11008, 22144 },
      SEVEN_SLICES(12, 24, 47, 94) },
    { "H100 80GB", { "H100", "PCIe" }, "0x233110DE", 81559, { 9728, 19968 },
      SEVEN_SLICES(10, 20, 40, 80) },
    { "H100 80GB", { "H100" }, "0x233010DE", 81559, { 9728, 19968 },
      SEVEN_SLICES(10, 20, 40, 80) },
    { "H200 NVL", { "H200", "NVL" }, "0x233B10DE", 143771, { 16384, 33024 },
      SEVEN_SLICES(18, 35, 71, 141) },
    { "H200", { "H200" }, "0x233510DE", 143771, { 16384, 33024 }, SEVEN_SLICES(18, 35, 71, 141) },
    { "B200", { "B200" }, "0x290110DE", 183359, { 20992, 45312 }, SEVEN_SLICES(23, 45, 90, 180) },
    { "A30", { "A30" }, "0x20B710DE", 24576, { 5952, 11968 }, 4, 4,
      { { "1g.6gb", 1, 1, true }, { "2g.12gb", 2, 2, true }, { "4g.24gb", 4, 4 } } },
};
/* clang-format on */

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
            (!card->words[1] || has_word(product, card->words[1])) &&
            (!card->words[2] || has_word(product, card->words[2])))
            return card;
    return NULL;
}

const struct mig_profile *mig_profile_of(const struct mig_card *card, const char *name)
{
    for (const struct mig_profile *profile = card->profiles; profile->name; profile++)
        if (streq(name, profile->name) || (profile->has_media && starts_with(name, profile->name) &&
                                           streq(name + strlen(profile->name), MEDIA)))
            return profile;
    return NULL;
}

int64_t mig_most(const struct mig_card *card, const char *name)
{
    const struct mig_profile *profile = mig_profile_of(card, name);

    if (!profile || ends_with(name, MEDIA))
        return profile != NULL;
    return min_int64(card->slices / profile->slices, card->slots / profile->slots);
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

int64_t mig_usable_memory(const struct mig_card *card, const char *profile)
{
    enum { RESERVED_PER_SLOT = 192 };
    const struct mig_profile *known = card ? mig_profile_of(card, profile) : NULL;

    if (!known)
        return mig_memory(profile) >> 20;
    if (known->slots <= (int)COUNT_OF(card->small_slices))
        return card->small_slices[known->slots - 1];
    return (card->memory / card->slots - RESERVED_PER_SLOT) * known->slots;
}

static bool fail_as_foreign(struct arena *arena, const struct mig_card *card, const char *name,
                            struct error *err)
{
    string_list own = { 0 }, others = { 0 };

    for (const struct mig_profile *profile = card->profiles; profile->name; profile++)
        vec_push(arena, &own, profile->name);
    for (const struct mig_card *other = cards; other < cards + COUNT_OF(cards); other++)
        if (mig_profile_of(other, name))
            strings_add_once(arena, &others, other->name);
    return fail(err, ERROR_INVALID, "the %s has no profile %s%s%s; it has %s", card->name, name,
                others.count ? ", which is for the " : "", strings_phrase(arena, &others, 3),
                strings_phrase(arena, &own, own.count));
}

/* The sums decide, since every mix within them has a placement. */
bool mig_mix_check(struct arena *arena, const struct mig_card *card, const mig_mix *mix,
                   struct error *err)
{
    int64_t slices = 0, slots = 0, media = 0;

    vec_each(part, mix) {
        const struct mig_profile *profile = mig_profile_of(card, part->name);

        if (!profile)
            return fail_as_foreign(arena, card, part->name, err);
        slices = quantity_add(slices, quantity_times(part->amount, profile->slices));
        slots = quantity_add(slots, quantity_times(part->amount, profile->slots));
        media = quantity_add(media, ends_with(part->name, MEDIA) ? part->amount : 0);
    }
    if (slices > card->slices)
        return fail(err, ERROR_INVALID,
                    "%s does not fit: it needs %lld compute slices, and the %s has %d",
                    mig_mix_text(arena, mix), (long long)slices, card->name, card->slices);
    if (slots > card->slots)
        return fail(err, ERROR_INVALID,
                    "%s does not fit: it needs %lld memory slots, and the %s has %d",
                    mig_mix_text(arena, mix), (long long)slots, card->name, card->slots);
    if (media > 1)
        return fail(err, ERROR_INVALID,
                    "%s does not fit: only one slice of a card can have the media engines",
                    mig_mix_text(arena, mix));
    return true;
}

struct mix_search {
    struct arena *arena;
    const struct mig_card *card;
    bool only_full;
    int64_t counts[COUNT_OF(cards->profiles)];
    mig_mix_list found;
};

static void search_mixes(struct mix_search *search, size_t next, int slices, int slots)
{
    const struct mig_profile *profiles = search->card->profiles, *profile = &profiles[next];
    mig_mix mix = { 0 };

    for (int n = 0; profile->name && n * profile->slices <= slices && n * profile->slots <= slots;
         n++) {
        search->counts[next] = n;
        search_mixes(search, next + 1, slices - n * profile->slices, slots - n * profile->slots);
    }
    if (profile->name ||
        (search->only_full && profiles->slices <= slices && profiles->slots <= slots))
        return;
    for (size_t i = 0; i < next; i++)
        if (search->counts[i] > 0)
            resources_set(search->arena, &mix, profiles[i].name, search->counts[i]);
    if (mix.count > 0)
        vec_push(search->arena, &search->found, mix);
}

mig_mix_list mig_mixes(struct arena *arena, const struct mig_card *card, bool only_full)
{
    struct mix_search search = { arena, card, only_full };

    search_mixes(&search, 0, card->slices, card->slots);
    return search.found;
}

bool mig_is_mix(const char *text)
{
    return isdigit((unsigned char)*text) && strstr(text, "g.");
}

static bool is_profile_name(const char *name)
{
    return isdigit((unsigned char)*name) && number_before(name, "g") && number_before(name, "gb") &&
           !name[strspn(name, DECIMAL_DIGITS "abcefgmlx.-")];
}

/* [COUNTx]PROFILE or PROFILE=COUNT. The count is 0 if it has none. */
static bool parse_part(struct arena *arena, const char *text, struct resource *part)
{
    size_t digits = strspn(text, DECIMAL_DIGITS), name_length = strcspn(text, "=:");
    const char *count = NULL;

    *part = (struct resource){ arena_strndup(arena, text, name_length) };
    if (text[name_length]) {
        count = text + name_length + 1;
    } else if (text[digits] == 'x') {
        count = arena_strndup(arena, text, digits);
        part->name += digits + 1;
    }
    return is_profile_name(part->name) && (!count || (parse_integer(count, &part->amount) &&
                                                      part->amount > 0 && part->amount < 100));
}

bool mig_mix_parse(struct arena *arena, const struct mig_card *card, const char *text, mig_mix *mix,
                   struct error *err)
{
    char *commas = arena_strdup(arena, text);
    string_list parts;

    /* A plus sign joins two parts, or a profile and its suffix. */
    for (char *plus = commas; (plus = strchr(plus, '+'));)
        *plus = isalpha((unsigned char)plus[1]) ? '.' : ',';
    parts = strings_split(arena, commas, ',');
    *mix = (mig_mix){ 0 };
    vec_each(piece, &parts) {
        struct resource part;

        if (!parse_part(arena, *piece, &part))
            return fail(err, ERROR_INVALID,
                        "\"%s\" is not [COUNTx]PROFILE, as in 2x1g.10gb+1x3g.40gb", *piece);
        /* A profile alone means as many as fit. */
        if (part.amount == 0 && parts.count == 1 && !card)
            return fail(err, ERROR_INVALID,
                        "gpuadm does not know this card, so say how many each has, as in 4x%s",
                        part.name);
        if (part.amount == 0)
            part.amount = parts.count == 1 ? max_int64(mig_most(card, part.name), 1) : 1;
        resources_add(arena, mix, &(mig_mix){ &part, 1 }, 1);
    }
    return true;
}

static int smallest_first(const void *a, const void *b)
{
    return strverscmp(((const struct resource *)a)->name, ((const struct resource *)b)->name);
}

const char *mig_mix_text(struct arena *arena, const mig_mix *mix)
{
    mig_mix sorted = resources_copy(arena, mix);
    string_list parts = { 0 };

    vec_sort(&sorted, smallest_first);
    vec_each(part, &sorted)
        vec_push(arena, &parts,
                 arena_printf(arena, "%lldx%s", (long long)part->amount, part->name));
    return strings_join(arena, &parts, "+");
}

const char *mig_profile_read(struct arena *arena, const char *name)
{
    char *copy = arena_strdup(arena, name);

    for (char *plus = copy; (plus = strchr(plus, '+'));)
        *plus = '.';
    return copy;
}

const char *mig_profile_written(struct arena *arena, const char *name)
{
    char *copy = arena_strdup(arena, name), *suffix = strstr(copy, "gb.");

    if (suffix)
        suffix[strlen("gb")] = '+';
    return copy;
}
