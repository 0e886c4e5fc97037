/* A table that is worded for people, ready to be laid out as text or HTML. It owns its cells. */
#pragma once

#include "base/human.h"
#include "base/text.h"
#include "query/table.h"

#include <stdio.h>

enum grid_style {
    GRID_NUMBER,
    GRID_NAME,  /* to the left, and shortened if the line would be too long */
    GRID_SHARE, /* a number with a bar */
};

struct grid_column {
    const char *heading; /* NULL ends the list */
    enum grid_style style;
};

struct grid_cell {
    char *text;
    double share; /* the length of its bar, from 0 to 1 */
};

struct grid {
    const struct grid_column *columns;
    struct grid_cell *cells; /* a stb_ds array, row after row */
    char *footnote;          /* on the rows that were left out, or NULL */
};

size_t grid_columns(const struct grid *grid);

/* Each appends one cell. */
void grid_add(struct grid *grid, const char *text);
void grid_add_share(struct grid *grid, double share);

/* A value with its unit, after "~" if it is an estimate. */
struct short_text grid_value(double value, enum unit unit, bool estimated);

/* The headings, the rows and the footnote, within TEXT_WIDTH columns. */
void grid_write(FILE *out, const struct grid *grid);
void grid_free(struct grid *grid);

/* A table under its title, with every row and column: those that do not fit follow below. */
void grid_write_table(FILE *out, const struct table *table);
