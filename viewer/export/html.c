#include "export/html.h"

#include "base/array.h"
#include "base/text.h"
#include "export/charts.h"
#include "export/plot.h"
#include "profile/run.h"
#include "report/digest.h"

#include <math.h>
#include <string.h>

enum { MOST_ROWS = 24, MOST_NOTES = 20 };

/* html.css, which the build turns into a list of bytes. */
static const char style[] = {
#include "html.css.inc"
};

/* Writes an element that holds only text. `tag` may go on with attributes. */
static void element(FILE *out, const char *tag, const char *text)
{
    fprintf(out, "<%s>", tag);
    text_write_markup(out, text);
    fprintf(out, "</%.*s>\n", (int)strcspn(tag, " "), tag);
}

static void element_freeing(FILE *out, const char *tag, char *text)
{
    element(out, tag, text);
    free(text);
}

static void write_bar(FILE *out, double share)
{
    fprintf(out, "<span class=\"bar\"><i style=\"width:%.1f%%\"></i></span>",
            share > 0 ? 100 * fmin(share, 1) : 0);
}

static void write_head(FILE *out, const struct catalog *catalog)
{
    fputs("<!DOCTYPE html>\n<html lang=\"en\"><head><meta charset=\"utf-8\">\n"
          "<meta name=\"viewport\" content=\"width=device-width, initial-scale=1\">\n"
          "<meta http-equiv=\"Content-Security-Policy\" "
          "content=\"default-src 'none'; style-src 'unsafe-inline'\">\n",
          out);
    element_freeing(out, "title",
                    text_format("%s, %s · mpitop", run_program(catalog), run_size(catalog).text));
    fprintf(out, "<style>\n%.*s</style></head><body>\n", (int)sizeof style, style);
}

static void write_header(FILE *out, const struct report *report)
{
    const struct catalog *catalog = recording_catalog(report->recording);
    const char *library = catalog_process(catalog, 0)->record.library;
    struct short_text date = run_date(catalog);
    fputs("<header><div>", out);
    element(out, "h1", run_program(catalog));
    element(out,
            run_succeeded(catalog) ? "span class=\"pill good\""
            : catalog->job.ended   ? "span class=\"pill bad\""
                                   : "span class=\"pill warning\"",
            run_outcome(report->recording).text);
    fputs("</div>", out);
    element_freeing(out, "p",
                    text_format("%s%s%s%s%.60s", run_size(catalog).text, *date.text ? " · " : "",
                                date.text, *library ? " · " : "", library));
    element_freeing(out, "code", text_format("%.1000s", run_command(catalog)));
    fputs("</header>\n", out);

    char **caveats = report_caveats(report);
    for (size_t i = 0; i < arrlenu(caveats) && i < MOST_NOTES; i++)
        element(out, "p class=\"note\"", caveats[i]);
    if (arrlenu(caveats) > MOST_NOTES)
        element(out, "p class=\"note\"", "There are more notes: see mpitop report --format json.");
    text_free_all(caveats);
}

/* The POP method takes 80% as good. */
static void write_efficiency(FILE *out, const char *title, double share, const char *about)
{
    fprintf(out, "<div class=\"tile %s\"><h2>%s</h2>",
            share >= 0.8   ? "good"
            : share >= 0.6 ? "warning"
                           : "bad",
            title);
    element(out, "b", isnan(share) ? "unknown" : human_percent(share).text);
    write_bar(out, share);
    fprintf(out, "<p>%s</p></div>\n", about);
}

static void write_tiles(FILE *out, const struct report *report, const struct digest *digest)
{
    const struct efficiency *efficiency = &report->efficiency;
    fputs("<div class=\"tiles\">", out);
    write_efficiency(out, "Efficiency", efficiency->parallel,
                     "The share of the ranks' time that is spent computing");
    write_efficiency(out, "Load balance", efficiency->load_balance,
                     "The mean rank's computing, against the busiest rank's");
    write_efficiency(out, "Communication", efficiency->communication,
                     "The share of the busiest rank's time that is outside MPI");
    fputs("<div class=\"tile\"><h2>Elapsed</h2>", out);
    element(out, "b", human_time((double)run_elapsed(report->recording)).text);
    element_freeing(out, "p",
                    text_format("%s MPI calls, which sent %s", human_count(digest->all.calls).text,
                                human_bytes(digest->all.sent).text));
    fputs("</div></div>\n", out);
}

