/* Bad arguments, callbacks, child processes, and every way to start and to end. For 2 ranks. */
#include "scene.h"

#include <setjmp.h>
#include <signal.h>
#include <sys/wait.h>
#include <unistd.h>

static int numbers[8];

static void say(const char *what, int code)
{
    int class;
    MPI_Error_class(code, &class);
    if (rank == 0)
        printf("%s: %d\n", what, class);
}

/* Only the copy returns errors, so a query that failed in a wrapper would end the job. */
static void bad_arguments(void)
{
    MPI_Comm comm;
    MPI_Request request;
    MPI_Comm_dup(WORLD, &comm);
    MPI_Comm_set_errhandler(comm, MPI_ERRORS_RETURN);
    say("rank", MPI_Send(numbers, 1, MPI_INT, 77, 0, comm));
    say("count", MPI_Send(numbers, -1, MPI_INT, rank, 0, comm));
    say("type", MPI_Send(numbers, 1, MPI_DATATYPE_NULL, rank, 0, comm));
    say("zero type", MPI_Isend(numbers, 1, (MPI_Datatype)0, rank, 0, comm, &request));
    say("tag", MPI_Recv(numbers, 1, MPI_INT, rank, -7, comm, MPI_STATUS_IGNORE));
    say("root", MPI_Gather(numbers, 1, MPI_INT, numbers + 4, 1, MPI_INT, 77, comm));
    say("operation", MPI_Allreduce(numbers, numbers + 4, 1, MPI_INT, MPI_OP_NULL, comm));
    MPI_Sendrecv(numbers, 1, MPI_INT, rank, 0, numbers + 4, 1, MPI_INT, rank, 0, comm,
                 MPI_STATUS_IGNORE);
    MPI_Comm_free(&comm);
}

static void bad_handles(void)
{
    MPI_Request request;
    MPI_Comm_set_errhandler(WORLD, MPI_ERRORS_RETURN);
    MPI_Comm_set_errhandler(MPI_COMM_SELF, MPI_ERRORS_RETURN);
    say("communicator", MPI_Alltoall(numbers, 1, MPI_INT, numbers + 4, 1, MPI_INT, MPI_COMM_NULL));
    say("free", MPI_Comm_free(&(MPI_Comm){MPI_COMM_NULL}));
    say("requests", MPI_Waitall(2, NULL, MPI_STATUSES_IGNORE));
    say("window", MPI_Win_fence(0, MPI_WIN_NULL));
    say("file", MPI_File_read(MPI_FILE_NULL, numbers, 1, MPI_INT, MPI_STATUS_IGNORE));
    for (int tag = 0; tag < 2; tag++)
        MPI_Send(numbers, 2, MPI_INT, 1 - rank, tag, WORLD);
    say("truncated", MPI_Recv(numbers, 1, MPI_INT, 1 - rank, 0, WORLD, MPI_STATUS_IGNORE));
    MPI_Irecv(numbers, 1, MPI_INT, 1 - rank, 1, WORLD, &request);
    say("truncated later", MPI_Waitall(1, &request, MPI_STATUSES_IGNORE));
    MPI_Comm_set_errhandler(WORLD, MPI_ERRORS_ARE_FATAL);
}

static int on_delete(MPI_Comm comm, int key, void *value, void *state)
{
    (void)key, (void)value, (void)state;
    mpitop_begin("in callback");
    MPI_Comm_test_inter(comm, numbers);
    mpitop_end("in callback");
    return MPI_SUCCESS;
}

static void callbacks(void)
{
    int key;
    MPI_Comm_create_keyval(MPI_COMM_NULL_COPY_FN, on_delete, &key, NULL);
    MPI_Comm_set_attr(WORLD, key, NULL);
    MPI_Comm_delete_attr(WORLD, key);
}

static jmp_buf escape;

static void on_error(MPI_Comm *comm, int *code, ...)
{
    (void)comm, (void)code;
    longjmp(escape, 1);
}

static void jump_out(void)
{
    static MPI_Comm comm;
    MPI_Errhandler handler;
    MPI_Comm_dup(WORLD, &comm);
    MPI_Comm_create_errhandler(on_error, &handler);
    MPI_Comm_set_errhandler(comm, handler);
    if (!setjmp(escape))
        MPI_Send(numbers, 1, MPI_INT, 77, 0, comm);
    MPI_Barrier(WORLD);
    MPI_Barrier(WORLD);
}

