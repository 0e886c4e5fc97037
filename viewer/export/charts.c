#include "export/charts.h"

#include "base/array.h"
#include "base/text.h"
#include "export/plot.h"
#include "profile/state.h"

#include <math.h>

/* Beyond these, neighbours share a slot. A matrix has the square of its side in memory. */
enum { MOST_BARS = 128, MOST_ROWS = 64, MOST_MATRIX_RANKS = 1024, MOST_MATRIX_NODES = 2048 };

static const char *const state_classes[STATE_IDLE] = {"wait", "p2p",   "collective",
                                                      "io",   "other", "compute"};
static const char *const state_names[STATE_IDLE] = {"Waiting", "Point to point", "Collective",
                                                    "I/O",     "Other MPI",      "Compute"};

/* Takes over `tip`, and adds the shares to it. */
static void draw_stack(FILE *out, size_t column, const struct totals *stack, char *tip)
{
    double shares[STATE_IDLE];
    for (enum state state = 0; state < STATE_IDLE; state++) {
        shares[state] = stack->times[state] / fmax(stack->time, 1);
        if (shares[state] > 0)
            text_append(
                &tip, " · ",
                human_format("%s %s", state_names[state], human_percent(shares[state]).text).text);
    }
    plot_stack(out, column, shares, state_classes, STATE_IDLE, tip);
}

static void draw_legend(FILE *out, const struct table *table)
{
    struct totals all = {0};
    for (size_t row = 0; row < table->rows.count; row++)
        totals_add_row(&all, table, row);
    fputs("<ul class=\"legend\">", out);
    for (int state = STATE_IDLE - 1; state >= 0; state--) {
        if (all.times[state] <= 0)
            continue;
        fprintf(out, "<li class=\"%s\"><i></i>%s <b>", state_classes[state], state_names[state]);
        text_write_markup(out, human_percent(all.times[state] / all.time).text);
        fputs("</b></li>", out);
    }
    fputs("</ul>\n", out);
}

void charts_time(FILE *out, const struct table *bins)
{
    if (!bins->columns.count)
        return;
    plot_section(out, "Where the time goes",
                 "The share of each state over the run, for all threads that call MPI. Waiting is "
                 "time in MPI until another rank was ready, and may be estimated.");
    struct plot plot = {bins->rows.count, 0, 220, plot_time_axis(bins->to - bins->from),
                        plot_share_axis};
    plot_open(out, &plot);
    for (size_t bin = 0; bin < bins->rows.count; bin++) {
        struct totals stack = {0};
        totals_add_row(&stack, bins, bin);
        int64_t edge = table_bin_edge(bins, (int64_t)bin + 1) - bins->from;
        draw_stack(out, bin, &stack, text_format("Until %s", human_time((double)edge).text));
    }
    plot_close(out, &plot);
    draw_legend(out, bins);
    fputs("</section>\n", out);
}

/* The positions of an axis, dealt to at most so many slots. */
struct slots {
    const struct table *table;
    size_t each, count;
};

static struct slots slots_of(const struct table *table, size_t most)
{
    size_t each = (table->rows.count + most - 1) / most;
    return (struct slots){table, each, (table->rows.count + each - 1) / each};
}

static struct short_text label_row(const struct table *table, size_t row)
{
    char label[DIMENSION_LABEL_SIZE];
    return human_format("%.60s", table_label(table, &table->rows, row, label));
}

static struct short_text label_slot(const void *context, size_t slot)
{
    const struct slots *slots = context;
    return label_row(slots->table, slot * slots->each);
}

static void draw_ranks(FILE *out, const struct table *table)
{
    struct slots slots = slots_of(table, MOST_BARS);
    plot_section(out, "Ranks",
                 slots.each > 1 ? "Neighbouring ranks share a bar, which shows the one that "
                                  "computes most: that is the one that others wait for."
                                : "The same for each rank. One that waits less than the others "
                                  "is the one that they wait for.");
    struct plot plot = {slots.count, 0, 160, plot_slot_axis(slots.count, label_slot, &slots),
                        plot_share_axis};
    plot_open(out, &plot);
    for (size_t slot = 0; slot < slots.count; slot++) {
        struct totals busiest = {.times[STATE_COMPUTE] = -1};
        size_t chosen = 0, end = MIN((slot + 1) * slots.each, table->rows.count);
        for (size_t row = slot * slots.each; row < end; row++) {
            struct totals stack = {0};
            totals_add_row(&stack, table, row);
            if (stack.times[STATE_COMPUTE] > busiest.times[STATE_COMPUTE]) {
                busiest = stack;
                chosen = row;
            }
        }
        draw_stack(out, slot, &busiest, text_format("Rank %s", label_row(table, chosen).text));
    }
    plot_close(out, &plot);
    fputs("</section>\n", out);
}

