#include "report/json.h"

#include "base/array.h"
#include "base/text.h"
#include "profile/run.h"

#include <math.h>
#include <string.h>

/* Fifteen digits keep every nanosecond of eleven days, and show no binary rounding. */
#define STYLE (JSON_INDENT(2) | JSON_REAL_PRECISION(15) | JSON_ENCODE_ANY)

json_t *json_of_text(const char *text)
{
    if (!text)
        return json_null();
    char *clean = text_format("%s", text);
    json_t *string = json_string_nocheck(clean);
    free(clean);
    return string;
}

json_t *json_of_number(double number)
{
    return isfinite(number) ? json_real(number) : json_null();
}

json_t *json_of_time(double nanoseconds)
{
    return json_of_number(nanoseconds / (double)SECOND);
}

json_t *json_of_efficiency(const struct efficiency *efficiency)
{
    return json_pack("{so so so}", "parallel", json_of_number(efficiency->parallel), "load_balance",
                     json_of_number(efficiency->load_balance), "communication",
                     json_of_number(efficiency->communication));
}

json_t *json_of_list(char *const *texts)
{
    json_t *list = json_array();
    for (size_t i = 0; i < arrlenu(texts); i++)
        json_array_append_new(list, json_of_text(texts[i]));
    return list;
}

json_t *json_of_texts(char **texts)
{
    json_t *list = json_of_list(texts);
    text_free_all(texts);
    return list;
}

static void dump(FILE *out, json_t *value)
{
    json_dumpf(value, out, STYLE);
    json_decref(value);
}

void json_write(FILE *out, json_t *document)
{
    dump(out, document);
    fputc('\n', out);
}

static json_t *describe_finding(const struct finding *finding)
{
    json_t *object = json_object(), *ranks = json_array();
    for (size_t i = 0; i < arrlenu(finding->ranks); i++)
        json_array_append_new(ranks, json_integer(finding->ranks[i]));
    json_object_set_new(object, "kind", json_string(finding_name(finding->kind)));
    json_object_set_new(object, "ranks", ranks);
    json_object_set_new(object, "seconds", json_of_number(finding->seconds));
    json_object_set_new(object, "share", json_of_number(finding->share));
    json_object_set_new(object, "estimated", json_boolean(finding->estimated));
    json_object_set_new(object, "text", json_of_text(finding->text));
    json_object_set_new(object, "evidence", json_of_list(finding->evidence));
    json_object_set_new(object, "remedy", json_of_text(finding->remedy ? finding->remedy : ""));
    return object;
}

static json_t *describe_run(const struct report *report)
{
    const struct catalog *catalog = recording_catalog(report->recording);
    const struct wire_job *job = &catalog->job;
    const char *damage = recording_damage(report->recording);
    int64_t elapsed = run_elapsed(report->recording);
    bool ranged = report->scope.to != 0;
    json_t *findings = json_array();
    for (size_t i = 0; i < arrlenu(report->findings); i++)
        json_array_append_new(findings, describe_finding(&report->findings[i]));

    const struct {
        const char *key;
        json_t *value;
    } members[] = {
        {"command", json_of_text(run_command(catalog))},
        {"started", job->started ? json_integer(job->started / SECOND) : json_null()},
        {"ranks", json_integer(catalog_ranks(catalog))},
        {"nodes", json_integer(arrlen(catalog->nodes))},
        {"steps", json_integer(arrlen(catalog->steps))},
        {"elapsed", json_of_time((double)elapsed)},
        {"from", json_of_time(ranged ? (double)(report->scope.from - catalog->origin) : 0)},
        {"to", json_of_time((double)(ranged ? report->scope.to - catalog->origin : elapsed))},
        {"complete", json_boolean(catalog_complete(catalog))},
        {"exit_status", job->ended ? json_integer(job->status) : json_null()},
        {"lost_samples", json_integer(catalog_lost_samples(catalog))},
        {"clock_error", json_of_time((double)run_clock_error(catalog))},
        {"live", json_boolean(recording_live(report->recording))},
        {"trace", json_boolean(job->flags & WIRE_JOB_TRACE)},
        {"simulated", json_boolean(job->flags & WIRE_JOB_SIMULATED)},
        {"damage", json_of_text(damage)},
        {"notes", json_of_texts(report_caveats(report))},
        {"efficiency", json_of_efficiency(&report->efficiency)},
        {"findings", findings},
    };
    json_t *object = json_object();
    for (size_t i = 0; i < COUNT_OF(members); i++)
        json_object_set_new(object, members[i].key, members[i].value);
    return object;
}

static json_t *describe_nothing(void)
{
    return json_pack("{sn sn sn sn sn sn so sn}", "ranks", "nodes", "elapsed", "complete",
                     "exit_status", "lost_samples", "efficiency",
                     json_of_efficiency(&(struct efficiency){NAN, NAN, NAN, NAN}), "findings");
}

static void write_labels(FILE *out, const char *key, const struct table *table,
                         const struct table_axis *axis)
{
    char label[DIMENSION_LABEL_SIZE];
    fprintf(out, ",\n      \"%s\": [", key);
    for (size_t i = 0; i < axis->count; i++) {
        fputs(i ? ", " : "", out);
        dump(out, json_of_text(table_label(table, axis, i, label)));
    }
    fputc(']', out);
}

static void write_value(FILE *out, double value, enum unit unit)
{
    if (unit == UNIT_TIME)
        value /= (double)SECOND;
    if (value == 0)
        fputc('0', out);
    else if (isnan(value))
        fputs("null", out);
    else
        fprintf(out, value == floor(value) ? "%.0f" : "%.15g", value);
}

/* Streamed, since a tree of Jansson's would take five times the memory of the table. */
static void write_table(FILE *out, const struct table *table)
{
    fputs("\n    {\n      \"title\": ", out);
    dump(out, json_of_text(table->title));
    fprintf(out, ",\n      \"estimated\": %s", table->estimates ? "true" : "false");
    write_labels(out, "rows", table, &table->rows);
    write_labels(out, "columns", table, &table->columns);
    fputs(",\n      \"values\": [", out);
    for (size_t row = 0; row < table->rows.count && !ferror(out); row++) {
        fputs(row ? ",\n        [" : "\n        [", out);
        for (size_t column = 0; column < table->columns.count; column++) {
            fputs(column ? ", " : "", out);
            write_value(out, table_value(table, table->statistic, row, column),
                        statistic_unit(table->statistic));
        }
        fputc(']', out);
    }
    fputs("\n      ]\n    }", out);
}

void json_write_report(FILE *out, const struct report *report, const struct table *tables,
                       size_t count)
{
    json_t *head = report ? describe_run(report) : describe_nothing();
    char *members = json_dumps(head, STYLE | JSON_EMBED);
    if (members)
        fprintf(out, "{%.*s,\n  \"tables\": [", (int)strlen(members) - 1, members);
    free(members);
    json_decref(head);
    for (size_t i = 0; i < count; i++) {
        fputs(i ? "," : "", out);
        write_table(out, &tables[i]);
    }
    fputs("\n  ]\n}\n", out);
}
