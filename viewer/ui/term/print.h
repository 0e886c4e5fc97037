/* A canvas as plain text, as text with the escape sequences of a terminal, or as a picture. */
#pragma once

#include "ui/term/canvas.h"

#include <stdio.h>

void print_text(FILE *out, const struct canvas *canvas);
void print_ansi(FILE *out, const struct canvas *canvas);
void print_svg(FILE *out, const struct canvas *canvas);

/* The character of a cell in UTF-8, which is empty for the right half of a wide one. */
const char *print_cell(const struct cell *cell, char bytes[10]);

/* The sequence that sets a style, whatever was set before. */
void print_style(FILE *out, struct style style, enum depth depth);

bool print_same_style(const struct style *one, const struct style *other);
