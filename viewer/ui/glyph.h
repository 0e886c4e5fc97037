/* Characters as cells hold them: Unicode code points that are safe to show. */
#pragma once

#include <stddef.h>
#include <stdint.h>

/* Takes one character off UTF-8 text. A control character or a stray byte gives '?'. */
uint32_t glyph_next(const char **text);

/* Writes UTF-8 with a terminator, and returns its length. */
size_t glyph_encode(uint32_t glyph, char bytes[5]);

/* 0, 1 or 2 columns. */
int glyph_width(uint32_t glyph);

/* What stands in for a character on a terminal that has only ASCII. */
uint32_t glyph_ascii(uint32_t glyph);

/* A block that fills 0 to 8 eighths of a cell, from the bottom. */
uint32_t glyph_rising(int eighths);

/* The columns that a text takes. */
int glyph_columns(const char *text);
