#include "tui/report/palette.h"

#include <math.h>

enum { FIRST_OF_CUBE = 16, FIRST_GREY = 232, PALETTE_SIZE = 256, CHANNELS = 3 };

uint32_t palette_rgb(short colour)
{
    static const uint32_t basic[] = { 0x000000, 0xcd0000, 0x00cd00, 0xcdcd00, 0x0000ee, 0xcd00cd,
                                      0x00cdcd, 0xe5e5e5, 0x7f7f7f, 0xff0000, 0x00ff00, 0xffff00,
                                      0x5c5cff, 0xff00ff, 0x00ffff, 0xffffff };
    static const uint32_t levels[] = { 0, 95, 135, 175, 215, 255 };
    int cube = colour - FIRST_OF_CUBE;

    if (colour < FIRST_OF_CUBE)
        return basic[colour < 0 ? 0 : colour];
    if (colour >= FIRST_GREY)
        return 0x010101U * (uint32_t)(8 + 10 * (colour - FIRST_GREY));
    return levels[cube / 36] << 16 | levels[cube / 6 % 6] << 8 | levels[cube % 6];
}

/* Red, green or blue, which is also the order of the bits of a basic colour. */
static int channel(uint32_t rgb, int index)
{
    return (int)(rgb >> (16 - 8 * index) & 0xff);
}

short palette_nearest(uint32_t rgb)
{
    short nearest = FIRST_OF_CUBE;
    int least = INT32_MAX;

    for (short colour = FIRST_OF_CUBE; colour < (short)PALETTE_SIZE; colour++) {
        int distance = 0;

        for (int i = 0; i < CHANNELS; i++) {
            int difference = channel(rgb, i) - channel(palette_rgb(colour), i);

            distance += difference * difference;
        }
        if (distance < least) {
            least = distance;
            nearest = colour;
        }
    }
    return nearest;
}

/* By hue, not by distance: the nearest basic colour to any pastel is white. */
short palette_reduce(short colour, int colours)
{
    enum { LEAST_SATURATION = 48, NEARLY_BLACK = 80, NEARLY_WHITE = 200, LIGHT = 240 };
    uint32_t rgb = palette_rgb(colour);
    int high = 0, low = 255, hue = 0, brightness;

    if (colour < colours)
        return colour;
    for (int i = 0; i < CHANNELS; i++) {
        high = channel(rgb, i) > high ? channel(rgb, i) : high;
        low = channel(rgb, i) < low ? channel(rgb, i) : low;
    }
    brightness = colours > COLOUR_BRIGHT && high >= LIGHT ? COLOUR_BRIGHT : 0;
    if (high - low < LEAST_SATURATION) {
        if (high < NEARLY_BLACK)
            return COLOUR_BLACK;
        return (short)(high > NEARLY_WHITE ? COLOUR_WHITE + brightness : COLOUR_DEFAULT);
    }
    for (int i = 0; i < CHANNELS; i++)
        hue |= (2 * channel(rgb, i) >= high + low) << i;
    return (short)(hue + brightness);
}

static double luminance(short colour)
{
    static const double weights[CHANNELS] = { 0.2126, 0.7152, 0.0722 };
    double sum = 0;

    for (int i = 0; i < CHANNELS; i++) {
        double part = channel(palette_rgb(colour), i) / 255.0;

        sum += weights[i] * (part <= 0.04045 ? part / 12.92 : pow((part + 0.055) / 1.055, 2.4));
    }
    return sum;
}

double palette_contrast(short one, short other)
{
    double ratio = (luminance(one) + 0.05) / (luminance(other) + 0.05);

    return fmax(ratio, 1 / ratio);
}
