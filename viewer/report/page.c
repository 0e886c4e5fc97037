#include "report/page.h"

#include "base/array.h"
#include "base/text.h"
#include "profile/run.h"
#include "report/digest.h"
#include "report/histogram.h"

#include <math.h>

enum {
    MOST_CAVEATS = 4,
    MOST_FINDINGS = 5,
    SUMMARY_FINDINGS = 3,
    MOST_EVIDENCE = 6,
    FINDING_LINES = 18, /* no finding starts that would end beyond these, but for the first */
    MOST_ROWS = 10,
    GRID_FRAME = 3, /* a blank line, the headings, and what is left out */
};

static struct short_text describe_efficiency(const struct efficiency *efficiency)
{
    if (isnan(efficiency->parallel))
        return human_format("unknown: it counts only time between MPI_Init and MPI_Finalize");
    return human_format("%s = load balance %s x communication %s",
                        human_percent(efficiency->parallel).text,
                        human_percent(efficiency->load_balance).text,
                        human_percent(efficiency->communication).text);
}

static int write_caveats(FILE *out, const char *lead, const struct report *report)
{
    char **caveats = report_caveats(report);
    int lines = 0;
    size_t i = 0, count = arrlenu(caveats);
    for (; i < count && (lines < MOST_CAVEATS || i + 1 == count); i++)
        lines += text_wrap(out, lead, caveats[i], 3);
    if (i < count)
        lines += text_print(out, lead, 1, "%zu more notes: see --format json.", count - i);
    text_free_all(caveats);
    return lines;
}

static int write_job(FILE *out, const struct report *report)
{
    const struct catalog *catalog = recording_catalog(report->recording);
    struct short_text date = run_date(catalog);
    int lines = text_print(out, "Job         ", 2, "%s", run_command(catalog));
    lines +=
        text_print(out, "Run         ", 2, "%s, %s%s%s", run_size(catalog).text,
                   run_outcome(report->recording).text, *date.text ? "; started " : "", date.text);
    lines += text_wrap(out, "Efficiency  ", describe_efficiency(&report->efficiency).text, 1);
    return lines + write_caveats(out, "Note        ", report);
}

static int write_headline(FILE *out, const char *lead, const struct finding *finding)
{
    if (!(finding->share > 0))
        return text_print(out, lead, 3, "%s: %s", finding_title(finding->kind), finding->text);
    return text_print(out, lead, 3, "%s (%s%s of the time): %s", finding_title(finding->kind),
                      finding->estimated ? "about " : "", human_percent(finding->share).text,
                      finding->text);
}

static int write_finding(FILE *out, const struct finding *finding, size_t number)
{
    int lines = write_headline(out, human_format("%zu. ", number).text, finding);
    /* Who waits for whom is all that there is to act on in a job that hangs. */
    size_t evidence = finding_fatal(finding->kind) ? arrlenu(finding->evidence) : 0;
    for (size_t i = 0; i < evidence && i < MOST_EVIDENCE; i++)
        lines += text_wrap(out, "     ", finding->evidence[i], i < MOST_EVIDENCE / 2 ? 2 : 1);
    if (evidence > MOST_EVIDENCE)
        lines += text_wrap(out, "     ", "...", 1);
    if (finding->remedy && *finding->remedy)
        lines += text_wrap(out, "   Try: ", finding->remedy, 3);
    return lines;
}

static int write_findings(FILE *out, const struct report *report)
{
    size_t count = arrlenu(report->findings), shown = 0;
    int lines = text_wrap(out, "", "", 1);
    lines += text_wrap(out, "", count ? "Findings" : "No findings.", 1);
    for (; shown < count && shown < MOST_FINDINGS && lines + 6 <= FINDING_LINES; shown++)
        lines += write_finding(out, &report->findings[shown], shown + 1);
    if (shown < count)
        lines += text_print(out, "", 1, "and %zu more: --format json", count - shown);
    return lines;
}

void page_write_top(FILE *out, const struct report *report)
{
    write_job(out, report);
    write_findings(out, report);
}

