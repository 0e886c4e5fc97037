#include "collect/accept_guard.h"

#include <dlfcn.h>
#include <errno.h>
#include <fcntl.h>
#include <stdatomic.h>
#include <unistd.h>

/* Not from sys/socket.h, where the type of the address is a union of GNU's. */
typedef int acceptor(int listener, void *address, socklen_t *size, int flags);
__attribute__((visibility("default"))) acceptor accept4;

static atomic_int spare = -1;
static atomic_bool happened;

void accept_guard_prepare(void)
{
    if (spare < 0)
        spare = open("/", O_PATH | O_CLOEXEC);
}

bool accept_guard_refused(void)
{
    return happened;
}

int accept4(int listener, void *address, socklen_t *size, int flags)
{
    acceptor *next;
    *(void **)&next = dlsym(RTLD_NEXT, "accept4");
    int client = next(listener, address, size, flags);
    if (client >= 0 || (errno != EMFILE && errno != ENFILE))
        return client;

    happened = true;
    close(atomic_exchange(&spare, -1));
    close(next(listener, NULL, NULL, flags));
    accept_guard_prepare();
    errno = ECONNABORTED;
    return -1;
}
