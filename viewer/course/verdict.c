#include "course/verdict.h"

#include "base/array.h"
#include "base/text.h"
#include "launch/tool.h"
#include "profile/run.h"
#include "report/json.h"

#include <math.h>
#include <string.h>

enum { RUN_LINES = 2, MOST_WRAPPED = 8, MOST_SHOWN = 40 };

static struct verdict_line *add_line(struct verdict *verdict, const char *name, const char *goal,
                                     bool passed)
{
    struct verdict_line line = {name, goal, .passed = passed, .value = NAN, -INFINITY, INFINITY};
    arrput(verdict->lines, line);
    return &arrlast(verdict->lines);
}

void verdict_build(struct verdict *verdict, bool built, char *messages)
{
    verdict->messages = messages;
    add_line(verdict, "builds", "It builds", built);
}

static const struct finding *finding_of(const struct finding *findings, enum finding_kind kind)
{
    for (size_t i = 0; i < arrlenu(findings); i++)
        if (findings[i].kind == kind)
            return &findings[i];
    return NULL;
}

static void judge_ending(struct verdict *verdict, struct recording *recording,
                         const struct finding *findings)
{
    const struct catalog *catalog = recording_catalog(recording);
    bool complete = catalog_complete(catalog);
    bool one_world = arrlen(catalog->steps) == 1 && catalog_ranks(catalog) == verdict->lab->ranks;
    struct verdict_line *line =
        add_line(verdict, "ends", "It runs to its end", complete && one_world);
    if (line->passed)
        return;
    if (finding_of(findings, FINDING_DEADLOCK))
        line->seen = text_format("It was stopped in a deadlock.");
    else if (!complete && (double)catalog->job.ended >= verdict->lab->limit * SECOND)
        line->seen = text_format("It was stopped at the limit of %g s.", verdict->lab->limit);
    else if (findings && finding_fatal(findings[0].kind))
        line->seen = array_text(findings[0].text);
    else
        line->seen = text_format("The job %s.", run_outcome(recording).text);
}

static void judge_answer(struct verdict *verdict, int status)
{
    const char *answer = verdict->lab->answer;
    size_t length = strlen(answer);
    bool printed = false;
    for (const char *at = verdict->output; (at = strstr(at, answer)); at++)
        printed |= (at == verdict->output || at[-1] == '\n') &&
                   strchr("\n", at[length + strspn(at + length, " \t\r")]);
    struct verdict_line *line =
        add_line(verdict, "answer", "Its answer is right", printed && status == 0);
    if (!printed)
        line->seen = text_format("It did not print the line '%s'", answer);
    else if (status)
        line->seen = text_format("It exited with %d.", status);
}

static char *describe_value(const struct verdict_line *line)
{
    if (!isfinite(line->value))
        return text_format("Nothing of this was measured.");
    if (line->least == line->most)
        return text_format("Measured %.7g; needs %.7g.", line->value, line->least);
    if (isfinite(line->least) && isfinite(line->most))
        return text_format("Measured %.7g; needs %.7g to %.7g.", line->value, line->least,
                           line->most);
    bool floor = isfinite(line->least);
    return text_format("Measured %.*g; needs at %s %.7g.", line->value < 100 ? 3 : 7, line->value,
                       floor ? "least" : "most", floor ? line->least : line->most);
}

static bool judge_check(struct verdict *verdict, const struct lab_check *check,
                        struct recording *recording, const struct finding *findings,
                        struct error *error)
{
    struct verdict_line *line = add_line(verdict, check->name, check->goal, false);
    line->hint = check->hint;
    if (!check->measure.given) {
        const struct finding *finding = finding_of(findings, check->absent);
        line->passed = !finding;
        line->seen = finding ? array_text(finding->text) : NULL;
        return true;
    }
    double value, per = 1;
    if (!measure_take(&check->measure, recording, &value, error) ||
        (check->per.given && !measure_take(&check->per, recording, &per, error)))
        return false;
    line->value = per > 0 ? value / per : NAN;
    line->least = check->least;
    line->most = check->most;
    line->passed = line->value >= check->least && line->value <= check->most;
    line->seen = describe_value(line);
    return true;
}

