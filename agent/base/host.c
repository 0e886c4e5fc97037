#include "base/host.h"

#include <fcntl.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/random.h>
#include <sys/stat.h>
#include <unistd.h>

int64_t host_clock(clockid_t clock)
{
    struct timespec now;
    clock_gettime(clock, &now);
    return now.tv_sec * SECOND + now.tv_nsec;
}

int64_t host_now(void)
{
    return host_clock(CLOCK_MONOTONIC);
}

size_t host_read(const char *path, char *text, size_t capacity)
{
    ssize_t size = 0;
    int file = open(path, O_RDONLY | O_CLOEXEC);
    if (file >= 0) {
        size = read(file, text, capacity - 1);
        close(file);
    }
    size = size > 0 ? size : 0;
    text[size] = '\0';
    return (size_t)size;
}

/* Spreads each bit over all others, so that small seeds and small numbers cannot cancel out. */
static uint64_t scrambled(uint64_t bits)
{
    for (int round = 0; round < 3; round++)
        bits = ((bits ^ bits >> 32) + 1) * UINT64_C(0x9e3779b97f4a7c15);
    return bits ^ bits >> 32;
}

uint64_t host_hash(uint64_t hash, const char *text)
{
    for (hash = scrambled(hash); *text; text++)
        hash = (hash ^ (uint8_t)*text) * UINT64_C(0x100000001b3);
    return scrambled(hash);
}

uint64_t host_hash_number(uint64_t hash, uint64_t number)
{
    return scrambled(scrambled(hash) ^ number);
}

static uint64_t boot_identity(void)
{
    char text[80];
    if (!host_read("/proc/sys/kernel/random/boot_id", text, sizeof text))
        gethostname(text, sizeof text);
    return host_hash(0, text);
}

uint64_t host_clock_identity(void)
{
    char offsets[256];
    if (!host_read("/proc/self/timens_offsets", offsets, sizeof offsets))
        return boot_identity();
    return host_hash(boot_identity(), offsets);
}

uint64_t host_network_identity(void)
{
    struct stat space;
    return host_hash_number(boot_identity(), stat("/proc/self/ns/net", &space) ? 0 : space.st_ino);
}

uint64_t host_random(void)
{
    uint64_t number;
    if (getrandom(&number, sizeof number, GRND_NONBLOCK) == sizeof number)
        return number;
    return host_hash_number(host_hash_number(boot_identity(), getpid()), host_now());
}

bool host_has_descriptors(int count)
{
    if (count == 0)
        return true;
    int descriptor = open("/", O_PATH | O_CLOEXEC);
    if (descriptor < 0)
        return false;
    bool enough = host_has_descriptors(count - 1);
    close(descriptor);
    return enough;
}

pid_t host_parent(pid_t pid)
{
    char path[32], text[128];
    snprintf(path, sizeof path, "/proc/%d/stat", pid);
    host_read(path, text, sizeof text);
    const char *rest = strrchr(text, ')'); /* "pid (name) state parent ..." */
    if (!rest || strlen(rest) < 5 || rest[2] == 'Z')
        return -1;
    return (pid_t)strtol(rest + 3, NULL, 10);
}
