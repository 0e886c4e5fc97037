#include "stream/sender.h"

#include "base/array.h"
#include "base/host.h"
#include "stream/world.h"

#include <dirent.h>
#include <fcntl.h>
#include <link.h>
#include <linux/futex.h>
#include <pthread.h>
#include <setjmp.h>
#include <signal.h>
#include <stdatomic.h>
#include <sys/syscall.h>
#include <time.h>
#include <unistd.h>
#include <zmq.h>

#define DELIVERY_TIME (1500 * MILLISECOND)
#define STOP_TIME     (1700 * MILLISECOND)
#define CLOSING_TIME  (200 * MILLISECOND)

enum {
    ZEROMQ_THREADS = 2,
    ZEROMQ_DESCRIPTORS = 8, /* for a context */
    CLOSE_UNSHARED = 2,     /* CLOSE_RANGE_UNSHARE, which older headers lack */
    LEAST_STACK = 512 << 10,
};

static struct {
    pthread_once_t once;
    struct wire_contact contact;
    bool wanted;

    void (*work)(struct channel *channel);
    int32_t ranks;
    struct world world;
    struct channel channel;

    pthread_t thread;
    atomic_int owner; /* the process that has the thread */
    atomic_bool joinable;
    atomic_uint stopping, done;
    _Atomic int64_t stop_time;
} sender = {.once = PTHREAD_ONCE_INIT};

static _Thread_local jmp_buf *escape;

/* Futexes, not a condition variable: sender_stop() may run in a signal handler that calls exit. */
static void flag_wait(atomic_uint *flag, int64_t deadline)
{
    struct timespec until = {deadline / SECOND, deadline % SECOND};
    while (!atomic_load(flag) && host_now() < deadline)
        syscall(SYS_futex, flag, FUTEX_WAIT_BITSET_PRIVATE, 0, &until, NULL,
                FUTEX_BITSET_MATCH_ANY);
}

static void flag_raise(atomic_uint *flag)
{
    atomic_store(flag, 1);
    syscall(SYS_futex, flag, FUTEX_WAKE_PRIVATE, INT32_MAX, NULL, NULL, 0);
}

static void read_contact(void)
{
    const char *text = getenv(WIRE_CONTACT_VARIABLE);
    sender.wanted = text && wire_contact_decode(text, &sender.contact);
}

const struct wire_contact *sender_contact(void)
{
    pthread_once(&sender.once, read_contact);
    return sender.wanted ? &sender.contact : NULL;
}

/* Copies of the job's descriptors must go, or its pipes and sockets would stay open. */
static bool leave_descriptor_table(void)
{
#ifdef __SANITIZE_THREAD__
    return false; /* it follows descriptors by number, and would confuse those of the two tables */
#endif
#ifdef SYS_close_range
    if (syscall(SYS_close_range, STDERR_FILENO + 1, ~0U, CLOSE_UNSHARED) == 0)
        return true;
#endif
    if (access("/proc/thread-self/fd", R_OK) != 0 || unshare(CLONE_FILES) != 0)
        return false;
    close(STDERR_FILENO + 1); /* makes room for the listing */
    DIR *listing = opendir("/proc/thread-self/fd");
    for (const struct dirent *entry; listing && (entry = readdir(listing));) {
        int descriptor = (int)strtol(entry->d_name, NULL, 10);
        if (descriptor > STDERR_FILENO && descriptor != dirfd(listing))
            close(descriptor);
    }
    if (listing)
        closedir(listing);
    return true;
}

/* The standard streams too may be pipes whose end the job awaits. Their numbers stay taken. */
static void drop_standard_streams(void)
{
#ifdef __SANITIZE_ADDRESS__
    const int last = STDOUT_FILENO; /* its reports must be seen */
#else
    const int last = STDERR_FILENO;
#endif
    for (int stream = STDIN_FILENO; stream <= last; stream++) {
        close(stream);
        open("/dev/null", O_RDWR);
    }
}

/* Each thread starts the next, so that they all exist at once. Returns NULL if they did. */
static void *try_threads(void *count)
{
    pthread_t thread;
    if (count && pthread_create(&thread, NULL, try_threads, (void *)((uintptr_t)count - 1)) == 0)
        pthread_join(thread, &count);
    return count;
}