bool verdict_run(struct verdict *verdict, struct recording *recording, struct error *error)
{
    struct finding *findings = NULL;
    verdict->output = tool_recorded_output(recording);
    bool judged = findings_collect(recording, 0, 0, &findings, error);
    judge_ending(verdict, recording, findings);
    judge_answer(verdict, recording_catalog(recording)->job.status);
    for (size_t i = 0; i < arrlenu(verdict->lab->checks) && judged; i++)
        judged = judge_check(verdict, &verdict->lab->checks[i], recording, findings, error);
    findings_free(findings);
    return judged;
}

static size_t count_passed(const struct verdict *verdict)
{
    size_t passed = 0;
    for (size_t i = 0; i < arrlenu(verdict->lines); i++)
        passed += verdict->lines[i].passed;
    return passed;
}

static size_t count_all(const struct verdict *verdict)
{
    return 1 + RUN_LINES + arrlenu(verdict->lab->checks);
}

bool verdict_passed(const struct verdict *verdict)
{
    return count_passed(verdict) == count_all(verdict);
}

/* A compiler's first messages matter most, and a program's last. */
static void write_excerpt(FILE *out, const char *heading, const char *text, bool end)
{
    char **lines = text_lines(text);
    size_t count = arrlenu(lines), shown = MIN(count, MOST_SHOWN), first = end ? count - shown : 0;
    if (count)
        fprintf(out, "\n%s%s:\n", heading, shown == count ? "" : end ? ", last" : ", first");
    for (size_t i = first; i < first + shown; i++)
        fprintf(out, "  %s\n", lines[i]);
    text_free_all(lines);
}

void verdict_write_text(FILE *out, const struct verdict *verdict, const char *source)
{
    text_print(out, "", MOST_WRAPPED, "%s: %s", verdict->lab->name, verdict->lab->title);
    write_excerpt(out, "The compiler said", verdict->messages, false);
    write_excerpt(out, "The program printed", verdict->output, true);
    fputc('\n', out);
    for (size_t i = 0; i < arrlenu(verdict->lines); i++) {
        const struct verdict_line *line = &verdict->lines[i];
        text_wrap(out, line->passed ? "pass  " : "FAIL  ", line->goal, MOST_WRAPPED);
        if (line->seen)
            text_wrap(out, "        ", line->seen, MOST_WRAPPED);
        if (line->hint && !line->passed)
            text_wrap(out, "        Hint: ", line->hint, MOST_WRAPPED);
    }
    char *name = text_format("%s", source);
    fprintf(out, "\n%s %s: %zu of %zu checks passed.\n", name,
            verdict_passed(verdict) ? "passes" : "does not pass", count_passed(verdict),
            count_all(verdict));
    free(name);
}

static json_t *json_of_line(const struct verdict_line *line)
{
    return json_pack("{so so sb so so so so so}", "name", json_of_text(line->name), "goal",
                     json_of_text(line->goal), "passed", line->passed, "value",
                     json_of_number(line->value), "least", json_of_number(line->least), "most",
                     json_of_number(line->most), "detail", json_of_text(line->seen), "hint",
                     json_of_text(line->passed ? NULL : line->hint));
}

void verdict_write_json(FILE *out, const struct verdict *verdict, const char *source)
{
    json_t *checks = json_array();
    for (size_t i = 0; i < arrlenu(verdict->lines); i++)
        json_array_append_new(checks, json_of_line(&verdict->lines[i]));
    json_write(out, json_pack("{so so sb sI sI so so so}", "lab", json_of_text(verdict->lab->name),
                              "source", json_of_text(source), "passed", verdict_passed(verdict),
                              "checks_passed", (json_int_t)count_passed(verdict), "checks_total",
                              (json_int_t)count_all(verdict), "checks", checks, "compiler",
                              json_of_texts(text_lines(verdict->messages)), "output",
                              json_of_texts(text_lines(verdict->output))));
}

void verdict_free(struct verdict *verdict)
{
    for (size_t i = 0; i < arrlenu(verdict->lines); i++)
        free(verdict->lines[i].seen);
    arrfree(verdict->lines);
    free(verdict->messages);
    free(verdict->output);
}
