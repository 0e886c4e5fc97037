/* The programs that go with library.c, and one that looks for MPI without having it. */
#include <mpitop.h>
#include <stdio.h>

#if defined(STRANGER)

long MPI_Init(long a, long b, long c, long d, long e, long f, long g, long h);

int main(void)
{
    mpitop_begin("main");
    printf("%ld\n", MPI_Init(1, 2, 3, 4, 5, 6, 7, 8));
    return 4;
}

#elif defined(SERIAL)

int MPI_Initialized(int *flag) __attribute__((weak));

int main(void)
{
    mpitop_begin("main");
    puts(MPI_Initialized ? "parallel" : "serial");
    mpitop_end("main");
    return 0;
}

#else

#include <mpi.h>

int solve(void);

int main(void)
{
    MPI_Init(NULL, NULL);
    mpitop_begin("solving");
    int solved = solve();
    mpitop_end("solving");
    MPI_Finalize();
    return !solved;
}

#endif
