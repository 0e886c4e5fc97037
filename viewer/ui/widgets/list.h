/* Rows of any struct under headings, to scroll, sort, filter and search as in htop. */
#pragma once

#include "profile/profile.h"
#include "ui/widgets/widget.h"

/* For a column of numbers. */
#define LIST_NUMBER(row, member, spelling) .offset = offsetof(struct row, member), .spell = spelling

struct list_column {
    const char *title; /* NULL ends the columns */
    int width;
    int stretch;  /* its share of spare room */
    int optional; /* when room is short, the highest go first; 0 stays */

    /* A number is a double at `offset` in the row, which `spell` writes. */
    size_t offset;
    struct short_text (*spell)(double value);
    bool ascending;                     /* sorts smallest first, as ids do; also with `text` */
    bool by_size;                       /* sorts whatever the sign */
    bool (*estimated)(const void *row); /* if it may be */

    /* Or it is text, which filters and searches see. It returns `text`, or something that lasts. */
    const char *(*text)(struct profile *profile, const void *row, char text[DIMENSION_LABEL_SIZE]);

    /* Draws the cell in place of either; they still sort it. */
    void (*draw)(struct profile *profile, struct pen pen, const void *row);
};

struct list {
    struct profile *profile; /* for the columns' functions */
    const struct list_column *columns;
    const void *rows;
    size_t count, row_size;
    int sort;          /* the column that sorts it until the user chooses; -1 keeps the order */
    const char *empty; /* what to say if it is */
};

/* Draws within `area` of a panel. Returns the row under the cursor, or NULL. */
const void *list_draw(struct panel *panel, struct rect area, struct cursor *cursor,
                      const struct list *list);

/* A position in a sorted order, by a number, with NAN last, or by text if it has any. */
struct list_place {
    double number;
    char *text;
    size_t index;
};

/* Sorts a stb_ds array, smallest first or inverted, and frees its texts. Ties keep their order. */
void list_sort(struct list_place *places, bool inverted);
