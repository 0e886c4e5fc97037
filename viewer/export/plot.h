/*
 * Charts for the HTML page. Shapes are SVG that scales with the page, and labels are HTML, so
 * that they keep their size. The looks are in html.css.
 */
#pragma once

#include "base/human.h"

#include <stdio.h>

struct plot_axis {
    struct plot_tick {
        double place; /* from 0 at the left or top, to 1 */
        struct short_text label;
    } ticks[12];
    size_t count;
};

extern const struct plot_axis plot_share_axis;

/* Ticks at round times, and at some of `count` equal slots, which `label` names. */
struct plot_axis plot_time_axis(int64_t length);
struct plot_axis plot_slot_axis(size_t count,
                                struct short_text (*label)(const void *context, size_t slot),
                                const void *context);

struct plot {
    size_t columns, rows; /* of a heat map's cells; a chart of stacks has 0 rows */
    int height;           /* on the page, in pixels */
    struct plot_axis x, y;
};

void plot_open(FILE *out, const struct plot *plot);
void plot_close(FILE *out, const struct plot *plot);

/* One column, from the bottom. `classes` give the colours. Takes over `tip`. */
void plot_stack(FILE *out, size_t column, const double *shares, const char *const *classes,
                size_t count, char *tip);

/* One cell of a heat map, from 0 to 1. Takes over `tip`, which may be NULL. */
void plot_cell(FILE *out, size_t column, size_t row, double heat, char *tip);

/* The legend of a heat map. */
void plot_ramp(FILE *out, const char *low, const char *high);

/* The start of a section of the page; the caller writes "</section>". */
void plot_section(FILE *out, const char *title, const char *about);
