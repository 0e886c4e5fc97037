#include "collect/listeners.h"

#include "base/array.h"
#include "base/host.h"

#include <errno.h>
#include <fcntl.h>
#include <glob.h>
#include <ifaddrs.h>
#include <net/if.h>
#include <netdb.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/file.h>
#include <sys/stat.h>
#include <sys/un.h>
#include <unistd.h>

#define SOCKET_NAME "/socket"

enum {
    BACKLOG = 1 << 16,   /* all ranks connect at once; the kernel lowers it to its own limit */
    MAX_TEMPORARY = 64,  /* a socket's path holds 107 bytes */
    ANY_PORT_TRIES = 16, /* a port that is free on one address may be taken on the next */
};

static int lock_folder(const char *path)
{
    int folder = open(path, O_RDONLY | O_DIRECTORY | O_NOFOLLOW | O_CLOEXEC);
    struct stat status;
    if (folder >= 0 && (fstat(folder, &status) != 0 || status.st_uid != geteuid() ||
                        (flock(folder, LOCK_EX | LOCK_NB) != 0 && errno == EWOULDBLOCK))) {
        close(folder);
        return -1;
    }
    return folder;
}

/* Only folders that have a socket are looked at: their collectors had locked them by then. */
static void sweep(const char *prefix)
{
    char pattern[128];
    snprintf(pattern, sizeof pattern, "%s??????" SOCKET_NAME, prefix);
    glob_t found;
    if (glob(pattern, GLOB_NOSORT, NULL, &found) != 0)
        return;
    for (size_t i = 0; i < found.gl_pathc; i++) {
        char *path = found.gl_pathv[i];
        *strrchr(path, '/') = '\0';
        int folder = lock_folder(path);
        if (folder < 0)
            continue;
        if (flock(folder, LOCK_EX | LOCK_NB) == 0 && unlinkat(folder, &SOCKET_NAME[1], 0) == 0)
            rmdir(path);
        close(folder);
    }
    globfree(&found);
}

/* Returns the socket, or -1 with errno set. */
static int listen_on(const struct sockaddr *address, socklen_t size)
{
    int listener = socket(address->sa_family, SOCK_STREAM | SOCK_NONBLOCK | SOCK_CLOEXEC, 0);
    if (listener < 0)
        return -1;
    setsockopt(listener, SOL_SOCKET, SO_REUSEADDR, &(int){1}, sizeof(int));
    if (bind(listener, address, size) == 0 && listen(listener, BACKLOG) == 0)
        return listener;
    int cause = errno;
    close(listener);
    errno = cause;
    return -1;
}

static bool open_in(const char *temporary, struct listeners *listeners,
                    struct wire_contact *contact)
{
    /* Locks on folders are not seen by other hosts, so the name tells which host it is from. */
    char folder[MAX_TEMPORARY + 32];
    int length = snprintf(folder, sizeof folder, "%.*s/mpitop-%08x-", MAX_TEMPORARY, temporary,
                          (uint32_t)host_clock_identity());
    sweep(folder);
    snprintf(folder + length, sizeof folder - length, "XXXXXX");
    if (!mkdtemp(folder))
        return false;
    listeners->folder = lock_folder(folder);

    struct sockaddr_un address = {.sun_family = AF_UNIX};
    snprintf(address.sun_path, sizeof address.sun_path, "%s" SOCKET_NAME, folder);
    listeners->local = listen_on((const struct sockaddr *)&address, sizeof address);
    if (listeners->local >= 0) {
        memcpy(contact->socket, address.sun_path, sizeof contact->socket);
        chmod(address.sun_path, S_IRUSR | S_IWUSR);
        return true;
    }
    int cause = errno;
    close(listeners->folder);
    rmdir(folder);
    errno = cause;
    return false;
}

bool listeners_open_local(struct listeners *listeners, struct wire_contact *contact,
                          struct error *error)
{
    const char *temporary = getenv("TMPDIR");
    bool usable = temporary && temporary[0] == '/' && strlen(temporary) <= MAX_TEMPORARY;
    return (usable && open_in(temporary, listeners, contact)) ||
           open_in("/tmp", listeners, contact) || open_in("/dev/shm", listeners, contact) ||
           error_set(error, "cannot make a socket in /tmp: %s; set TMPDIR to a writable folder",
                     strerror(errno));
}

