/*
 * Shares a sample out over the bins that it overlaps. Its spans lie at their true times, and what
 * is left of each cell is spread evenly over the time that the thread's spans leave free.
 *
 * A share is the difference of two rounded running totals. So counts stay whole, the bins add up to
 * the cell, and two ranges that meet add up to the one that covers both.
 */
#include "query/sums.h"

#include "base/array.h"

static struct interval clip(struct interval part, int64_t from, int64_t to)
{
    part.from = CLAMP(part.from, from, to);
    part.to = CLAMP(part.to, part.from, to);
    return part;
}

static int64_t overlap(struct interval part, int64_t from, int64_t to)
{
    part = clip(part, from, to);
    return part.to - part.from;
}

static struct interval slice_of(const struct wire_span *span, const struct wire_sample *sample)
{
    return clip((struct interval){span->begin, span->begin + span->duration}, sample->begin,
                sample->end);
}

static int64_t take(int64_t *rest, int64_t amount)
{
    amount = MIN(amount, *rest);
    *rest -= amount;
    return amount;
}

/* Takes a span's part out of what is left of its cell, and adds it where it happened. */
static void place_span(struct sums *sums, const struct wire_sample *sample,
                       const struct wire_span *span, struct wire_cell *rest)
{
    struct interval slice = slice_of(span, sample);
    int64_t *left = rest->value, returned[WIRE_MEASURES] = {0};
    int64_t time = take(&left[WIRE_TIME], slice.to - slice.from);
    int64_t wait = take(&left[WIRE_WAIT], MIN(span->wait, slice.to - slice.from));
    int64_t guessed = take(&left[WIRE_GUESSED], span->flags & WIRE_SPAN_GUESSED ? wait : 0);
    returned[WIRE_SENT] = take(&left[WIRE_SENT], span->sent);
    returned[WIRE_RECEIVED] = take(&left[WIRE_RECEIVED], span->received);
    if (span->flags & WIRE_SPAN_COUNTED) {
        returned[WIRE_MESSAGES] =
            take(&left[WIRE_MESSAGES], left[WIRE_MESSAGES] >= left[WIRE_COUNT]);
        returned[WIRE_COUNT] = take(&left[WIRE_COUNT], 1);
        int64_t whole =
            left[WIRE_LONGEST] || left[WIRE_SHORTEST] ? span->earlier + span->duration : 0;
        returned[WIRE_SHORTEST] = returned[WIRE_LONGEST] = whole;
    }

    /* A call waits first, and is counted with its bytes in the last instant before it returns. */
    int last = sums_bin(sums, MAX(slice.to - 1, sample->begin));
    int first = MIN(sums_bin(sums, slice.from), last);
    if (last < 0 || first >= sums->bins)
        return;
    ptrdiff_t group = sums_group(sums, sample->process, &rest->key);
    for (int bin = MAX(first, 0); group != SUMS_LEFT_OUT && bin <= MIN(last, sums->bins - 1);
         bin++) {
        struct interval held = {sums->edges[bin], sums->edges[bin + 1]};
        int64_t unreturned[WIRE_MEASURES] = {0}, *values = bin == last ? returned : unreturned;
        values[WIRE_TIME] = overlap(held, slice.from, slice.from + time);
        values[WIRE_WAIT] = overlap(held, slice.from, slice.from + wait);
        values[WIRE_GUESSED] = overlap(held, slice.from, slice.from + guessed);
        sums_add(sums, group, bin, values);
    }
}

/* The edges that a sample is cut at, and how much of a thread's free time has passed at each. */
struct cuts {
    int first_bin, count;
    double *passed;
    size_t groups; /* that these bins are known to have room for */
};

static inline void measure_cuts(struct cuts *cuts, const struct sums *sums,
                                const struct wire_sample *sample, const struct wire_span *spans,
                                size_t span_count)
{
    double length = (double)(sample->end - sample->begin), free_time = length, covered = 0;
    for (size_t i = 0; i < span_count; i++)
        free_time -= (double)overlap(slice_of(&spans[i], sample), 0, INT64_MAX);
    if (free_time <= 0) {
        free_time = length;
        span_count = 0;
    }
    size_t next = 0;
    for (int i = 0; i < cuts->count; i++) {
        int64_t edge = MIN(MAX(sums->edges[cuts->first_bin + i], sample->begin), sample->end);
        for (; next < span_count && slice_of(&spans[next], sample).to <= edge; next++)
            covered += (double)overlap(slice_of(&spans[next], sample), 0, edge);
        int64_t begun = next < span_count ? overlap(slice_of(&spans[next], sample), 0, edge) : 0;
        double passed = ((double)(edge - sample->begin) - covered - (double)begun) / free_time;
        cuts->passed[i] = MIN(MAX(passed, i ? cuts->passed[i - 1] : 0), 1);
    }
}

static double running_total(double value, double passed)
{
    return (double)(int64_t)(value * passed + 0.5);
}

static double share(int64_t value, const struct cuts *cuts, int from, int to)
{
    return running_total((double)value, cuts->passed[to]) -
           running_total((double)value, cuts->passed[from]);
}

static bool extreme(enum wire_measure measure)
{
    return wire_measures[measure].rule != WIRE_SUM;
}

