/* The characters that screens draw with. */
#pragma once

#include <stdint.h>

/* What stands in for a character on a terminal that has only ASCII. */
uint32_t glyph_ascii(uint32_t glyph);

/* A block that fills 0 to 8 eighths of a cell, from the bottom. */
uint32_t glyph_rising(int eighths);
