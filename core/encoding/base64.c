#include "core/encoding/base64.h"

#include <stdint.h>
#include <string.h>

static const char alphabet[] = "ABCDEFGHIJKLMNOPQRSTUVWXYZabcdefghijklmnopqrstuvwxyz0123456789+/";

bool base64_decode(struct buf *out, const char *text)
{
    uint32_t bits = 0, held = 0;

    for (; *text && *text != '='; text++) {
        const char *digit = strchr(alphabet, *text);

        if (!digit && !strchr(" \t\r\n", *text))
            return false;
        if (!digit)
            continue;
        bits = (bits & 0xff) << 6 | (uint32_t)(digit - alphabet);
        if ((held += 6) >= 8)
            buf_putc(out, (char)(bits >> (held -= 8) & 0xff));
    }
    return held < 6 && !text[strspn(text, "= \t\r\n")];
}

void base64_encode(struct buf *out, const char *bytes, size_t length)
{
    for (size_t at = 0; at < length; at += 3) {
        size_t count = min_size(length - at, 3);
        uint32_t bits = 0;

        for (size_t i = 0; i < count; i++)
            bits |= (uint32_t)(unsigned char)bytes[at + i] << (16 - 8 * i);
        for (size_t i = 0; i < 4; i++)
            buf_putc(out, (char)(i <= count ? alphabet[bits >> (18 - 6 * i) & 0x3f] : '='));
    }
}
