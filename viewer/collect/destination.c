#include "collect/destination.h"

#include "launch/launchers.h"

#include <ctype.h>
#include <errno.h>
#include <fcntl.h>
#include <stdio.h>
#include <string.h>
#include <sys/stat.h>
#include <time.h>

enum { MAX_NUMBER = 100000 };

/* "solver-0102-0930.mpitop" */
static void name_after_program(char *const *argv, const char *folder, char path[JOB_PATH_SIZE])
{
    char program[48], when[16];
    const char *name = launchers_program(argv);
    snprintf(program, sizeof program, "%s", name + strspn(name, ".-"));
    for (char *at = program; *at; at++)
        if (!isalnum((unsigned char)*at) && !strchr("._-+", *at))
            *at = '_';
    struct tm now;
    strftime(when, sizeof when, "%m%d-%H%M", localtime_r(&(time_t){time(NULL)}, &now));
    bool slash = *folder && folder[strlen(folder) - 1] != '/';
    snprintf(path, JOB_PATH_SIZE, "%s%s%s-%s.mpitop", folder, slash ? "/" : "", program, when);
}

static bool number_path(const char *wanted, int number, char path[JOB_PATH_SIZE])
{
    const char *name = basename(wanted), *suffix = strrchr(name, '.');
    if (!suffix || suffix == name)
        suffix = name + strlen(name);
    errno = ENAMETOOLONG;
    if (number == 1)
        return snprintf(path, JOB_PATH_SIZE, "%s", wanted) < JOB_PATH_SIZE;
    return snprintf(path, JOB_PATH_SIZE, "%.*s-%d%s", (int)(suffix - wanted), wanted, number,
                    suffix) < JOB_PATH_SIZE;
}

int destination_create(const struct job_options *options, char path[JOB_PATH_SIZE], bool *renamed,
                       struct error *error)
{
    const char *wanted = options->path;
    struct stat status;
    bool exists = wanted && stat(wanted, &status) == 0;
    char named[JOB_PATH_SIZE];
    if (!wanted || (exists && S_ISDIR(status.st_mode))) {
        name_after_program(options->argv, wanted ? wanted : "", named);
        wanted = named;
    } else if (exists && !S_ISREG(status.st_mode)) {
        error_write(error, "cannot record to %s, which is not a regular file; name one with -o",
                    wanted);
        return -1;
    }

    for (int number = 1; number <= MAX_NUMBER && number_path(wanted, number, path); number++) {
        int file = open(path, O_RDWR | O_CREAT | O_EXCL | O_CLOEXEC, S_IRUSR | S_IWUSR);
        *renamed = number > 1 && wanted != named;
        if (file >= 0)
            return file;
        if (errno != EEXIST)
            break;
    }
    error_write(error, "cannot create the recording %s: %s; name a writable path with -o", wanted,
                errno == ENOENT ? "its folder does not exist" : strerror(errno));
    return -1;
}
