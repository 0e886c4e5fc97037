/* For each number on its input, makes so many sends to MPI_PROC_NULL and echoes the line. */
#include <mpi.h>
#include <stdio.h>
#include <stdlib.h>

int main(int argc, char **argv)
{
    char line[64];
    MPI_Init(&argc, &argv);
    while (fgets(line, sizeof line, stdin)) {
        for (long left = strtol(line, NULL, 10); left > 0; left--)
            MPI_Send(line, 1, MPI_CHAR, MPI_PROC_NULL, 0, MPI_COMM_WORLD);
        fputs(line, stdout);
        fflush(stdout);
    }
    return MPI_Finalize();
}
