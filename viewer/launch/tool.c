#include "launch/tool.h"

#include "base/array.h"
#include "base/host.h"
#include "base/path.h"
#include "launch/descendants.h"

#include <errno.h>
#include <fcntl.h>
#include <poll.h>
#include <signal.h>
#include <stdio.h>
#include <string.h>
#include <sys/wait.h>
#include <unistd.h>

static _Noreturn void become(const char *const *argv, const char *folder, int output)
{
    setpgid(0, 0);
    streams_detach(STDIN_FILENO);
    dup2(output, STDOUT_FILENO);
    dup2(output, STDERR_FILENO);
    if (!folder || chdir(folder) == 0)
        execvp(argv[0], (char *const *)argv);
    dprintf(STDERR_FILENO, "cannot run %s: %s\n", argv[0], strerror(errno));
    _exit(127);
}

/* Returns false if the time ran out first. */
static bool gather(int input, int seconds, char *text)
{
    int64_t deadline = host_now() + seconds * SECOND;
    size_t kept = 0;
    for (int64_t left; (left = deadline - host_now()) > 0;) {
        if (poll(&(struct pollfd){input, POLLIN, 0}, 1, (int)(left / MILLISECOND) + 1) <= 0)
            continue;
        char piece[BUFSIZ];
        ssize_t size = TEMP_FAILURE_RETRY(read(input, piece, sizeof piece));
        if (size <= 0)
            return true;
        size_t taken = MIN((size_t)size, TOOL_MAX_OUTPUT - kept);
        memcpy(text + kept, piece, taken);
        kept += taken;
    }
    return false;
}

bool tool_run(const char *const *argv, const char *folder, int seconds, char **output)
{
    *output = array_zeroed(TOOL_MAX_OUTPUT + 1, 1);
    streams_reserve();
    int ends[2] = {-1, -1}, status = -1;
    pid_t child = pipe2(ends, O_CLOEXEC) == 0 ? fork() : -1;
    if (child == 0)
        become(argv, folder, ends[1]);
    if (child < 0)
        snprintf(*output, TOOL_MAX_OUTPUT, "cannot run %s: %s\n", argv[0], strerror(errno));
    close(ends[1]);
    if (child > 0 && !gather(ends[0], seconds, *output)) {
        kill(-child, SIGKILL);
        snprintf(*output, TOOL_MAX_OUTPUT, "%s did not end within %d s\n", argv[0], seconds);
    }
    close(ends[0]);
    return child > 0 && TEMP_FAILURE_RETRY(waitpid(child, &status, 0)) > 0 && status == 0;
}

char *tool_recorded_output(struct recording *recording)
{
    char *text = array_zeroed(TOOL_MAX_OUTPUT + 1, 1), *start = text + TOOL_MAX_OUTPUT;
    struct recording_output piece;
    for (size_t i = recording_output_count(recording); i-- > 0 && start > text;)
        if (recording_output(recording, i, &piece))
            for (size_t left = piece.size; left-- > 0 && start > text;)
                *--start = piece.bytes[left] ? (char)piece.bytes[left] : '?';
    return memmove(text, start, strlen(start) + 1);
}

char *tool_scratch(struct error *error)
{
    const char *parent = getenv("TMPDIR");
    parent = parent && *parent == '/' ? parent : "/tmp";
    char folder[PATH_MAX];
    snprintf(folder, sizeof folder, "%s/mpitop-XXXXXX", parent);
    if (mkdtemp(folder))
        return array_text(folder);
    error_write(error, "cannot make a folder in %s: %s; set TMPDIR to one that you may write to",
                parent, strerror(errno));
    return NULL;
}

void tool_scratch_remove(char *folder)
{
    path_remove_tree(folder);
    free(folder);
}
