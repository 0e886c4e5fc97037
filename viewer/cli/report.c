/* mpitop report: prints a run, or a statistics file, as a page or as tables. */
#include "base/array.h"
#include "base/text.h"
#include "cli/command.h"
#include "import/fields.h"
#include "import/statistics.h"
#include "profile/run.h"
#include "report/grid.h"
#include "report/json.h"
#include "report/page.h"

#include <string.h>

enum format { FORMAT_TEXT, FORMAT_TSV, FORMAT_CSV, FORMAT_JSON };
static const char *const format_names[] = {"text", "tsv", "csv", "json", NULL};

enum { OPTION_FROM = COMMAND_LONG_ONLY, OPTION_TO, OPTION_BINS };
enum { LIST_WIDTH = 87 };

struct request {
    const char *path;
    enum format format;
    struct spec *specs;
    const char **wheres;
    int64_t from, to; /* from the start of the run; -1 if not given */
    int bins;
};

static void take_spec(struct request *request)
{
    struct spec spec;
    struct error error;
    if (!spec_parse(optarg, &spec, &error))
        command_misuse("%s", error.text);
    arrput(request->specs, spec);
}

static void read_options(struct request *request, int argc, char **argv)
{
    for (int key; (key = command_option(argc, argv)) != -1;) {
        if (key == 't')
            take_spec(request);
        else if (key == 'w')
            arrput(request->wheres, optarg);
        else if (key == 'f')
            request->format = (enum format)command_choice(format_names);
        else if (key == OPTION_FROM)
            request->from = command_time();
        else if (key == OPTION_TO)
            request->to = command_time();
        else
            request->bins = (int)command_number(1, QUERY_MAX_BINS);
    }
    if (argc - optind != 1)
        command_misuse("name one recording or statistics file");
    if (request->to == 0 || (request->to > 0 && request->to <= request->from))
        command_misuse("--to must be later than %s", request->from > 0 ? "--from" : "0");
    request->path = argv[optind];
}

static void write_delimited(const struct table *tables, enum format format)
{
    for (size_t i = 0; i < arrlenu(tables); i++)
        fields_write_table(stdout, &tables[i], format == FORMAT_CSV ? ',' : '\t');
}

static int report_missing(const struct request *request, const struct spec *spec,
                          const struct table *tables)
{
    char title[SPEC_TITLE_SIZE];
    command_say("%s is unavailable: a statistics file has only its own tables. Those of %s are:",
                spec_title(spec, title), request->path);
    for (size_t i = 0; i < arrlenu(tables); i++)
        command_say("  %s", tables[i].title);
    return STATUS_FAILED;
}

static int write_statistics(const struct request *request, const struct table *all)
{
    if (request->wheres || request->from >= 0 || request->to >= 0 || request->bins)
        command_misuse(
            "--where, --from, --to and --bins need a recording; %s holds finished tables",
            request->path);
    struct table *chosen = NULL; /* which borrow from `all` */
    for (size_t i = 0; i < arrlenu(request->specs); i++) {
        const struct table *table = statistics_find(all, &request->specs[i]);
        if (!table) {
            arrfree(chosen);
            return report_missing(request, &request->specs[i], all);
        }
        arrput(chosen, *table);
    }
    const struct table *tables = chosen ? chosen : all;
    if (request->format == FORMAT_TEXT)
        page_write_statistics(stdout, request->path, tables, arrlenu(tables), !chosen);
    else if (request->format == FORMAT_JSON)
        json_write_report(stdout, NULL, tables, arrlenu(tables));
    else
        write_delimited(tables, request->format);
    arrfree(chosen);
    return STATUS_OK;
}

static int report_statistics(const struct request *request)
{
    struct error error;
    struct table *tables = statistics_read(request->path, &error);
    if (!tables)
        return command_error(&error);
    int status = write_statistics(request, tables);
    statistics_free(tables);
    return status;
}

static void set_range(struct report *report, const struct request *request)
{
    if (request->from < 0 && request->to < 0)
        return;
    int64_t origin = recording_catalog(report->recording)->origin;
    int64_t elapsed = run_elapsed(report->recording), from = request->from > 0 ? request->from : 0;
    if (from >= elapsed)
        command_misuse("the range begins at %s, but the run ends at %s",
                       human_time((double)from).text, human_time((double)elapsed).text);
    report->scope.from = origin + from;
    report->scope.to = origin + (request->to > 0 ? request->to : elapsed);
}

/* Fills a stb_ds array of filters, and returns them as typed, or NULL if there are none. */
static char *read_filters(const struct request *request, const struct catalog *catalog,
                          struct filter **filters)
{
    char *where = NULL;
    for (size_t i = 0; i < arrlenu(request->wheres); i++) {
        struct error error;
        if (!filter_parse(catalog, request->wheres[i], filters, &error))
            command_misuse("%s", error.text);
        text_append(&where, " and ", request->wheres[i]);
    }
    return where;
}

