#include "launch/environment.h"

#include "base/array.h"
#include "launch/command_line.h"
#include "launch/launchers.h"
#include "wire/message.h"

#include <errno.h>
#include <stdio.h>
#include <string.h>
#include <unistd.h>

#define PRELOAD  "libmpitop.so"
#define VARIABLE "LD_PRELOAD"

/*
 * Open MPI passes LD_PRELOAD on only when told to, and its two ways of telling abort the job if the
 * user takes the other. So its daemons are started with the variable, and their ranks inherit it.
 */
static const struct {
    const char *variable, *daemon;
} open_mpi_daemons[] = {
    {"OMPI_MCA_orte_launch_agent", "orted"},
    {"PRTE_MCA_prte_launch_agent", "prted"},
};

/* Nothing here is freed: the process is about to become the job. */
static char *joined(const char *first, const char *between, const char *second)
{
    first = first ? first : "";
    size_t size = strlen(first) + strlen(between) + strlen(second) + 1;
    char *text = array_zeroed(size, 1);
    snprintf(text, size, "%s%s%s", first, *first ? between : "", second);
    return text;
}

bool environment_check(const struct job_options *options, struct error *error)
{
    char path[JOB_PATH_SIZE];
    snprintf(path, sizeof path, "%s/" PRELOAD, options->libraries);
    if (access(path, R_OK) != 0)
        return error_set(error, "cannot read the agent %s: %s; install mpitop again", path,
                         strerror(errno));
    return !strchr(path, ':') ||
           error_set(error, "cannot preload %s: move mpitop to a path without ':'", path);
}

/* The user's come first: a sanitizer insists on it, and a PMPI tool then calls on into ours. */
static char *with_agent(const char *theirs, const char *agent)
{
    return theirs && strstr(theirs, agent) ? array_text(theirs) : joined(theirs, ":", agent);
}

/* Whether the word after this one is a NAME=value, and so no line for a shell. */
static bool takes_assignment(const char *word)
{
    static const char *const words[] = {"-x", "-genv", "-env", "--export", "env"};
    for (size_t i = 0; i < COUNT_OF(words); i++)
        if (strcmp(basename(word), words[i]) == 0)
            return true;
    return false;
}

/* "LD_PRELOAD=value" may be a word, as after -x or env, or part of a list, as in --export. */
static char *amended(const char *before, char *word, const char *agent)
{
    char *found = strstr(word, VARIABLE "=");
    if (!found || (found > word && !strchr(",;=", found[-1])))
        return word;
    if (strchr(word, ' ') && !takes_assignment(before) && strstr(word, "--export=") != word)
        return word;
    char *value = found + strlen(VARIABLE "="), *rest = value + strcspn(value, ",;");
    char *result;
    if (strstr(value, agent) || asprintf(&result, "%.*s%s%s%s", (int)(rest - word), word,
                                         rest > value ? ":" : "", agent, rest) < 0)
        return word;
    return result;
}

static void preload_daemons(const char *agent)
{
    /* The words go through a remote shell unquoted, and must not replace a site's own. */
    if (!command_line_plain(agent) || launchers_configured("launch_agent"))
        return;
    const char *prefix = joined("env " VARIABLE, "=", agent);
    for (size_t i = 0; i < COUNT_OF(open_mpi_daemons); i++) {
        const char *variable = open_mpi_daemons[i].variable, *theirs = getenv(variable);
        setenv(variable, joined(prefix, " ", theirs ? theirs : open_mpi_daemons[i].daemon), true);
    }
}

char **environment_prepare(const struct job_options *options, const char *contact)
{
    const char *agent = joined(options->libraries, "/", PRELOAD);
    preload_daemons(agent);
    if (strchr(agent, ' ')) {
        /* LD_PRELOAD is split at spaces, and the search path is not. */
        setenv("LD_LIBRARY_PATH", joined(getenv("LD_LIBRARY_PATH"), ":", options->libraries), true);
        agent = PRELOAD;
    }
    setenv(VARIABLE, with_agent(getenv(VARIABLE), agent), true);
    setenv(WIRE_CONTACT_VARIABLE, contact, true);

    char **words = NULL;
    for (char *const *word = options->argv; *word; word++) {
        /* Hydra's "-genv LD_PRELOAD value" */
        bool value = word - options->argv >= 2 && strcmp(word[-1], VARIABLE) == 0 &&
                     word[-2][0] == '-' && strcmp(word[-2] + strlen(word[-2]) - 1, "v") == 0;
        const char *before = word > options->argv ? word[-1] : "";
        arrput(words, value ? with_agent(*word, agent) : amended(before, *word, agent));
    }
    arrput(words, NULL);
    return words;
}
