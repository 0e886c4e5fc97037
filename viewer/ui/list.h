/* Rows of any struct under headings, to scroll, sort, filter and search as in htop. */
#pragma once

#include "ui/widgets.h"

struct list_column {
    const char *title; /* NULL ends the columns */
    int width;
    int stretch;  /* its share of spare room */
    int optional; /* when room is short, the highest go first; 0 stays */

    /* A number is a double at `offset` in the row, which `words` spells. */
    size_t offset;
    struct short_text (*words)(double value);
    bool ascending; /* sorts smallest first, as ids do; also with `text` */
    bool by_size;   /* sorts whatever the sign */
    bool estimate;  /* is marked as one when the list is estimated */

    /* Or it is text, which filters and searches see. It returns `text`, or something that lasts. */
    const char *(*text)(struct view *view, const void *row, char text[DIMENSION_LABEL_SIZE]);

    /* Draws the cell in place of either; they still sort it. */
    void (*draw)(struct view *view, struct pen pen, const void *row);
};

struct list {
    const struct list_column *columns;
    const void *rows;
    size_t count, row_size;
    int sort; /* the column that sorts it until the user chooses; -1 keeps the order */
    bool estimated;
    const char *empty; /* what to say if it is */
};

/* Draws within `area` of a panel. Returns the row under the cursor, or NULL. */
const void *list_draw(struct panel *panel, struct rect area, struct cursor *cursor,
                      const struct list *list);

/* Carries out the view's search, if one is asked for, among rows of which `matches` tells. */
void list_seek(struct view *view, int *row, int count,
               bool (*matches)(const void *context, int row), const void *context);

/* A position in a sorted order, by a number, with NAN last, or by text if it has any. */
struct list_place {
    double number;
    char *text;
    size_t index;
};

/* Sorts a stb_ds array, smallest first or inverted, and frees its texts. Ties keep their order. */
void list_sort(struct list_place *places, bool inverted);