static bool run_queries(const struct report *report, const struct request *request,
                        struct table **tables, struct error *error)
{
    const struct spec *specs = request->specs;
    size_t count = arrlenu(request->specs);
    if (!count && request->format != FORMAT_TEXT) {
        specs = report_classic;
        count = REPORT_CLASSIC_TABLES;
    }
    for (size_t i = 0; i < count; i++) {
        struct query query = report->scope;
        query.spec = specs[i];
        struct table table = {0};
        if (!query_run(report->recording, &query, &table, error))
            return false;
        arrput(*tables, table);
    }
    return true;
}

/* Tab- and comma-separated text has no place for these. */
static void say_caveats(struct recording *recording, const struct table *tables)
{
    char **caveats = run_caveats(recording);
    command_say_all(caveats);
    text_free_all(caveats);
    for (size_t i = 0; i < arrlenu(tables); i++)
        if (tables[i].estimates)
            command_say("%s holds estimates.", tables[i].title);
}

static bool write_report(struct report *report, const struct table *tables, enum format format,
                         struct error *error)
{
    if (format == FORMAT_TSV || format == FORMAT_CSV) {
        say_caveats(report->recording, tables);
        write_delimited(tables, format);
        return true;
    }
    if (!report_diagnose(report, error))
        return false;
    if (format == FORMAT_JSON) {
        json_write_report(stdout, report, tables, arrlenu(tables));
        return true;
    }
    if (!tables)
        return page_write(stdout, report, error);
    page_write_top(stdout, report);
    for (size_t i = 0; i < arrlenu(tables); i++) {
        putchar('\n');
        grid_write_table(stdout, &tables[i]);
    }
    return true;
}

static int report_recording(const struct request *request)
{
    struct error error;
    struct report report = {.recording = recording_open(request->path, &error)};
    if (!report.recording)
        return command_error(&error);
    struct filter *filters = NULL;
    char *where = read_filters(request, recording_catalog(report.recording), &filters);
    report.where = where;
    report.scope =
        (struct query){.filters = filters, .filter_count = arrlenu(filters), .bins = request->bins};
    set_range(&report, request);

    struct table *tables = NULL;
    bool written = run_queries(&report, request, &tables, &error) &&
                   write_report(&report, tables, request->format, &error);
    statistics_free(tables);
    arrfree(filters);
    free(where);
    report_free(&report);
    recording_close(report.recording);
    return written ? STATUS_OK : command_error(&error);
}

static int run(int argc, char **argv)
{
    struct request request = {.from = -1, .to = -1};
    read_options(&request, argc, argv);
    int status = recording_recognise(request.path) ? report_recording(&request)
                                                   : report_statistics(&request);
    arrfree(request.specs);
    arrfree(request.wheres);
    return status;
}

/* Adds a name to the indented list that ends the lines, or starts one. */
static void list_name(char ***lines, const char *name)
{
    if (*arrlast(*lines) != ' ' || strlen(arrlast(*lines)) + strlen(name) >= LIST_WIDTH)
        arrput(*lines, array_text(" "));
    text_append(&arrlast(*lines), " ", name);
}

static void list_names(char ***lines)
{
    for (int i = 0; i < DIMENSIONS; i++)
        list_name(lines, i == DIMENSION_BIN ? dimension_alias(i) : dimension_name(i));
    arrput(*lines, array_text("The statistics are:"));
    for (int i = 0; i < STATISTICS; i++)
        list_name(lines, statistic_name(i));
}

const struct command command_report = {
    .name = "report",
    .arguments = "[OPTION]... FILE",
    .summary = "print a run's summary, findings and tables",
    .details =
        "FILE is a recording, or a statistics file of tab- or comma-separated tables. With no\n"
        "--table, text gives one page, and the other formats give the six classic tables.\n"
        "\n"
        "A SPEC is ROWS/COLUMNS/STATISTIC. Rows and columns are 'all', or dimensions joined by "
        "':':",
    .add_details = list_names,
    .options =
        (const struct command_option[]){
            {"table", 't', "SPEC", "print this table; may be repeated"},
            {"where", 'w', "DIM=VALUES", "count only these, as in rank=0-3 or type=MPI_I*"},
            {"from", OPTION_FROM, "TIME", "begin this long after the first MPI_Init"},
            {"to", OPTION_TO, "TIME", "end there, as in 12.5, 250ms or 1:30"},
            {"bins", OPTION_BINS, "N", "the number of time bins (50)"},
            {"format", 'f', "FORMAT", "text (the default), tsv, csv or json"},
            {0},
        },
    .examples =
        "mpitop report solver.mpitop\n"
        "# Who sends how much to whom, for a spreadsheet\n"
        "mpitop report solver.mpitop --table 'rank/peer/sum(sent)' --format csv\n"
        "# Where two ranks wait in the second minute\n"
        "mpitop report solver.mpitop -t 'site/rank/sum(wait)' -w rank=0,5 --from 1m --to 2m",
    .run = run,
};
