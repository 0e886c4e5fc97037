#include "launch/descendants.h"

#include "base/array.h"
#include "base/host.h"

#include <dirent.h>
#include <fcntl.h>
#include <signal.h>
#include <sys/socket.h>
#include <unistd.h>

struct lineage {
    pid_t key, value; /* a process and its parent */
};

pid_t descendants_fork(int *link)
{
    int pair[2];
    *link = -1;
    if (socketpair(AF_UNIX, SOCK_SEQPACKET | SOCK_CLOEXEC, 0, pair) != 0)
        return -1;
    pid_t pid = fork();
    close(pair[pid != 0]);
    if (pid < 0)
        close(pair[0]);
    else
        *link = pair[pid == 0];
    return pid;
}

static struct lineage *list_processes(void)
{
    struct lineage *parents = NULL;
    DIR *listing = opendir("/proc");
    for (const struct dirent *entry; listing && (entry = readdir(listing));) {
        pid_t pid = (pid_t)strtol(entry->d_name, NULL, 10);
        pid_t parent = pid > 0 ? host_parent(pid) : -1;
        if (parent > 0)
            hmput(parents, pid, parent);
    }
    if (listing)
        closedir(listing);
    return parents;
}

size_t descendants_signal(int signal, pid_t spared)
{
    struct lineage *parents = list_processes();
    size_t count = 0;
    pid_t self = getpid();
    for (size_t i = 0; i < hmlenu(parents); i++) {
        pid_t pid = parents[i].key, ancestor = pid;
        /* The listing is no snapshot, so it could hold a cycle. */
        for (size_t steps = hmlenu(parents); steps && ancestor && ancestor != self; steps--)
            ancestor = ancestor == spared ? 0 : hmget(parents, ancestor);
        if (ancestor == self && pid != self && kill(pid, signal) == 0)
            count++;
    }
    hmfree(parents);
    return count;
}

void streams_reserve(void)
{
    for (int stream = STDIN_FILENO; stream <= STDERR_FILENO; stream++)
        if (fcntl(stream, F_GETFD) < 0)
            open("/dev/null", O_RDWR | O_CLOEXEC);
}

void streams_detach(int last)
{
    int null = open("/dev/null", O_RDWR);
    for (int stream = STDIN_FILENO; stream <= last; stream++)
        dup2(null, stream);
    if (null > STDERR_FILENO)
        close(null);
}