static bool room_for_zeromq(void)
{
    bool relay = sender.ranks > sender.contact.relay_above;
    int sockets = (int)MAX(sender.contact.address_count, 1);
    uintptr_t threads = ZEROMQ_THREADS + (relay ? RELAY_THREADS : 0);
    return host_has_descriptors((relay ? 4 : 1) * ZEROMQ_DESCRIPTORS + 2 * sockets) &&
           !try_threads((void *)threads);
}

/* Not pthread_exit(), which needs memory to unwind and aborts without it. */
static void give_up(void)
{
    if (escape)
        longjmp(*escape, 1);
    abort();
}

static void work_and_deliver(void *context)
{
    jmp_buf exhausted;
    escape = &exhausted;
    if (setjmp(exhausted) == 0) {
        struct channel_setup setup = {context, &sender.contact, host_clock_identity(),
                                      world_identity(&sender.world), sender.ranks};
        channel_open(&sender.channel, &setup);
        sender.work(&sender.channel);
        flag_wait(&sender.stopping, host_now() + STOP_TIME);
        channel_drain(&sender.channel, atomic_load(&sender.stop_time) + DELIVERY_TIME);
    }
    escape = NULL;
}

static void *run(void *unused)
{
    pthread_setname_np(pthread_self(), "mpitop");
    if (leave_descriptor_table())
        drop_standard_streams();
    void *context = room_for_zeromq() ? zmq_ctx_new() : NULL;
    if (context)
        work_and_deliver(context);
    flag_raise(&sender.done);
    if (context) {
        channel_close(&sender.channel);
        zmq_ctx_term(context);
    }
    return unused;
}

static int add_thread_locals(struct dl_phdr_info *info, size_t size, void *sum)
{
    (void)size;
    for (int i = 0; i < info->dlpi_phnum; i++)
        if (info->dlpi_phdr[i].p_type == PT_TLS)
            *(size_t *)sum += info->dlpi_phdr[i].p_memsz + info->dlpi_phdr[i].p_align;
    return 0;
}

/*
 * A thread's stack also holds the program's thread-local data, and large threadprivate arrays leave
 * only a few kilobytes of it. ZeroMQ's threads take the default size, so that is what must grow.
 */
static bool ensure_stack(void)
{
    size_t needed = LEAST_STACK, size = 0;
    dl_iterate_phdr(add_thread_locals, &needed);
    pthread_attr_t defaults;
    if (pthread_getattr_default_np(&defaults) != 0)
        return false;
    pthread_attr_getstacksize(&defaults, &size);
    bool enough = size >= needed || (pthread_attr_setstacksize(&defaults, needed) == 0 &&
                                     pthread_setattr_default_np(&defaults) == 0);
    pthread_attr_destroy(&defaults);
    return enough;
}

void sender_start(void (*work)(struct channel *channel), int32_t ranks)
{
    int nobody = 0;
    if (!sender_contact() || !atomic_compare_exchange_strong(&sender.owner, &nobody, getpid()))
        return;
    sender.work = work;
    sender.ranks = ranks;
    sender.world = world_from_environment();
    array_on_exhaustion(give_up);

    sigset_t all, own;
    sigfillset(&all);
    pthread_sigmask(SIG_SETMASK, &all, &own);
    if (ensure_stack() && pthread_create(&sender.thread, NULL, run, NULL) == 0)
        atomic_store(&sender.joinable, true);
    else
        flag_raise(&sender.done);
    pthread_sigmask(SIG_SETMASK, &own, NULL);
}

/*
 * After pthread_exit() in main, the last thread runs the exit handlers. Were that ours, they would
 * flush the job's files to the wrong table of descriptors.
 */
static void await_end(void)
{
    if (!atomic_exchange(&sender.joinable, false))
        return;
    int64_t deadline = host_clock(CLOCK_REALTIME) + CLOSING_TIME;
    struct timespec until = {deadline / SECOND, deadline % SECOND};
    if (pthread_timedjoin_np(sender.thread, NULL, &until) != 0)
        pthread_detach(sender.thread);
}

void sender_stop(void)
{
    if (atomic_load(&sender.owner) != getpid())
        return;
    int64_t never = 0;
    atomic_compare_exchange_strong(&sender.stop_time, &never, host_now());
    flag_raise(&sender.stopping);
    flag_wait(&sender.done, atomic_load(&sender.stop_time) + STOP_TIME);
    await_end();
}

void sender_sleep(int64_t deadline)
{
    flag_wait(&sender.stopping, deadline);
}

bool sender_stopping(void)
{
    return atomic_load(&sender.stopping);
}
