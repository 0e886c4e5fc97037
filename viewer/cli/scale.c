/* mpitop scale: runs a job at several sizes, or takes its recordings, and says how it scales. */
#include "base/array.h"
#include "base/human.h"
#include "base/path.h"
#include "base/text.h"
#include "cli/launch.h"
#include "compare/scaling.h"

#include <errno.h>
#include <fcntl.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

enum format { FORMAT_TEXT, FORMAT_TSV, FORMAT_CSV, FORMAT_JSON };
static const char *const format_names[] = {"text", "tsv", "csv", "json", NULL};

enum { OPTION_WEAK = COMMAND_LONG_ONLY, OPTION_REGION };
enum { DEFAULT_REPEATS = 3, MOST_REPEATS = 1000 };

struct study {
    struct scaling scaling;
    enum format format;
    long *ranks;
    long repeats;
    const char *folder;
    struct launch launch;
};

static void read_ranks(struct study *study)
{
    char *end = optarg;
    for (const char *at = optarg; *end || at == optarg; at = end + 1) {
        long ranks = strtol(at, &end, 10);
        if (ranks < 1 || ranks > CATALOG_MAX_ID || (*end && *end != ','))
            command_misuse("--ranks takes a list such as 1,2,4,8, not '%s'", optarg);
        for (size_t i = 0; i < arrlenu(study->ranks); i++)
            if (study->ranks[i] == ranks)
                command_misuse("--ranks has %ld twice; use --repeats", ranks);
        arrput(study->ranks, ranks);
    }
}

/* The length of "{}" or "{x1000}" at the start of a text, or 0. */
static size_t placeholder(const char *text, long long *factor)
{
    *factor = 1;
    if (strncmp(text, "{}", 2) == 0)
        return 2;
    size_t digits = strncmp(text, "{x", 2) == 0 ? strspn(text + 2, "0123456789") : 0;
    if (!digits || digits > 12 || text[2 + digits] != '}')
        return 0;
    *factor = strtoll(text + 2, NULL, 10);
    return digits + 3;
}

/* Returns a stb_ds array of characters. */
static char *fill_in(const char *word, long ranks)
{
    char *filled = NULL;
    while (*word) {
        long long factor;
        size_t length = placeholder(word, &factor);
        char piece[32] = {*word};
        if (length)
            snprintf(piece, sizeof piece, "%lld", factor * ranks);
        memcpy(arraddnptr(filled, strlen(piece)), piece, strlen(piece));
        word += length ? length : 1;
    }
    arrput(filled, '\0');
    return filled;
}

static bool has_placeholder(char *const *argv)
{
    long long factor;
    for (; *argv; argv++)
        for (const char *at = *argv; *at; at++)
            if (placeholder(at, &factor))
                return true;
    return false;
}

static void read_options(struct study *study, int argc, char **argv)
{
    for (int key; (key = command_option(argc, argv)) != -1;) {
        if (key == 'n')
            read_ranks(study);
        else if (key == 'r')
            study->repeats = command_number(1, MOST_REPEATS);
        else if (key == 'o')
            study->folder = optarg;
        else if (key == 'f')
            study->format = (enum format)command_choice(format_names);
        else if (key == OPTION_WEAK)
            study->scaling.weak = true;
        else if (key == OPTION_REGION)
            study->scaling.region = optarg;
        else
            launch_option(key, &study->launch);
    }
    if (optind == argc)
        command_misuse("give --ranks and a command to run, or recordings");
    if (!study->ranks && (study->repeats || study->folder || has_placeholder(argv + optind)))
        command_misuse("say which numbers of ranks to run, as in --ranks 1,2,4");
    if (study->ranks && arrlen(study->ranks) < 2)
        command_misuse("--ranks needs two or more numbers, as in 1,2,4");
    if (study->ranks && !has_placeholder(argv + optind))
        command_misuse("put {} where the number of ranks goes, as in mpiexec -n {} ./app");
}

static bool add_recording(struct study *study, const char *path, struct error *error)
{
    struct recording *recording = recording_open(path, error);
    if (!recording)
        return false;
    bool added = scaling_add(&study->scaling, recording, error);
    recording_close(recording);
    return added;
}

/* The job prints to stderr, which leaves stdout to the study. */
static bool launch_aside(const struct launch *launch, struct job_result *result)
{
    int saved = fcntl(STDOUT_FILENO, F_DUPFD_CLOEXEC, STDERR_FILENO + 1);
    dup2(STDERR_FILENO, STDOUT_FILENO);
    bool recorded = launch_run(launch, result);
    dup2(saved, STDOUT_FILENO);
    close(saved);
    return recorded;
}

