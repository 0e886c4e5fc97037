/* The small parts that screens are made of. */
#pragma once

#include "base/human.h"
#include "query/table.h"
#include "ui/widgets/surface.h"

/* A key to suggest at the foot of a panel. Lists of them end with ACTION_NONE. */
struct hint {
    enum action action;
    const char *label;
};

/* A box. Its borders hold text too: write there with the two pens, or with the functions below. */
struct panel {
    struct surface *surface;
    struct rect inside; /* with a column of air on each side */
    struct pen top, bottom;
    bool focused;
    int remarks;
};

/* A rectangle of one row gives only a title line. */
struct panel panel_draw(struct surface *surface, struct rect rect, bool focused);

void panel_title(struct panel *panel, const char *title);

/* After the title, and at the end of the bottom border. Left out if they do not fit. */
void panel_remark(struct panel *panel, const char *format, ...)
    __attribute__((format(printf, 2, 3)));
void panel_footnote(struct panel *panel, const char *format, ...)
    __attribute__((format(printf, 2, 3)));

/* Titles to choose from. A click on one does `action`, with its index. */
void panel_tabs(struct panel *panel, const char *const *titles, int chosen, enum action action);

/* As many as fit, if the panel is in focus. */
void panel_hints(struct panel *panel, const struct hint *hints);

/* Says why there is nothing inside. */
void panel_empty(struct panel *panel, const char *text);

/* Marks the row that the cursor is on, by more than colour. Call it after drawing the row. */
void panel_select(struct panel *panel, struct rect row);

/* On the right border, beside `rows`, if not all `count` are shown. */
void panel_scrollbar(struct panel *panel, struct rect rows, int first, int count);

/* A bar across all of the pen's room, filled by a fraction; empty for NAN. */
void widget_meter(struct pen pen, double fraction, enum role role);

/* The same, then the percentage. */
void widget_gauge(struct pen pen, double fraction, enum role role);

/* Good, warning or bad, for an efficiency. */
enum role widget_grade(double fraction);

/* "Label value   ", if both fit. */
void widget_fact(struct pen *pen, const char *label, const char *value);

/* Wraps text at spaces, and returns the rows that it took; then the rows that it would take. */
int widget_paragraph(struct canvas *canvas, struct rect rect, enum role role, const char *text);
int widget_rows(int width, const char *text);

/* Text in which what the user searches for stands out. */
void widget_searchable(struct pen *pen, enum role role, const char *text);

/* A colour for text that can be read on any background of a chart. */
uint32_t widget_ink(uint32_t background);

/* Fills cells by a fraction of the largest value, and returns the style for text upon them. */
struct style widget_heat(struct canvas *canvas, struct rect rect, double fraction);
uint32_t widget_heat_colour(const struct canvas *canvas, double fraction);

/* "0 ▁▂▃ largest" at the end of the pen's room, if it fits. */
void widget_heat_legend(struct pen *pen, const char *largest);

/* A value of a statistic; with a tilde if it is an estimate. */
struct short_text widget_value(enum statistic statistic, double value, bool estimated);

/* That of the largest value of a table. */
struct short_text widget_largest(const struct table *table, double *largest);

/* As in "1 rank" and "1,024 ranks". */
struct short_text widget_plural(int64_t count, const char *noun);

/* A time of the recording, counted from its origin, with enough digits to tell `step` apart. */
struct short_text widget_instant(int64_t since_origin, int64_t step);

/* Cpus kept busy, as top has it: 250% is two and a half. */
struct short_text widget_load(double cpus);
