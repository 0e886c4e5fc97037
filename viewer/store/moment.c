/* Where each process was at one time: a walk back from there, until all have been seen. */
#include "store/recording.h"

#include "base/array.h"

#define STATE_TABLES (WIRE_BIT(WIRE_STATES) | WIRE_BIT(WIRE_PENDING) | WIRE_BIT(WIRE_READINGS))

struct search {
    int64_t time;
    size_t missing;
    uint32_t *places; /* for each process, its sample in `found` plus one */
    struct wire_batch found;
};

static bool wholly_before(void *context, int64_t begin, int64_t end)
{
    (void)begin;
    return end <= ((const struct search *)context)->time;
}

static bool take_unseen(void *context, const struct wire_batch *batch)
{
    struct search *search = context;
    for (size_t i = 0; i < arrlenu(batch->samples); i++) {
        const struct wire_sample *sample = &batch->samples[i];
        if (sample->end > search->time || search->places[sample->process])
            continue;
        wire_batch_append(&search->found, batch, sample, STATE_TABLES);
        search->places[sample->process] = (uint32_t)arrlenu(search->found.samples);
        search->missing--;
    }
    return search->missing > 0;
}

void recording_moment(struct recording *recording, int64_t time, struct wire_batch *moment)
{
    size_t processes = arrlenu(recording_catalog(recording)->processes);
    struct search search = {.time = time,

                            .missing = processes,
                            .places = array_zeroed(processes, sizeof *search.places)};
    recording_walk(recording, &(struct recording_walk){.to = time,
                                                       .tables = STATE_TABLES,
                                                       .newest_first = true,
                                                       .totals_suffice = wholly_before,
                                                       .visit = take_unseen,
                                                       .context = &search});
    wire_batch_clear(moment);
    for (size_t process = 0; process < processes; process++)
        if (search.places[process])
            wire_batch_append(moment, &search.found,
                              &search.found.samples[search.places[process] - 1], STATE_TABLES);
    wire_batch_free(&search.found);
    free(search.places);
}
