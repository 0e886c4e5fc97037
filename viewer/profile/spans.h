/* Single calls and their messages: every call of a traced run, and the longest of any other. */
#pragma once

#include "profile/profile.h"

/* One call, or one burst of computation, put together from its parts in several samples. */
struct span {
    uint32_t process;
    int64_t begin, end;
    struct wire_key key;
    int64_t seen; /* where the parts that were read begin */
    int64_t wait, sent, received;
    bool returned, guessed;
    const struct wire_leg *legs; /* what it posted, completed or waits for */
    size_t leg_count;
};

/* One part. It borrows the batch's legs. */
static inline struct span span_of(const struct wire_batch *batch, uint32_t process,
                                  const struct wire_span *part)
{
    return (struct span){process,
                         part->begin - part->earlier,
                         part->begin + part->duration,
                         batch->cells[part->cell].key,
                         part->begin,
                         part->wait,
                         part->sent,
                         part->received,
                         part->flags & WIRE_SPAN_COUNTED,
                         part->flags & WIRE_SPAN_GUESSED,
                         part->legs.count ? batch->legs + part->legs.first : NULL,
                         part->legs.count};
}

/* Adds the next part to a span, if it goes on with that. */
bool span_join(struct span *span, struct span part);

struct message {
    uint32_t sender, receiver; /* indices of spans */
};

/* Those in a range of time. All zero is none, and the arrays are stb_ds's. */
struct spans {
    struct interval range;
    struct scope scope;
    struct interval *untraced; /* where a trace fell back to totals, for some process */
    struct span *list;         /* by process, thread and time; none if they are too many to read */
    struct wire_leg *legs;
    struct message *messages;
};

/* Reads them within a profile's scope, unless `spans` holds just those. */
void spans_read(struct spans *spans, const struct profile *profile, struct interval range);
void spans_free(struct spans *spans);

/* Those of one thread. */
struct wire_range spans_of(const struct spans *spans, uint32_t process, uint32_t thread);
