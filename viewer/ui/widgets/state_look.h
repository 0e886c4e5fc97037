/* What a thread is doing, as the screens tell it apart, and how each state is drawn. */
#pragma once

#include "profile/state.h"
#include "ui/term/canvas.h"
#include "wire/sample.h"

struct state_look {
    const char *name;
    enum role role;
    uint32_t pattern;
};

extern const struct state_look state_looks[STATES];

/* One cell's worth of a state's colour and pattern, as a key beside its name. */
void state_swatch(struct pen *pen, enum state state);

/* The key to the states in a set of WIRE_BIT(), at the end of the pen's room. */
void state_legend(struct pen *pen, unsigned states);

/* The times in MPI side by side across the pen's room, as parts of the total. */
void state_meter(struct pen pen, const double times[STATES]);

/* How far colours fade into the paper, on terminals that have them all. */
struct fade {
    double all;     /* tells a lane from the one above */
    double compute; /* more, at the top of a tall column */
};

/* The times stacked in a column. */
void state_column(struct canvas *canvas, struct rect column, const double times[STATES],
                  struct fade fade);
