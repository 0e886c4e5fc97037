/* Depends on its descriptors being its alone, at the start of MPI and at the end of the process. */
#include <mpi.h>
#include <pthread.h>
#include <stdio.h>
#include <unistd.h>

/* Catches what MPI_Init prints, and reads that up to its end. */
static void init_quietly(void)
{
    int ends[2], output = dup(STDOUT_FILENO);
    if (pipe(ends) != 0)
        _exit(1);
    dup2(ends[1], STDOUT_FILENO);
    close(ends[1]);
    MPI_Init(NULL, NULL);
    dup2(output, STDOUT_FILENO);
    for (char byte; read(ends[0], &byte, 1) > 0;)
        continue;
}

int main(int argc, char **argv)
{
    init_quietly();
    /* Whichever thread ends last flushes this. */
    FILE *file = fopen(argv[argc - 1], "w");
    if (!file || fputs("kept\n", file) < 0)
        return 1;
    MPI_Finalize();
    pthread_exit(NULL);
}
