/* A comparison as text and as JSON. */
#include "compare/comparison.h"

#include "base/array.h"
#include "base/text.h"
#include "profile/run.h"
#include "report/grid.h"
#include "report/json.h"

#include <math.h>

static const struct {
    const char *heading, *key;
} parts[COMPARISON_PARTS] = {
    [COMPARISON_FUNCTIONS] = {"Function", "functions"},
    [COMPARISON_REGIONS] = {"Region", "regions"},
    [COMPARISON_SITES] = {"Call site", "sites"},
};

static void write_run(FILE *out, const char *lead, struct recording *recording)
{
    const struct catalog *catalog = recording_catalog(recording);
    char **caveats = run_caveats(recording);
    text_print(out, lead, 3, "%s: %s, %s", recording_path(recording), run_size(catalog).text,
               run_outcome(recording).text);
    text_print(out, "   ", 1, "%s", run_command(catalog));
    for (size_t i = 0; i < arrlenu(caveats); i++)
        text_wrap(out, "   Note: ", caveats[i], 3);
    text_free_all(caveats);
}

static void add_times(struct grid *grid, const struct change *change)
{
    double before = change->time[COMPARISON_A], difference = change->time[COMPARISON_B] - before;
    grid_add(grid, change->key);
    for (int run = 0; run < COMPARISON_RUNS; run++)
        grid_add(grid, change->present[run] ? human_time(change->time[run]).text : "-");
    const char *sign = difference < 0 ? "-" : difference > 0 ? "+" : "";
    grid_add(grid, human_format("%s%s", sign, human_time(fabs(difference)).text).text);
    if (!change->present[COMPARISON_A] || !change->present[COMPARISON_B])
        grid_add(grid, change->present[COMPARISON_A] ? "gone" : "new");
    else if (before <= 0)
        grid_add(grid, "");
    else if (difference >= 9 * before)
        grid_add(grid, human_format("x%.0f", difference / before + 1).text);
    else
        grid_add(grid, human_format("%+.1f%%", 100 * difference / before).text);
}

static void add_efficiency(struct grid *grid, const char *name, double before, double after)
{
    grid_add(grid, name);
    grid_add(grid, human_percent(before).text);
    grid_add(grid, human_percent(after).text);
    double points = 100 * (after - before);
    grid_add(grid, isnan(points) ? "-" : human_format("%+.1f points", points).text);
    grid_add(grid, "");
}

static void write_totals(FILE *out, const struct comparison *comparison)
{
    static const struct grid_column columns[] = {{"", GRID_NAME},    {"A", GRID_NUMBER},
                                                 {"B", GRID_NUMBER}, {"Change", GRID_NUMBER},
                                                 {"", GRID_NUMBER},  {0}};
    char elapsed_name[] = "Elapsed", cost_name[] = "Elapsed x ranks";
    struct change elapsed = {elapsed_name, .present = {true, true}};
    struct change cost = {cost_name, .present = {true, true}};
    int64_t ranks[COMPARISON_RUNS];
    for (int run = 0; run < COMPARISON_RUNS; run++) {
        ranks[run] = catalog_ranks(recording_catalog(comparison->runs[run]));
        elapsed.time[run] = (double)run_elapsed(comparison->runs[run]);
        cost.time[run] = elapsed.time[run] * (double)ranks[run];
    }
    struct grid grid = {.columns = columns};
    add_times(&grid, &elapsed);
    if (ranks[COMPARISON_A] != ranks[COMPARISON_B])
        add_times(&grid, &cost);
    const struct efficiency *a = &comparison->efficiency[COMPARISON_A], *b = a + 1;
    add_efficiency(&grid, "Efficiency", a->parallel, b->parallel);
    add_efficiency(&grid, "Load balance", a->load_balance, b->load_balance);
    add_efficiency(&grid, "Communication", a->communication, b->communication);
    grid_write(out, &grid);
    grid_free(&grid);
}

static void write_part(FILE *out, const struct change *changes, const char *heading, size_t rows)
{
    const struct grid_column columns[] = {{heading, GRID_NAME},     {"A", GRID_NUMBER},
                                          {"B", GRID_NUMBER},       {"Change", GRID_NUMBER},
                                          {"", GRID_NUMBER},        {"Calls A", GRID_NUMBER},
                                          {"Calls B", GRID_NUMBER}, {0}};
    struct grid grid = {.columns = columns};
    for (size_t i = 0; i < arrlenu(changes) && i < rows; i++) {
        add_times(&grid, &changes[i]);
        for (int run = 0; run < COMPARISON_RUNS; run++) {
            double calls = changes[i].calls[run];
            if (calls == floor(calls) || calls >= 100)
                grid_add(&grid, calls ? human_count(calls).text : "-");
            else
                grid_add(&grid, human_format("%.3g", calls).text);
        }
    }
    if (arrlenu(changes) > rows)
        grid.footnote = text_format("and %zu smaller: --all", arrlenu(changes) - rows);
    grid_write(out, &grid);
    grid_free(&grid);
}

void comparison_write_text(FILE *out, const struct comparison *comparison, size_t rows)
{
    write_run(out, "A  ", comparison->runs[COMPARISON_A]);
    write_run(out, "B  ", comparison->runs[COMPARISON_B]);
    fputc('\n', out);
    write_totals(out, comparison);
    fputs("\nTimes and calls below are means over the ranks; the largest change comes first.\n",
          out);
    for (enum comparison_part part = 0; part < COMPARISON_PARTS; part++)
        if (comparison->changes[part]) {
            fputc('\n', out);
            write_part(out, comparison->changes[part], parts[part].heading, rows);
        }
}

static json_t *describe_run(const struct comparison *comparison, int run)
{
    struct recording *recording = comparison->runs[run];
    const struct catalog *catalog = recording_catalog(recording);
    return json_pack("{so sI so sb so so}", "path", json_of_text(recording_path(recording)),
                     "ranks", (json_int_t)catalog_ranks(catalog), "elapsed",
                     json_of_time((double)run_elapsed(recording)), "succeeded",
                     run_succeeded(catalog), "efficiency",
                     json_of_efficiency(&comparison->efficiency[run]), "notes",
                     json_of_texts(run_caveats(recording)));
}

static json_t *describe_change(const struct change *change)
{
    return json_pack(
        "{so so so so sf sf}", "name", json_of_text(change->key), "a",
        json_of_time(change->time[COMPARISON_A]), "b", json_of_time(change->time[COMPARISON_B]),
        "change", json_of_time(change->time[COMPARISON_B] - change->time[COMPARISON_A]), "calls_a",
        change->calls[COMPARISON_A], "calls_b", change->calls[COMPARISON_B]);
}

void comparison_write_json(FILE *out, const struct comparison *comparison)
{
    json_t *document = json_pack("{so so so}", "a", describe_run(comparison, COMPARISON_A), "b",
                                 describe_run(comparison, COMPARISON_B), "slowdown",
                                 json_of_number(comparison_slowdown(comparison)));
    for (enum comparison_part part = 0; part < COMPARISON_PARTS; part++) {
        json_t *list = json_array();
        for (size_t i = 0; i < arrlenu(comparison->changes[part]); i++)
            json_array_append_new(list, describe_change(&comparison->changes[part][i]));
        json_object_set_new(document, parts[part].key, list);
    }
    json_write(out, document);
}
