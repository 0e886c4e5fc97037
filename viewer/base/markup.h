/* Keeps text from a job or a file as text in HTML, XML and SVG. */
#pragma once

#include <stdio.h>

/*
 * Writes `text` for an element's content or a quoted attribute. Control characters and whatever is
 * not UTF-8, which XML cannot hold, become '?'.
 */
void markup_text(FILE *out, const char *text);