static bool address_text(const struct ifaddrs *interface, char text[INET6_ADDRSTRLEN])
{
    const struct sockaddr *address = interface->ifa_addr;
    if (!address || !(interface->ifa_flags & IFF_UP))
        return false;
    socklen_t size = address->sa_family == AF_INET    ? sizeof(struct sockaddr_in)
                     : address->sa_family == AF_INET6 ? sizeof(struct sockaddr_in6)
                                                      : 0;
    /* A link-local address comes with "%interface", which means nothing on another host. */
    return size && !getnameinfo(address, size, text, INET6_ADDRSTRLEN, NULL, 0, NI_NUMERICHOST) &&
           !strchr(text, '%');
}

/* Adds the addresses of one interface, or of all if `name` is NULL. Returns whether it has any. */
static bool add_addresses(const struct ifaddrs *interfaces, const char *name,
                          struct wire_contact *contact)
{
    bool found = false;
    for (const struct ifaddrs *interface = interfaces; interface; interface = interface->ifa_next) {
        char text[INET6_ADDRSTRLEN];
        if (!address_text(interface, text) ||
            (name ? strcmp(name, interface->ifa_name) != 0 && strcmp(name, text) != 0
                  : (interface->ifa_flags & IFF_LOOPBACK) != 0))
            continue;
        found = true;
        size_t known = 0;
        while (known < contact->address_count && strcmp(contact->addresses[known], text) != 0)
            known++;
        if (known == contact->address_count && known < WIRE_MAX_ADDRESSES)
            memcpy(contact->addresses[contact->address_count++], text, sizeof text);
    }
    return found;
}

bool listeners_find_addresses(const struct job_options *options, struct wire_contact *contact,
                              struct error *error)
{
    const char *wanted = options->interface ? options->interface : getenv("MPITOP_INTERFACE");
    struct ifaddrs *interfaces;
    if (getifaddrs(&interfaces) != 0)
        return error_set(error, "cannot list this host's interfaces: %s", strerror(errno));
    bool found = true;
    char *names = wanted && *wanted ? array_text(wanted) : NULL, *rest = names;
    if (!names)
        add_addresses(interfaces, NULL, contact);
    for (const char *name; found && (name = strsep(&rest, ","));)
        found = add_addresses(interfaces, name, contact) ||
                error_set(error,
                          "'%s' is no interface or address of this host that is up; "
                          "`ip -brief address` lists them",
                          name);
    free(names);
    freeifaddrs(interfaces);
    return found;
}

/* A port of 0 is replaced by the one that the kernel chose. */
static int listen_on_port(const char *host, uint16_t *port)
{
    char service[8];
    snprintf(service, sizeof service, "%u", *port);
    struct addrinfo hints = {.ai_flags = AI_NUMERICHOST, .ai_socktype = SOCK_STREAM}, *address;
    errno = EADDRNOTAVAIL;
    if (getaddrinfo(host, service, &hints, &address) != 0)
        return -1;
    int listener = listen_on(address->ai_addr, address->ai_addrlen);
    freeaddrinfo(address);

    struct sockaddr_in6 bound = {0}; /* the port is at the same place for IPv4 */
    if (listener >= 0 && getsockname(listener, &bound, &(socklen_t){sizeof bound}) == 0)
        *port = ntohs(bound.sin6_port);
    return listener;
}

/* Returns 0, or the cause of the failure. */
static int try_port(struct listeners *listeners, struct wire_contact *contact, uint16_t port)
{
    struct wire_contact bound = *contact;
    bound.address_count = 0;
    int cause = 0;
    for (size_t i = 0; i < contact->address_count && cause != EADDRINUSE; i++) {
        int listener = listen_on_port(contact->addresses[i], &port);
        if (listener < 0) {
            cause = errno;
            continue;
        }
        listeners->tcp[bound.address_count] = listener;
        memcpy(bound.addresses[bound.address_count++], contact->addresses[i], INET6_ADDRSTRLEN);
    }
    if (cause == EADDRINUSE || bound.address_count == 0) {
        while (bound.address_count)
            close(listeners->tcp[--bound.address_count]);
        return cause;
    }
    bound.port = port;
    *contact = bound;
    return 0;
}

bool listeners_open_tcp(struct listeners *listeners, const struct job_options *options,
                        struct wire_contact *contact, struct error *error)
{
    int first = options->first_port, cause = 0;
    int tries = first ? options->last_port - first + 1 : ANY_PORT_TRIES;
    for (int i = 0; i < tries; i++) {
        cause = try_port(listeners, contact, (uint16_t)(first ? first + i : 0));
        if (!cause)
            return true;
    }
    if (first)
        return error_set(error, "cannot listen on a port from %d to %d: %s; give other --ports",
                         first, options->last_port, strerror(cause));
    return error_set(error, "cannot listen on %s: %s", contact->addresses[0], strerror(cause));
}