static bool has_share(const struct sums *sums, const struct wire_cell *cell,
                      const struct cuts *cuts)
{
    for (int i = 0; i < sums->measure_count; i++)
        if (!extreme(sums->measures[i]) &&
            share(cell->value[sums->measures[i]], cuts, 0, cuts->count - 1) > 0)
            return true;
    return false;
}

/* They were somewhere in the sample, so they are a bound for each bin that has one of the calls. */
static void spread_extreme(struct sums *sums, ptrdiff_t group, const struct wire_cell *cell,
                           enum wire_measure measure, const struct cuts *cuts)
{
    int64_t values[WIRE_MEASURES] = {0};
    values[measure] = cell->value[measure];
    for (int cut = 0; cut + 1 < cuts->count; cut++) {
        if (share(cell->value[WIRE_COUNT], cuts, cut, cut + 1) > 0) {
            sums_add(sums, group, cuts->first_bin + cut, values);
            sums_add(sums, group, sums->bins + cuts->first_bin + cut, values);
        }
    }
}

static void spread_cell(struct sums *sums, uint32_t process, const struct wire_cell *cell,
                        struct cuts *cuts)
{
    ptrdiff_t group =
        has_share(sums, cell, cuts) ? sums_group(sums, process, &cell->key) : SUMS_LEFT_OUT;
    if (group == SUMS_LEFT_OUT)
        return;
    if ((size_t)group >= cuts->groups) {
        for (int cut = 0; cut + 1 < cuts->count; cut++)
            sums_widen(sums, cuts->first_bin + cut);
        cuts->groups = sums->groups.count;
    }
    double *const *of_bin = sums->of_bin + cuts->first_bin;
    for (int i = 0; i < sums->measure_count; i++) {
        double value = (double)cell->value[sums->measures[i]];
        if (value == 0)
            continue;
        if (extreme(sums->measures[i])) {
            spread_extreme(sums, group, cell, sums->measures[i], cuts);
            continue;
        }
        double before = running_total(value, cuts->passed[0]);
        for (int cut = 1; cut < cuts->count; cut++) {
            double total = running_total(value, cuts->passed[cut]);
            of_bin[cut - 1][group * sums->measure_count + i] += total - before;
            before = total;
        }
    }
}

/* A copy of the cells with only the query's measures, for the spans to be taken out of. */
static struct wire_cell *copy_cells(const struct sums *sums, const struct wire_cell *cells,
                                    size_t count)
{
    struct wire_cell *copy = array_zeroed(count, sizeof *copy);
    for (size_t i = 0; i < count; i++) {
        copy[i].key = cells[i].key;
        for (int j = 0; j < sums->measure_count; j++)
            copy[i].value[sums->measures[j]] = cells[i].value[sums->measures[j]];
    }
    return copy;
}

static void spread_around_spans(struct sums *sums, const struct wire_batch *batch,
                                const struct wire_sample *sample, struct cuts *cuts)
{
    const struct wire_span *spans = batch->spans + sample->spans.first;
    const struct wire_cell *cells = batch->cells + sample->cells.first;
    struct wire_cell *rests = copy_cells(sums, cells, sample->cells.count);
    bool *done = array_zeroed(sample->cells.count, sizeof *done);

    for (size_t i = 0; i < sample->spans.count; i++) {
        struct wire_cell *rest = &rests[spans[i].cell - sample->cells.first];
        place_span(sums, sample, &spans[i], rest);
    }
    /* A round for each thread with spans, and a last one for all the others. */
    for (size_t first = 0, end = 0; first <= sample->spans.count; first = MAX(end, first + 1)) {
        bool others = first == sample->spans.count;
        uint16_t thread = others ? 0 : batch->cells[spans[first].cell].key.thread;
        while (end < sample->spans.count && batch->cells[spans[end].cell].key.thread == thread)
            end++;
        measure_cuts(cuts, sums, sample, spans + first, end - first);
        for (size_t i = 0; i < sample->cells.count; i++) {
            if (done[i] || !(others || rests[i].key.thread == thread))
                continue;
            /* Where spans took time, the longest call may be one of them. */
            int64_t *rest = rests[i].value;
            if (rest[WIRE_COUNT] < cells[i].value[WIRE_COUNT])
                rest[WIRE_LONGEST] = MIN(rest[WIRE_LONGEST], rest[WIRE_TIME]);
            spread_cell(sums, sample->process, &rests[i], cuts);
            done[i] = true;
        }
    }
    free(done);
    free(rests);
}

void sums_spread(struct sums *sums, const struct wire_batch *batch,
                 const struct wire_sample *sample, const struct wire_cell *cells,
                 struct wire_range range)
{
    int first = MAX(sums_bin(sums, sample->begin), 0), last = first;
    while (last + 1 < sums->bins && sums->edges[last + 1] < sample->end)
        last++;
    struct cuts cuts = {.first_bin = first, .count = last - first + 2, .passed = sums->scratch};
    if (sample->spans.count) {
        spread_around_spans(sums, batch, sample, &cuts);
        return;
    }
    measure_cuts(&cuts, sums, sample, NULL, 0);
    for (uint32_t i = range.first; i < range.first + range.count; i++)
        spread_cell(sums, sample->process, &cells[i], &cuts);
}
