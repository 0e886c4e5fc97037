#include "collect/environment.h"

#include "wire/array.h"
#include "wire/message.h"

#include <errno.h>
#include <stdio.h>
#include <string.h>
#include <unistd.h>

#define PRELOAD  "libmpitop.so"
#define VARIABLE "LD_PRELOAD"

/* Has the line "-x LD_PRELOAD". Unlike mca_base_env_list, such a file goes with the user's own -x.
 */
#define OPEN_MPI_FILE     "openmpi.conf"
#define OPEN_MPI_VARIABLE "OMPI_MCA_mca_base_envar_file_prefix"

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

/* "LD_PRELOAD=value" may be a word, as after -x or env, or part of a list, as in --export. */
static char *amended(char *word, const char *agent)
{
    char *found = strstr(word, VARIABLE "=");
    if (!found || (found > word && !strchr(",;=", found[-1])) || strchr(word, ' '))
        return word;
    char *value = found + strlen(VARIABLE "="), *rest = value + strcspn(value, ",;");
    char *theirs = strndup(value, (size_t)(rest - value)), *result;
    if (asprintf(&result, "%.*s%s%s", (int)(value - word), word, with_agent(theirs, agent), rest) <
        0)
        return word;
    return result;
}

char **environment_prepare(const struct job_options *options, const char *contact)
{
    const char *folder = options->libraries, *agent = joined(folder, "/", PRELOAD);
    if (strchr(folder, ' ')) {
        /* LD_PRELOAD is split at spaces, and the search path is not. */
        setenv("LD_LIBRARY_PATH", joined(getenv("LD_LIBRARY_PATH"), ":", folder), true);
        agent = PRELOAD;
    } else {
        const char *file = joined(folder, "/", OPEN_MPI_FILE);
        setenv(OPEN_MPI_VARIABLE, joined(getenv(OPEN_MPI_VARIABLE), ",", file), true);
    }
    setenv(VARIABLE, with_agent(getenv(VARIABLE), agent), true);
    setenv(WIRE_CONTACT_VARIABLE, contact, true);

    char **words = NULL;
    for (char *const *word = options->argv; *word; word++) {
        /* Hydra's "-genv LD_PRELOAD value" */
        bool value = word - options->argv >= 2 && strcmp(word[-1], VARIABLE) == 0 &&
                     word[-2][0] == '-' && strcmp(word[-2] + strlen(word[-2]) - 1, "v") == 0;
        arrput(words, value ? with_agent(*word, agent) : amended(*word, agent));
    }
    arrput(words, NULL);
    return words;
}
