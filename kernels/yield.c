/*
 * Lets MPICH run more ranks than there are cores. It waits by spinning in UCX's progress function
 * and no setting stops it, so a waiting rank holds its core for a whole time slice while the rank
 * that it waits for stands in the queue. A program linked with this file gives the core away
 * whenever a poll finds nothing; with a core to itself it gets it straight back.
 */
#include <dlfcn.h>
#include <sched.h>
#include <stdatomic.h>

typedef unsigned progress_function(void *worker);

__attribute__((visibility("default"))) progress_function ucp_worker_progress;

unsigned ucp_worker_progress(void *worker)
{
    static progress_function *_Atomic next;
    progress_function *progress = atomic_load_explicit(&next, memory_order_relaxed);
    if (!progress) {
        progress = (progress_function *)dlsym(RTLD_NEXT, "ucp_worker_progress");
        atomic_store_explicit(&next, progress, memory_order_relaxed);
    }
    unsigned events = progress(worker);
    if (events == 0)
        sched_yield();
    return events;
}