static void children(void)
{
    char line[16] = "";
    int status;
    fflush(stdout);
    pid_t child = fork();
    if (child == 0) {
        mpitop_begin("child");
        exit(5);
    }
    CHECK(waitpid(child, &status, 0) == child && WEXITSTATUS(status) == 5);
    CHECK(WEXITSTATUS(system("exit 6")) == 6);
    FILE *pipe = popen("echo piped", "r");
    CHECK(fgets(line, sizeof line, pipe) && strcmp(line, "piped\n") == 0 && pclose(pipe) == 0);
    MPI_Barrier(WORLD);
}

/* Rank 1 ends as it says while rank 0 waits for it. */
#define ENDING(name, how)                                                                          \
    static void name(void)                                                                         \
    {                                                                                              \
        MPI_Barrier(WORLD);                                                                        \
        if (rank == 1) {                                                                           \
            pause_ms(400);                                                                         \
            how;                                                                                   \
        }                                                                                          \
        MPI_Recv(numbers, 1, MPI_INT, 1, 0, WORLD, MPI_STATUS_IGNORE);                             \
    }

ENDING(exits, exit(3))
ENDING(aborts, MPI_Abort(WORLD, 7))
ENDING(crashes, raise(SIGSEGV))
ENDING(is_killed, raise(SIGKILL))

static void spawns(void)
{
    char path[4096] = "", word[] = "spawned";
    MPI_Comm inter;
    CHECK(readlink("/proc/self/exe", path, sizeof path - 1) > 0);
    MPI_Comm_spawn(path, (char *[]){word, NULL}, 1, MPI_INFO_NULL, 0, WORLD, &inter,
                   MPI_ERRCODES_IGNORE);
    if (rank == 0)
        MPI_Send(numbers, 3, MPI_INT, 0, 0, inter);
    MPI_Comm_disconnect(&inter);
}

static void spawned(void)
{
    MPI_Comm parent;
    MPI_Comm_get_parent(&parent);
    MPI_Recv(numbers, 8, MPI_INT, 0, 0, parent, MPI_STATUS_IGNORE);
    MPI_Comm_disconnect(&parent);
}

static void finalize(void)
{
    int done = 0, version, revision;
    MPI_Finalize();
    MPI_Finalized(&done);
    MPI_Get_version(&version, &revision);
    mpitop_end("main");
    CHECK(done && version >= 3);
}

static int finalize_at_exit(void)
{
    int started = 1;
    mpitop_begin("main");
    atexit(finalize);
    MPI_Initialized(&started);
    CHECK(!started);
    return MPI_Init(NULL, NULL);
}

static int use_session(void)
{
#if MPI_VERSION >= 4
    MPI_Session session;
    MPI_Group group;
    MPI_Comm comm;
    MPI_Session_init(MPI_INFO_NULL, MPI_ERRORS_ARE_FATAL, &session);
    MPI_Group_from_session_pset(session, "mpi://WORLD", &group);
    MPI_Comm_create_from_group(group, "all", MPI_INFO_NULL, MPI_ERRORS_ARE_FATAL, &comm);
    MPI_Comm_rank(comm, &rank);
    MPI_Sendrecv_replace(numbers, 2, MPI_INT, 1 - rank, 0, 1 - rank, 0, comm, MPI_STATUS_IGNORE);
    MPI_Comm_free(&comm);
    MPI_Group_free(&group);
    return MPI_Session_finalize(&session);
#else
    return 77;
#endif
}

int main(int argc, char **argv)
{
    static const struct scene scenes[] = {
        SCENE(bad_arguments), SCENE(bad_handles), SCENE(callbacks), SCENE(children),
        SCENE(jump_out),      SCENE(exits),       SCENE(aborts),    SCENE(crashes),
        SCENE(is_killed),     SCENE(spawns),      SCENE(spawned),   {0}};
    CHECK(argc > 1);
    if (strcmp(argv[1], "finalize_at_exit") == 0)
        return finalize_at_exit();
    if (strcmp(argv[1], "session") == 0)
        return use_session();
    return play(scenes, MPI_THREAD_SINGLE, argc, argv);
}
