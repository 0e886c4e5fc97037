#include "ui/term/colour.h"

#include "base/array.h"

#include <math.h>
#include <stdbool.h>
#include <sys/param.h>

enum { CUBE = 16, GREYS = 232, BLACK = 0, WHITE = 7, BRIGHT = 8 };

static const uint8_t cube_levels[] = {0, 95, 135, 175, 215, 255};

static int channel(uint32_t rgb, int index)
{
    return (int)(rgb >> (16 - 8 * index) & 0xff);
}

uint32_t colour_rgb(uint32_t colour, uint32_t otherwise)
{
    static const uint32_t basic[] = {0x000000, 0xcd0000, 0x00cd00, 0xcdcd00, 0x0000ee, 0xcd00cd,
                                     0x00cdcd, 0xe5e5e5, 0x7f7f7f, 0xff0000, 0x00ff00, 0xffff00,
                                     0x5c5cff, 0xff00ff, 0x00ffff, 0xffffff};
    uint32_t value = colour & COLOUR_VALUE;
    if (colour_kind(colour) != COLOUR_INDEXED)
        return colour_kind(colour) == COLOUR_RGB ? value : otherwise;
    if (value < CUBE)
        return basic[value];
    if (value >= GREYS)
        return (8 + 10 * (value - GREYS)) * 0x010101;
    value -= CUBE;
    return (uint32_t)(cube_levels[value / 36] << 16 | cube_levels[value / 6 % 6] << 8 |
                      cube_levels[value % 6]);
}

double colour_lightness(uint32_t colour)
{
    uint32_t rgb = colour_rgb(colour, 0);
    return (0.299 * channel(rgb, 0) + 0.587 * channel(rgb, 1) + 0.114 * channel(rgb, 2)) / 255;
}

uint32_t colour_blend(uint32_t from, uint32_t to, double share)
{
    if (colour_kind(from) != COLOUR_RGB || colour_kind(to) != COLOUR_RGB)
        return share < 0.5 ? from : to;
    uint32_t rgb = 0;
    for (int i = 0; i < 3; i++)
        rgb = rgb << 8 | (uint32_t)lround(channel(from, i) * (1 - share) + channel(to, i) * share);
    return COLOUR_RGB | rgb;
}

static int brightest(uint32_t rgb)
{
    return MAX(channel(rgb, 0), MAX(channel(rgb, 1), channel(rgb, 2)));
}

static int darkest(uint32_t rgb)
{
    return MIN(channel(rgb, 0), MIN(channel(rgb, 1), channel(rgb, 2)));
}

/* By plain distance, soft colours would turn grey, and tinted greys take on a colour. */
static bool greyish(uint32_t rgb)
{
    return brightest(rgb) - darkest(rgb) < 44;
}

static uint32_t nearest_of_256(uint32_t rgb)
{
    uint32_t cube = 0;
    for (int i = 0; i < 3; i++) {
        int value = channel(rgb, i);
        cube = cube * 6 + (uint32_t)(value < 48 ? 0 : value < 115 ? 1 : (value - 35) / 40);
    }
    int mean = (channel(rgb, 0) + channel(rgb, 1) + channel(rgb, 2)) / 3;
    uint32_t grey = GREYS + (uint32_t)(mean < 3 ? 0 : mean > 238 ? 23 : (mean - 3) / 10);
    if (mean < 4 || mean > 246) /* the greys have neither black nor white */
        return CUBE + cube;
    return greyish(rgb) ? grey : CUBE + cube;
}

static uint32_t nearest_of_16(uint32_t rgb)
{
    /* The percentage at which each channel counts: violet reads as magenta, sea green as green. */
    static const int needed[] = {30, 60, 75};
    int high = brightest(rgb), low = darkest(rgb);
    if (greyish(rgb)) {
        double lightness = colour_lightness(COLOUR_RGB | rgb);
        if (lightness < 0.6)
            return lightness < 0.2 ? BLACK : BRIGHT + BLACK;
        return lightness < 0.88 ? WHITE : BRIGHT + WHITE;
    }
    uint32_t index = high > 224 ? BRIGHT : 0;
    for (int i = 0; i < 3; i++)
        index |= (uint32_t)(100 * (channel(rgb, i) - low) > needed[i] * (high - low)) << i;
    return index;
}

uint32_t colour_reduce(uint32_t colour, enum depth depth)
{
    if (colour_kind(colour) < COLOUR_INDEXED || depth == DEPTH_TRUE)
        return colour;
    if (depth == DEPTH_NONE)
        return COLOUR_DEFAULT;
    uint32_t index = colour & COLOUR_VALUE;
    if (depth == DEPTH_256)
        return colour_kind(colour) == COLOUR_RGB ? COLOUR_INDEXED | nearest_of_256(index) : colour;
    if (colour_kind(colour) == COLOUR_RGB || index >= CUBE)
        index = nearest_of_16(colour_rgb(colour, 0));
    if (depth == DEPTH_8)
        index = index == BRIGHT + BLACK ? 6 : index % BRIGHT; /* grey would vanish: take cyan */
    return COLOUR_INDEXED | index;
}