/* The columns are bin:kind. Lowers each bin of `least` to the share of a row's time in MPI. */
static void lower_shares(double *least, const struct table *table, size_t row)
{
    double in_mpi[CHARTS_BINS] = {0}, total[CHARTS_BINS] = {0};
    for (size_t column = 0; column < table->columns.count; column++) {
        double time = table_value(table, STATISTIC_TIME, row, column);
        int64_t bin = table_key(&table->columns, column, 0);
        total[bin] += time;
        in_mpi[bin] +=
            wire_in_mpi((enum wire_kind)table_key(&table->columns, column, 1)) ? time : 0;
    }
    for (int bin = 0; bin < CHARTS_BINS; bin++)
        if (total[bin] > 0)
            least[bin] = fmin(least[bin], in_mpi[bin] / total[bin]);
}

static void draw_ranks_in_time(FILE *out, const struct table *table)
{
    struct slots slots = slots_of(table, MOST_ROWS);
    plot_section(out, "Ranks over time",
                 slots.each > 1 ? "The share of time in MPI. Neighbouring ranks share a row, which "
                                  "shows the lowest of them, so that a straggler stands out."
                                : "The share of time in MPI, a row for each rank.");
    struct plot plot = {CHARTS_BINS, slots.count, (int)MIN(22 * slots.count, 256),
                        plot_time_axis(table->to - table->from),
                        plot_slot_axis(slots.count, label_slot, &slots)};
    plot_open(out, &plot);
    for (size_t slot = 0; slot < slots.count; slot++) {
        double least[CHARTS_BINS];
        for (int bin = 0; bin < CHARTS_BINS; bin++)
            least[bin] = NAN;
        for (size_t row = slot * slots.each; row < MIN((slot + 1) * slots.each, table->rows.count);
             row++)
            lower_shares(least, table, row);
        for (size_t bin = 0; bin < CHARTS_BINS; bin++)
            if (least[bin] >= 0.005)
                plot_cell(out, bin, slot, least[bin], NULL);
    }
    plot_close(out, &plot);
    plot_ramp(out, "none", "all in MPI");
    fputs("</section>\n", out);
}

bool charts_ranks(FILE *out, const struct report *report, struct error *error)
{
    static const struct spec by_kind = {SPEC_AXIS(DIMENSION_PROCESS), SPEC_AXIS(DIMENSION_KIND),
                                        STATISTIC_TIME};
    static const struct spec by_bin = {SPEC_AXIS(DIMENSION_PROCESS),
                                       SPEC_AXIS(DIMENSION_BIN, DIMENSION_KIND), STATISTIC_TIME};
    struct table totals = {0}, bins = {0};
    bool done = report_query(report, by_kind, WIRE_BIT(STATISTIC_WAIT), false, &totals, error) &&
                report_query(report, by_bin, 0, true, &bins, error);
    if (totals.rows.count > 1)
        draw_ranks(out, &totals);
    if (bins.rows.count > 1)
        draw_ranks_in_time(out, &bins);
    table_free(&totals);
    table_free(&bins);
    return done;
}

struct matrix {
    const char *noun;
    size_t each, side; /* ranks or nodes in a slot, and slots */
    double bytes[MOST_ROWS][MOST_ROWS], most;
};

static struct short_text label_matrix(const void *context, size_t slot)
{
    return human_integer((int64_t)(slot * ((const struct matrix *)context)->each));
}

static void fill_matrix(struct matrix *matrix, const struct table *table)
{
    for (size_t row = 0; row < table->rows.count; row++)
        for (size_t column = 0; column < table->columns.count; column++) {
            size_t from = (size_t)table_key(&table->rows, row, 0) / matrix->each;
            size_t to = (size_t)table_key(&table->columns, column, 0) / matrix->each;
            if (from >= matrix->side || to >= matrix->side)
                continue;
            matrix->bytes[from][to] += table_value(table, STATISTIC_SENT, row, column);
            matrix->most = fmax(matrix->most, matrix->bytes[from][to]);
        }
}

