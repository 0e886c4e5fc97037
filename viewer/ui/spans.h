/*
 * The single calls in a stretch of time, and the messages between them: every call of a traced run,
 * and the longest ones of any other.
 */
#pragma once

#include "ui/view.h"

/* One call, or one stretch outside MPI, put together from its parts in several samples. */
struct span {
    uint32_t process;
    struct wire_key key;
    int64_t begin, end, wait;
    int64_t seen; /* where the parts that were read begin */
    int64_t sent, received;
    bool returned, guessed;
    struct wire_range legs;
};

struct message {
    uint32_t sender, receiver; /* indices of spans */
};

/* The arrays are stb_ds's. */
struct spans {
    struct interval range;
    struct scope scope;
    bool crowded;              /* there were too many to read, so there are none */
    struct interval *untraced; /* where a trace fell back to totals, for some process */
    struct span *list;         /* by process, thread and time */
    struct wire_leg *legs;
    struct message *messages;
};

/* Within the view's scope. Valid until the draw ends. */
const struct spans *spans_get(struct view *view, struct interval range);
void spans_free(struct spans *spans);

/* Those of one thread. */
struct wire_range spans_of(const struct spans *spans, uint32_t process, uint32_t thread);