/* Returns the status to exit with. */
static int run_once(struct study *study, char *const *argv, long ranks, long repeat)
{
    char **filled = NULL;
    for (; *argv; argv++)
        arrput(filled, fill_in(*argv, ranks));
    arrput(filled, NULL);
    char *path =
        path_join(study->folder, human_format("ranks%ld-run%ld", ranks, repeat).text, ".mpitop");
    study->launch.job.argv = filled;
    study->launch.job.path = path;
    struct job_result result = {0};
    bool recorded = launch_aside(&study->launch, &result);
    for (size_t i = 0; i < arrlenu(filled); i++)
        arrfree(filled[i]);
    arrfree(filled);
    free(path);

    if (!recorded || result.status) {
        command_say("the study stops: the run with %ld rank%s ended with status %d", ranks,
                    text_plural(ranks), result.status);
        return result.status ? result.status : STATUS_FAILED;
    }
    struct error error;
    if (!add_recording(study, result.path, &error))
        return command_error(&error);
    const struct scaling_run *run = &arrlast(study->scaling.runs);
    if (run->ranks != ranks)
        return command_fail("the study stops: %s has %lld rank%s, not %ld; check where {} stands",
                            result.path, (long long)run->ranks, text_plural(run->ranks), ranks);
    command_say("%ld rank%s, run %ld of %ld: %s", ranks, text_plural(ranks), repeat, study->repeats,
                human_time(run->time).text);
    return STATUS_OK;
}

/* A folder that was not named is always new, so that two studies never mix. */
static bool make_folder(struct study *study, char *name, size_t size)
{
    if (study->folder)
        return mkdir(study->folder, ACCESSPERMS) == 0 || errno == EEXIST;
    study->folder = name;
    for (int number = 1;; number++) {
        snprintf(name, size, "scale-%d", number);
        if (mkdir(name, ACCESSPERMS) == 0)
            return true;
        if (errno != EEXIST)
            return false;
    }
}

/* Goes round the sizes, so that a slow spell of the machine does not fall on one of them alone. */
static int run_jobs(struct study *study, char *const *argv)
{
    char name[32];
    int status = STATUS_OK;
    if (!make_folder(study, name, sizeof name))
        status = command_fail("cannot make the folder %s: %s; name another with -o", study->folder,
                              strerror(errno));
    study->repeats = study->repeats ? study->repeats : DEFAULT_REPEATS;
    study->launch.quiet = true;
    for (long repeat = 1; repeat <= study->repeats; repeat++)
        for (size_t i = 0; status == STATUS_OK && i < arrlenu(study->ranks); i++)
            status = run_once(study, argv, study->ranks[i], repeat);
    bool unused = study->folder == name && rmdir(name) == 0;
    if (!unused && study->scaling.runs)
        command_say("the recordings are in %s", study->folder);
    study->folder = NULL;
    return status;
}

static int read_recordings(struct study *study, char *const *paths)
{
    struct error error;
    for (; *paths; paths++) {
        if (**paths == '-' && access(*paths, F_OK) != 0)
            command_misuse("put options such as %s before the recordings", *paths);
        if (!add_recording(study, *paths, &error))
            return command_error(&error);
    }
    return STATUS_OK;
}

static int write_study(struct study *study)
{
    struct error error;
    if (!scaling_fit(&study->scaling, &error))
        return command_error(&error);
    if (study->format == FORMAT_TEXT) {
        scaling_write_text(stdout, &study->scaling);
    } else if (study->format == FORMAT_JSON) {
        scaling_write_json(stdout, &study->scaling);
    } else {
        command_say_all(study->scaling.notes);
        scaling_write_delimited(stdout, &study->scaling, study->format == FORMAT_CSV ? ',' : '\t');
    }
    return STATUS_OK;
}

static int run(int argc, char **argv)
{
    struct study study = {0};
    read_options(&study, argc, argv);
    int status =
        study.ranks ? run_jobs(&study, argv + optind) : read_recordings(&study, argv + optind);
    if (status == STATUS_OK)
        status = write_study(&study);
    scaling_free(&study.scaling);
    arrfree(study.ranks);
    return status;
}

const struct command command_scale = {
    .name = "scale",
    .arguments = "[OPTION]... (--ranks LIST -- LAUNCH... | FILE...)",
    .summary = "run a scaling study, or make one of recordings",
    .details =
        "Prints speed-up, efficiency, the fitted serial fraction and a plot. In LAUNCH, {}\n"
        "stands for the number of ranks, and {x1000} for 1,000 times that. The job's output\n"
        "goes to stderr.",
    .options =
        (const struct command_option[]){
            {"ranks", 'n', "LIST", "the numbers of ranks to run, as in 1,2,4,8"},
            {"repeats", 'r', "N", "how often to run each (3); the median counts"},
            {"weak", OPTION_WEAK, NULL, "the work grows with the ranks"},
            {"region", OPTION_REGION, "NAME", "time this marked region, not the whole run"},
            {"output", 'o', "FOLDER", "where to keep the recordings (a new scale-N)"},
            {"format", 'f', "FORMAT", "text (the default), tsv, csv or json"},
            LAUNCH_NETWORK_OPTIONS,
            {0},
        },
    .examples = "mpitop scale --ranks 1,2,4,8 -- mpiexec -n {} ./app\n"
                "mpitop scale --weak --ranks 1,2,4 -- mpiexec -n {} ./app --cells {x100000}\n"
                "mpitop scale scale-1/*.mpitop",
    .launches = true,
    .run = run,
};