static void draw_matrix(FILE *out, const struct matrix *matrix)
{
    char *about = text_format("Point-to-point bytes from the %s at the left to the one below%s.",
                              matrix->noun, matrix->each > 1 ? "; neighbours share a cell" : "");
    plot_section(out, "Who sends to whom", about);
    free(about);
    struct plot_axis axis = plot_slot_axis(matrix->side, label_matrix, matrix);
    struct plot plot = {matrix->side, matrix->side, 320, axis, axis};
    plot_open(out, &plot);
    for (size_t from = 0; from < matrix->side; from++)
        for (size_t to = 0; to < matrix->side; to++) {
            double bytes = matrix->bytes[from][to];
            const char *onward = matrix->each > 1 ? "…" : "";
            if (bytes > 0)
                plot_cell(out, to, from, fmax(bytes / matrix->most, 0.1),
                          text_format("%zu%s → %zu%s: %s", from * matrix->each, onward,
                                      to * matrix->each, onward, human_bytes(bytes).text));
        }
    plot_close(out, &plot);
    plot_ramp(out, "0", human_bytes(matrix->most).text);
    fputs("</section>\n", out);
}

static bool chart_matrix(FILE *out, const struct report *report, struct error *error)
{
    const struct catalog *catalog = recording_catalog(report->recording);
    size_t ranks = 0;
    for (size_t step = 0; step < arrlenu(catalog->steps); step++)
        ranks = MAX(ranks, (size_t)catalog->steps[step].size);
    bool by_node = ranks > MOST_MATRIX_RANKS;
    size_t count = by_node ? arrlenu(catalog->nodes) : ranks;
    if (count < 2 || count > MOST_MATRIX_NODES)
        return true;
    struct spec spec = {SPEC_AXIS(by_node ? DIMENSION_NODE : DIMENSION_RANK),
                        SPEC_AXIS(by_node ? DIMENSION_PEER_NODE : DIMENSION_PEER), STATISTIC_SENT};
    struct table table;
    if (!report_query(report, spec, 0, false, &table, error))
        return false;
    struct matrix matrix = {by_node ? "node" : "rank", .each = (count + MOST_ROWS - 1) / MOST_ROWS};
    matrix.side = (count + matrix.each - 1) / matrix.each;
    fill_matrix(&matrix, &table);
    table_free(&table);
    if (matrix.most > 0)
        draw_matrix(out, &matrix);
    return true;
}

/* The least size of the class at a slot. */
static struct short_text label_size(const void *first, size_t slot)
{
    static const char *const prefixes[] = {"", "Ki", "Mi", "Gi", "Ti", "Pi", "Ei"};
    int power = *(const int *)first + (int)slot - WIRE_SIZE_ONE_BYTE;
    return power < 0 ? human_format("0 B")
                     : human_format("%d %sB", 1 << power % 10, prefixes[power / 10]);
}

enum { SIZE_CLASSES = WIRE_SIZE_ONE_BYTE + 63, FEWEST_SIZES = 12 };

static void draw_sizes(FILE *out, const struct table *table)
{
    double counts[SIZE_CLASSES] = {0}, most = 0;
    int first = SIZE_CLASSES, last = 0;
    for (size_t row = 0; row < table->rows.count && table->columns.count; row++) {
        int64_t size = table_key(&table->rows, row, 0);
        double messages = table_value(table, STATISTIC_MESSAGES, row, 0);
        if (size < WIRE_SIZE_EMPTY || size >= SIZE_CLASSES || !(messages > 0))
            continue;
        counts[size] = messages;
        first = MIN(first, (int)size);
        last = MAX(last, (int)size);
        most = fmax(most, messages);
    }
    if (!last)
        return;
    first = MAX(MIN(first, (first + last - FEWEST_SIZES) / 2 + 1), WIRE_SIZE_EMPTY);
    size_t count = (size_t)MIN(MAX(last - first + 1, FEWEST_SIZES), SIZE_CLASSES - first);
    plot_section(out, "Message sizes", "Point-to-point messages, in powers of two.");
    struct plot_axis heights = {{{0, human_count(most)}, {1, {"0"}}}, 2};
    struct plot plot = {count, 0, 320, plot_slot_axis(count, label_size, &first), heights};
    plot_open(out, &plot);
    for (size_t slot = 0; slot < count; slot++) {
        double messages = counts[(size_t)first + slot];
        if (messages > 0)
            plot_stack(out, slot, &(double){fmax(messages / most, 0.005)},
                       &state_classes[STATE_P2P], 1,
                       text_format("From %s: %s", label_size(&first, slot).text,
                                   human_integer((int64_t)messages).text));
    }
    plot_close(out, &plot);
    fputs("</section>\n", out);
}

bool charts_messages(FILE *out, const struct report *report, struct error *error)
{
    struct spec by_size = {.rows = SPEC_AXIS(DIMENSION_SIZE), .statistic = STATISTIC_MESSAGES};
    struct table sizes = {0};
    fputs("<div class=\"pair\">\n", out);
    bool done =
        chart_matrix(out, report, error) && report_query(report, by_size, 0, false, &sizes, error);
    draw_sizes(out, &sizes);
    fputs("</div>\n", out);
    table_free(&sizes);
    return done;
}