static void write_finding(FILE *out, const struct finding *finding)
{
    fprintf(out, "<article class=\"%s\"><h3>%s", finding_fatal(finding->kind) ? "bad" : "warning",
            finding_title(finding->kind));
    if (finding->share > 0)
        element_freeing(out, "span class=\"pill\"",
                        text_format("%s%s of the time", finding->estimated ? "about " : "",
                                    human_percent(finding->share).text));
    fputs("</h3>", out);
    element(out, "p", finding->text);
    fputs("<ul class=\"evidence\">", out);
    for (size_t i = 0; i < arrlenu(finding->evidence); i++)
        element(out, "li", finding->evidence[i]);
    fputs("</ul>", out);
    if (finding->remedy && *finding->remedy) {
        fputs("<p><b>Try:</b> ", out);
        text_write_markup(out, finding->remedy);
        fputs("</p>", out);
    }
    fputs("</article>\n", out);
}

static void write_findings(FILE *out, const struct finding *findings)
{
    fputs("<section><h2>Findings</h2>\n", out);
    if (!arrlen(findings))
        fputs("<p class=\"rest\">None.</p>\n", out);
    for (size_t i = 0; i < arrlenu(findings); i++)
        write_finding(out, &findings[i]);
    fputs("</section>\n", out);
}

static void write_grid(FILE *out, const struct grid *grid)
{
    static const char *const headings[] = {[GRID_NUMBER] = "th",
                                           [GRID_NAME] = "th class=\"name\"",
                                           [GRID_SHARE] = "th class=\"share\""};
    size_t columns = grid_columns(grid);
    fputs("<div class=\"scroll\"><table><tr>", out);
    for (size_t column = 0; column < columns; column++)
        element(out, headings[grid->columns[column].style], grid->columns[column].heading);
    for (size_t i = 0; columns && i < arrlenu(grid->cells); i++) {
        enum grid_style cell_style = grid->columns[i % columns].style;
        fputs(i % columns ? "" : "</tr>\n<tr>", out);
        fputs(cell_style == GRID_NAME ? "<td class=\"name\">" : "<td>", out);
        text_write_markup(out, grid->cells[i].text);
        if (cell_style == GRID_SHARE)
            write_bar(out, grid->cells[i].share);
        fputs("</td>", out);
    }
    fputs("</tr></table></div>\n", out);
    if (grid->footnote)
        element(out, "p class=\"rest\"", grid->footnote);
}

static void write_part(FILE *out, const struct digest *digest, enum digest_part part)
{
    static const char *const headings[DIGEST_PARTS][2] = {
        [DIGEST_CALLS] = {"Calls", "Times are sums over all ranks; ~ marks an estimate."},
        [DIGEST_SITES] = {"Call sites", "Where in the program the time in MPI is spent."},
        [DIGEST_REGIONS] = {"Regions", "A marked region includes those inside it."},
        [DIGEST_NODES] = {"Nodes", "The share is that of the node's own time in MPI."},
    };
    struct grid grid = digest_grid(digest, part, MOST_ROWS);
    if (grid.cells) {
        plot_section(out, headings[part][0], headings[part][1]);
        write_grid(out, &grid);
        fputs("</section>\n", out);
    }
    grid_free(&grid);
}

static bool report_progress(const struct progress *progress, double fraction, struct error *error)
{
    return progress->report(progress->context, fraction) || error_set(error, "it was cancelled");
}

static bool write_page(FILE *out, const struct report *report, const struct digest *digest,
                       const struct progress *progress, struct error *error)
{
    /* Drawn aside first, since the notes above them must mention damage that they run into. */
    char *charts = NULL;
    size_t size = 0;
    FILE *aside = open_memstream(&charts, &size);
    if (!aside)
        return error_set(error, "out of memory");
    bool drawn = charts_ranks(aside, report, error) && report_progress(progress, 0.8, error) &&
                 charts_messages(aside, report, error);
    drawn = (fclose(aside) == 0 || error_set(error, "out of memory")) && drawn;
    if (drawn) {
        write_head(out, digest->catalog);
        write_header(out, report);
        write_tiles(out, report, digest);
        write_findings(out, report->findings);
        charts_time(out, &digest->bins);
        fputs(charts, out);
        for (enum digest_part part = 0; part < DIGEST_PARTS; part++)
            write_part(out, digest, part);
        fputs("<footer>Made by mpitop " MPITOP_VERSION "</footer></body></html>\n", out);
    }
    free(charts);
    return drawn;
}

bool html_write(FILE *out, struct recording *recording, const struct progress *progress,
                struct error *error)
{
    struct report report = {.recording = recording, .scope.bins = CHARTS_BINS};
    struct digest digest = {0};
    bool written =
        report_progress(progress, 0, error) && report_diagnose(&report, error) &&
        report_progress(progress, 0.3, error) && digest_gather(&digest, &report, error) &&
        report_progress(progress, 0.6, error) && write_page(out, &report, &digest, progress, error);
    digest_free(&digest);
    report_free(&report);
    return written;
}
