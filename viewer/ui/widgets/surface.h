/* What widgets draw on, and what they take from keys and leave for clicks. */
#pragma once

#include "ui/term/canvas.h"
#include "ui/term/keymap.h"

/* Where a search goes on from the cursor. The panel in focus does it while drawing. */
enum seek { SEEK_NONE, SEEK_HERE, SEEK_NEXT, SEEK_PREVIOUS };

/* What a click there does. All that lie under it act, in their order. */
struct hotspot {
    struct rect rect;
    enum action action;
    int64_t argument;
};

enum { SURFACE_TEXT_SIZE = 256 };

struct surface {
    struct canvas *canvas; /* it also has what the user searches for */
    const char *filter;    /* of the rows of the panel in focus */
    enum seek seek;

    struct hotspot *hotspots;
    int sorted_by;       /* as in a cursor, the column that sorts the panel in focus */
    struct error notice; /* shown until the next key */
    enum role notice_role;
};

void surface_hotspot(struct surface *surface, struct rect rect, enum action action,
                     int64_t argument);
void surface_say(struct surface *surface, enum role role, const char *format, ...)
    __attribute__((format(printf, 3, 4)));

/* Carries out the search, if one is asked for, among rows of which `matches` tells. */
void surface_seek(struct surface *surface, int *row, int count,
                  bool (*matches)(const void *context, int row, const char *text),
                  const void *context);

/* Keys move it freely, and whatever draws with it brings it back within bounds. */
struct cursor {
    int row, column;
    int top, left; /* the first that are shown */
    int page;      /* rows shown */
    int sort;      /* 1 + the column; 0 is the panel's own choice */
    bool inverted, transposed;
};

enum { CURSOR_FAR = 1 << 29 };

/* Brings `position` within `count`, and scrolls so that it is among `shown` from `first`. */
void cursor_settle(int *position, int *first, int count, int shown);
