/* What each rank is doing at the moment shown. Results last until the draw ends. */
#pragma once

#include "ui/state.h"
#include "ui/view.h"

const struct wire_batch *present_moment(struct view *view);
void present_free(struct present *present);

/* NULL if the process, or that thread of it, has not been heard of by then. */
const struct wire_sample *present_sample(struct view *view, uint32_t process);
const struct wire_state *present_state(struct view *view, uint32_t process, uint32_t thread);

/* Bytes, or NAN. */
double present_resident(struct view *view, uint32_t process);

enum { PRESENT_ALL_THREADS = -1 };

/* The cpus kept busy in the selected range, or else in the last two seconds of history; or NAN. */
double present_load(struct view *view, uint32_t process, int32_t thread);

struct doing {
    enum state state; /* idle if it has ended or is not heard */
    bool failed;
    char what[DIMENSION_LABEL_SIZE];  /* the call or the region */
    char where[DIMENSION_LABEL_SIZE]; /* its source line */
    char peer[24];                    /* as in "from 3" */
    double lasted;
};

/* What a thread is doing; for PRESENT_ALL_THREADS, the thread that says most about the process. */
struct doing present_doing(struct view *view, uint32_t process, int32_t thread);
void present_draw(struct view *view, struct pen pen, const struct doing *doing);

/* As in "receive from rank 3, tag 7, 64.0 KiB". Returns `text`. */
const char *present_leg(const struct catalog *catalog, const struct wire_leg *leg,
                        char text[DIMENSION_LABEL_SIZE]);
