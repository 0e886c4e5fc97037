/* mpitop diff: says what changed between two runs, and can fail on a regression. */
#include "cli/command.h"
#include "compare/comparison.h"
#include "profile/run.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

enum { OPTION_FAIL_ABOVE = COMMAND_LONG_ONLY, DEFAULT_ROWS = 8 };

static double read_percent(void)
{
    char *end;
    double percent = strtod(optarg, &end);
    if (end == optarg || (*end && strcmp(end, "%") != 0) || !isfinite(percent) || percent <= -100)
        command_misuse("--fail-above takes a percentage such as 5 or 2.5, not '%s'", optarg);
    return percent;
}

/* A run that crashed early is quick, and must not pass for that. */
static int judge(const struct comparison *comparison, double limit)
{
    fflush(stdout);
    for (int run = 0; run < COMPARISON_RUNS; run++)
        if (!run_succeeded(recording_catalog(comparison->runs[run])))
            return command_fail("the check fails: %s is not a whole, successful run (%s)",
                                recording_path(comparison->runs[run]),
                                run_outcome(comparison->runs[run]).text);
    double percent = 100 * comparison_slowdown(comparison);
    if (percent <= limit)
        return STATUS_OK;
    return command_fail(
        "the check fails: the elapsed time changed by %+.2f%%, and the limit is %+g%%", percent,
        limit);
}

static int run(int argc, char **argv)
{
    static const char *const formats[] = {"text", "json", NULL};
    bool json = false;
    size_t rows = DEFAULT_ROWS;
    double limit = NAN;
    for (int key; (key = command_option(argc, argv)) != -1;) {
        if (key == 'f')
            json = command_choice(formats);
        else if (key == 'a')
            rows = SIZE_MAX;
        else
            limit = read_percent();
    }
    if (argc - optind != COMPARISON_RUNS)
        command_misuse("name two recordings, the earlier one first");

    struct error error;
    struct comparison comparison = {0};
    bool made = true;
    for (int i = 0; made && i < COMPARISON_RUNS; i++) {
        comparison.runs[i] = recording_open(argv[optind + i], &error);
        made = comparison.runs[i];
    }
    made = made && comparison_make(&comparison, &error);
    if (made && json)
        comparison_write_json(stdout, &comparison);
    else if (made)
        comparison_write_text(stdout, &comparison, rows);
    int status = !made          ? command_error(&error)
                 : isnan(limit) ? STATUS_OK
                                : judge(&comparison, limit);

    comparison_free(&comparison);
    for (int i = 0; i < COMPARISON_RUNS; i++)
        recording_close(comparison.runs[i]);
    return status;
}

const struct command command_diff = {
    .name = "diff",
    .arguments = "[OPTION]... A B",
    .summary = "say what changed from one run to another",
    .details = "Compares elapsed time, efficiency, functions, regions and call sites, the largest\n"
               "change first. The runs may have different numbers of ranks.",
    .options =
        (const struct command_option[]){
            {"fail-above", OPTION_FAIL_ABOVE, "PERCENT",
             "exit with 1 if B took more than this much longer, or a run failed"},
            {"all", 'a', NULL, "list every change, not only the largest"},
            {"format", 'f', "FORMAT", "text (the default) or json"},
            {0},
        },
    .examples = "mpitop diff before.mpitop after.mpitop\n"
                "# A regression check\n"
                "mpitop diff --fail-above 5 baseline.mpitop tonight.mpitop",
    .run = run,
};
