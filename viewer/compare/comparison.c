#include "compare/comparison.h"

#include "base/array.h"
#include "base/text.h"
#include "profile/run.h"
#include "report/digest.h"

#include <math.h>
#include <string.h>

/* The calls of one MPI function from one function of the program form a family of sites. */
struct site {
    char *family, *name;
    int64_t position; /* line or offset */
    const char *build;
    const struct call *entry;
};

static void add(struct change **changes, const char *name, const struct digest *digest, int run,
                double time, double calls)
{
    if (shgeti(*changes, name) < 0) {
        struct change fresh = {.key = array_text(name)};
        shputs(*changes, fresh);
    }
    struct change *change = shgetp(*changes, name);
    double ranks = fmax((double)arrlen(digest->catalog->processes), 1);
    change->present[run] = true;
    change->time[run] += time / ranks;
    change->calls[run] += calls / ranks;
}

static void add_named(struct change **changes, const struct digest *digest, int run,
                      enum digest_part part, enum dimension dimension)
{
    char label[DIMENSION_LABEL_SIZE];
    for (size_t i = 0; i < digest->parts[part]->count; i++) {
        const struct call *entry = &digest->parts[part]->rows[i];
        add(changes, dimension_label(digest->catalog, dimension, entry->id, label), digest, run,
            entry->totals.time, entry->totals.calls);
    }
}

static int by_family(const void *left, const void *right)
{
    const struct site *a = left, *b = right;
    int order = strcmp(a->family, b->family);
    return order ? order : COMPARE(a->position, b->position);
}

static struct site *list_sites(const struct digest *digest)
{
    struct site *sites = NULL;
    for (size_t i = 0; i < digest->parts[DIGEST_SITES]->count; i++) {
        const struct call *entry = &digest->parts[DIGEST_SITES]->rows[i];
        const struct wire_site *site = catalog_site(digest->catalog, entry->site);
        const char *type = catalog_type_name(digest->catalog, entry->id);
        char label[DIMENSION_LABEL_SIZE];
        dimension_label(digest->catalog, DIMENSION_SITE, entry->site, label);
        arrput(sites,
               ((struct site){text_format("%s %s %s", type, site->function, basename(site->file)),
                              text_format("%s in %s", type, label),
                              *site->file ? site->line : site->offset, site->build_id, entry}));
    }
    if (sites)
        qsort(sites, arrlenu(sites), sizeof *sites, by_family);
    return sites;
}

static size_t family_end(const struct site *sites, size_t first, const char *family)
{
    while (first < arrlenu(sites) && strcmp(sites[first].family, family) == 0)
        first++;
    return first;
}

/*
 * An edit moves the lines below it. Where another build has as many sites in a family, they are
 * taken to be the same ones, in order, and go by their new names.
 */
static void follow_edits(struct site *before, const struct site *after)
{
    for (size_t a = 0, b = 0, a_end; a < arrlenu(before); a = a_end) {
        const char *family = before[a].family;
        while (b < arrlenu(after) && strcmp(after[b].family, family) < 0)
            b++;
        a_end = family_end(before, a, family);
        if (family_end(after, b, family) - b != a_end - a || b == arrlenu(after) ||
            (*before[a].build && strcmp(before[a].build, after[b].build) == 0))
            continue;
        for (; a < a_end; a++, b++) {
            free(before[a].name);
            before[a].name = array_text(after[b].name);
        }
    }
}

static void add_sites(struct change **changes, const struct digest digests[COMPARISON_RUNS])
{
    struct site *sites[COMPARISON_RUNS] = {list_sites(&digests[0]), list_sites(&digests[1])};
    follow_edits(sites[COMPARISON_A], sites[COMPARISON_B]);
    for (int run = 0; run < COMPARISON_RUNS; run++) {
        for (size_t i = 0; i < arrlenu(sites[run]); i++) {
            const struct site *site = &sites[run][i];
            add(changes, site->name, &digests[run], run, site->entry->totals.in_mpi,
                site->entry->totals.calls);
            free(site->family);
            free(site->name);
        }
        arrfree(sites[run]);
    }
}

static int by_size(const void *left, const void *right)
{
    const struct change *a = left, *b = right;
    int order = COMPARE(fabs(b->time[1] - b->time[0]), fabs(a->time[1] - a->time[0]));
    return order ? order : strcmp(a->key, b->key);
}

static void list_changes(struct comparison *comparison,
                         const struct digest digests[COMPARISON_RUNS])
{
    struct change *maps[COMPARISON_PARTS] = {0};
    for (int run = 0; run < COMPARISON_RUNS; run++) {
        const struct digest *digest = &digests[run];
        add(&maps[COMPARISON_FUNCTIONS], "(outside MPI)", digest, run,
            digest->all.time - digest->all.in_mpi, 0);
        add_named(&maps[COMPARISON_FUNCTIONS], digest, run, DIGEST_CALLS, DIMENSION_TYPE);
        add_named(&maps[COMPARISON_REGIONS], digest, run, DIGEST_REGIONS, DIMENSION_REGION);
    }
    add_sites(&maps[COMPARISON_SITES], digests);
    for (enum comparison_part part = 0; part < COMPARISON_PARTS; part++) {
        struct change *changes = NULL;
        for (ptrdiff_t i = 0; i < shlen(maps[part]); i++)
            arrput(changes, maps[part][i]);
        shfree(maps[part]);
        if (changes)
            qsort(changes, arrlenu(changes), sizeof *changes, by_size);
        comparison->changes[part] = changes;
    }
}

bool comparison_make(struct comparison *comparison, struct error *error)
{
    struct digest digests[COMPARISON_RUNS] = {0};
    bool made = true;
    for (int run = 0; made && run < COMPARISON_RUNS; run++) {
        struct report report = {.recording = comparison->runs[run], .scope.bins = 1};
        made = (run_elapsed(report.recording) > 0 || error_set(error, "%s holds no time to compare",
                                                               recording_path(report.recording))) &&
               efficiency_measure(report.recording, (struct efficiency_scope){0},
                                  &comparison->efficiency[run], error) &&
               digest_gather(&digests[run], &report, error);
    }
    if (made)
        list_changes(comparison, digests);
    for (int run = 0; run < COMPARISON_RUNS; run++)
        digest_free(&digests[run]);
    return made;
}

void comparison_free(struct comparison *comparison)
{
    for (enum comparison_part part = 0; part < COMPARISON_PARTS; part++) {
        for (size_t i = 0; i < arrlenu(comparison->changes[part]); i++)
            free(comparison->changes[part][i].key);
        arrfree(comparison->changes[part]);
    }
}

double comparison_slowdown(const struct comparison *comparison)
{
    double before = (double)run_elapsed(comparison->runs[COMPARISON_A]);
    return ((double)run_elapsed(comparison->runs[COMPARISON_B]) - before) / before;
}
