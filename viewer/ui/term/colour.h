/* Colours, and their nearest forms on terminals that have fewer. */
#pragma once

#include <stdint.h>

/* A colour is a uint32_t: one of these kinds, plus an index or 0xRRGGBB. */
enum {
    COLOUR_NONE = 0,          /* leaves what is there */
    COLOUR_DEFAULT = 1 << 24, /* the terminal's own */
    COLOUR_INDEXED = 2 << 24,
    COLOUR_RGB = 3 << 24,
    COLOUR_VALUE = (1 << 24) - 1,
};

enum depth { DEPTH_NONE, DEPTH_8, DEPTH_16, DEPTH_256, DEPTH_TRUE };

static inline uint32_t colour_kind(uint32_t colour)
{
    return colour & ~(uint32_t)COLOUR_VALUE;
}

/* The nearest colour that a terminal of that depth has. */
uint32_t colour_reduce(uint32_t colour, enum depth depth);

/* 0xRRGGBB as xterm shows the colour, or `otherwise` for the terminal's own. */
uint32_t colour_rgb(uint32_t colour, uint32_t otherwise);

/* The colour `share` of the way from one to another; the nearer one unless both are RGB. */
uint32_t colour_blend(uint32_t from, uint32_t to, double share);

/* From 0 for black to 1 for white. */
double colour_lightness(uint32_t colour);
