/* What a thread is doing, as the screens tell it apart, and how each state is drawn. */
#pragma once

#include "ui/term/canvas.h"
#include "wire/sample.h"

/* In the order in which charts stack them, from the bottom. */
enum state {
    STATE_WAIT, /* for another rank, in a call of any kind */
    STATE_P2P,
    STATE_COLLECTIVE,
    STATE_IO,
    STATE_OTHER,
    STATE_COMPUTE, /* outside MPI */
    STATE_IDLE,    /* off its cpu, or not there */
    STATES
};

struct state_look {
    const char *name;
    enum role role;
    uint32_t pattern;
};

extern const struct state_look state_looks[STATES];

enum state state_of(enum wire_kind kind);

/* Adds time of some kind, of which `wait` was waiting. */
void state_add(float times[STATES], enum wire_kind kind, double time, double wait);

double state_total(const float times[STATES]);

/* The part of the time that was in MPI; NAN if there was none. */
double state_mpi_share(const float times[STATES]);

/* One cell's worth of a state's colour and pattern, as a key beside its name. */
void state_swatch(struct pen *pen, enum state state);

/* The key to the states in a set of WIRE_BIT(), at the end of the pen's room. */
void state_legend(struct pen *pen, unsigned states);

/* The times in MPI side by side across the pen's room, as parts of the total. */
void state_meter(struct pen pen, const float times[STATES]);

/* How far colours fade into the paper, on terminals that have them all. */
struct fade {
    double all;     /* tells a lane from the one above */
    double compute; /* more, at the top of a tall column */
};

/* The times stacked in a column. */
void state_column(struct canvas *canvas, struct rect column, const float times[STATES],
                  struct fade fade);
