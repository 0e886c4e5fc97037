/* The agent's start and end, which are those of MPI in the process. */
#include "calls/collective_call.h"
#include "measure/process.h"
#include "stream/sender.h"

#include <pthread.h>
#include <stdlib.h>
#include <unistd.h>

/* Open MPI 4 has no Sessions to declare. In each library all handles have one size. */
typedef MPI_Comm session_handle;
typedef int session_init(word info, word handler, session_handle *session);
typedef int session_finalize(word session);
typedef int group_from_set(session_handle session, const char *set, MPI_Group *group);

int wrap_MPI_Init(int *argc, char ***argv);
int wrap_MPI_Init_thread(int *argc, char ***argv, int required, int *provided);
int wrap_MPI_Finalize(void);
int wrap_MPI_Abort(MPI_Comm comm, int code);
session_init wrap_MPI_Session_init;
session_finalize wrap_MPI_Session_finalize;

static bool measuring;
static _Atomic int users; /* the world and each session */
static _Atomic int exit_status = -1;

static void note_exit(int status, void *context)
{
    (void)context;
    exit_status = status & 0xff;
}

/* This runs after the program's exit handlers, in which it may still call MPI_Finalize. */
__attribute__((destructor)) static void end_at_exit(void)
{
    if (!measuring || getpid() != process.pid)
        return;
    if (process.ending == WIRE_ENDING_NONE)
        process_end(WIRE_ENDING_EXITED, exit_status);
    sender_stop();
}

static void start_measuring(void)
{
    measuring = process_start(sender_contact()->trace);
    on_exit(note_exit, NULL);
}

/* The sender starts before MPI does, so that a hang in MPI_Init is seen. */
static bool begin_start(struct call *call, enum type type, struct caller caller)
{
    static pthread_once_t once = PTHREAD_ONCE_INIT;
    pthread_once(&once, start_measuring);
    if (!call_begin(call, type, WIRE_KIND_LIFECYCLE, caller, NULL))
        return false;
    call_awaits(call, WIRE_AWAITS_ALL);
    call_forward(call);
    sender_start(sender_stream, process.size);
    return true;
}

static void join(MPI_Group world)
{
    int rank = -1, size = -1;
    REAL(Group_rank)(world, &rank);
    REAL(Group_size)(world, &size);
    process_started(rank, size);
    if (users++ == 0)
        process_end(WIRE_ENDING_NONE, 0);
    context_start(world);
}

static int end_init(struct call *call, int code)
{
    if (code == MPI_SUCCESS) {
        int level = MPI_THREAD_SINGLE;
        REAL(Query_thread)(&level);
        if (level == MPI_THREAD_MULTIPLE)
            table_concurrent = true;
        MPI_Group world;
        REAL(Comm_group)(MPI_COMM_WORLD, &world);
        join(world);
        context_add_predefined();
    }
    call_return(call, code);
    return call_end(call);
}

int wrap_MPI_Init(int *argc, char ***argv)
{
    struct call call;
    if (!begin_start(&call, TYPE_Init, CALLER))
        return REAL(Init)(argc, argv);
    return end_init(&call, REAL(Init)(argc, argv));
}

int wrap_MPI_Init_thread(int *argc, char ***argv, int required, int *provided)
{
    struct call call;
    if (!begin_start(&call, TYPE_Init_thread, CALLER))
        return REAL(Init_thread)(argc, argv, required, provided);
    return end_init(&call, REAL(Init_thread)(argc, argv, required, provided));
}

int wrap_MPI_Session_init(word info, word handler, session_handle *session)
{
    session_init *real = calls_real[SYMBOL_MPI_Session_init];
    group_from_set *group_of = calls_real[SYMBOL_MPI_Group_from_session_pset];
    struct call call;
    if (!begin_start(&call, TYPE_Session_init, CALLER))
        return real(info, handler, session);
    int code = real(info, handler, session);
    MPI_Group world;
    table_concurrent = true; /* each session chooses its own level */
    if (code == MPI_SUCCESS && group_of(*session, "mpi://WORLD", &world) == MPI_SUCCESS)
        join(world);
    call_return(&call, code);
    return call_end(&call);
}

/* Returns whether this is the last use of MPI. */
static bool leave(void)
{
    if (users == 0 || --users > 0)
        return false;
    process.finalize_entry = host_now();
    context_stop();
    return true;
}

int wrap_MPI_Finalize(void)
{
    struct call call;
    if (!call_begin(&call, TYPE_Finalize, WIRE_KIND_LIFECYCLE, CALLER, NULL))
        return REAL(Finalize)();
    collective_call_begin(&call, &context_world, WIRE_AWAITS_ALL, WIRE_PEER_NONE, 0, 0);
    call_forward(&call);
    bool last = leave();
    call_return(&call, REAL(Finalize)());
    collective_call_end(&call, &context_world);
    call_end(&call);
    if (last) {
        process_end(WIRE_ENDING_FINALIZED, 0);
        sender_stop();
    }
    return call.code;
}

/* Another session may follow, so the sender goes on until the process exits. */
int wrap_MPI_Session_finalize(word session)
{
    session_finalize *real = calls_real[SYMBOL_MPI_Session_finalize];
    struct call call;
    if (!call_begin(&call, TYPE_Session_finalize, WIRE_KIND_LIFECYCLE, CALLER, NULL))
        return real(session);
    call_awaits(&call, WIRE_AWAITS_ALL);
    call_forward(&call);
    bool last = leave();
    call_return(&call, real(session));
    call_end(&call);
    if (last)
        process_end(WIRE_ENDING_FINALIZED, 0);
    return call.code;
}

/* It ends the process also when an error handler calls it, from inside another call. */
int wrap_MPI_Abort(MPI_Comm comm, int code)
{
    struct call call;
    if (call_begin(&call, TYPE_Abort, WIRE_KIND_LIFECYCLE, CALLER, NULL))
        call_forward(&call);
    if (measuring) {
        process_end(WIRE_ENDING_ABORTED, code);
        sender_stop();
    }
    return REAL(Abort)(comm, code);
}