static void write_bins(FILE *out, const struct table *bins, int64_t origin)
{
    size_t count = bins->rows.count;
    double *shares = array_zeroed(count, sizeof *shares);
    for (size_t bin = 0; bin < count; bin++) {
        struct totals totals = {0};
        totals_add_row(&totals, bins, bin);
        shares[bin] = totals.time > 0 ? totals.in_mpi / totals.time : NAN;
    }
    fprintf(out, "\nShare of the time in MPI, in %zu bin%s of %s\n", count,
            text_plural((long long)count),
            human_time((double)(bins->to - bins->from) / (double)count).text);
    histogram_write(
        out, &(struct histogram){shares, count, 1, "100%", bins->from - origin, bins->to - origin});
    free(shares);
}

/* Deals the lines that are left to the parts, a row each in turn. */
static void deal_rows(const struct digest *digest, int lines, size_t rows[DIGEST_PARTS])
{
    for (size_t round = 0; round < MOST_ROWS; round++)
        for (enum digest_part part = 0; part < DIGEST_PARTS; part++) {
            size_t count = digest->parts[part]->count;
            int cost = (round ? 0 : GRID_FRAME) + (round + 1 < count);
            if (rows[part] == round && round < count && cost <= lines) {
                rows[part]++;
                lines -= cost;
            }
        }
}

static void write_part(FILE *out, const struct digest *digest, enum digest_part part, size_t rows)
{
    if (!rows)
        return;
    struct grid grid = digest_grid(digest, part, rows);
    fputc('\n', out);
    grid_write(out, &grid);
    grid_free(&grid);
}

bool page_write(FILE *out, const struct report *report, struct error *error)
{
    struct digest digest;
    bool gathered = digest_gather(&digest, report, error);
    if (gathered) {
        int lines = PAGE_LINES - write_job(out, report);
        lines -= write_findings(out, report);
        lines -= text_wrap(out, "", "", 1);
        lines -= text_wrap(out, "", "Times are sums over the ranks, and ~ marks an estimate.", 1);
        size_t rows[DIGEST_PARTS] = {0};
        deal_rows(&digest, lines - (HISTOGRAM_LINES + 2), rows);
        for (enum digest_part part = 0; part < DIGEST_NODES; part++)
            write_part(out, &digest, part, rows[part]);
        if (digest.all.time > 0)
            write_bins(out, &digest.bins, digest.catalog->origin);
        else
            fputs("\nNo time was recorded here.\n", out);
        write_part(out, &digest, DIGEST_NODES, rows[DIGEST_NODES]);
    }
    digest_free(&digest);
    return gathered;
}

bool page_report(FILE *out, struct recording *recording, struct error *error)
{
    struct report report = {.recording = recording};
    bool written = report_diagnose(&report, error) && page_write(out, &report, error);
    report_free(&report);
    return written;
}

static void write_summary(FILE *out, const struct report *report)
{
    static const char lead[] = "mpitop: ";
    const struct catalog *catalog = recording_catalog(report->recording);
    text_print(out, lead, 2, "%s, %s, %s", run_program(catalog), run_size(catalog).text,
               run_outcome(report->recording).text);
    text_print(out, lead, 1, "Efficiency %s", describe_efficiency(&report->efficiency).text);
    for (size_t i = 0; i < arrlenu(report->findings) && i < SUMMARY_FINDINGS; i++)
        write_headline(out, lead, &report->findings[i]);
    write_caveats(out, lead, report);
    /* Never wrapped, so that it can be copied. */
    char *path = text_format("%s", recording_path(report->recording));
    fprintf(out, "%sRecorded in %s (see mpitop report, mpitop replay)\n", lead, path);
    free(path);
}

bool page_summary(FILE *out, struct recording *recording, struct error *error)
{
    struct report report = {.recording = recording};
    bool diagnosed = report_diagnose(&report, error);
    if (diagnosed)
        write_summary(out, &report);
    report_free(&report);
    return diagnosed;
}

void page_write_statistics(FILE *out, const char *name, const struct table *tables, size_t count,
                           bool drawn)
{
    text_print(out, "Statistics  ", 1, "%s", name);
    text_wrap(out, "Note        ",
              "Job, efficiency and findings are unavailable: this file holds only tables.", 1);
    for (size_t i = 0; i < count; i++) {
        fputc('\n', out);
        if (drawn && tables[i].bins && tables[i].columns.count)
            histogram_write_table(out, &tables[i]);
        else
            grid_write_table(out, &tables[i]);
    }
}
