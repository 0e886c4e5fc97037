! Prints the nanoseconds that a send to MPI_PROC_NULL takes from Fortran.
program send
    use mpi
    implicit none
    integer, parameter :: batch = 10000
    integer :: error, round, i, value
    integer(8) :: start, finish, rate
    real(8) :: least

    call MPI_Init(error)
    least = huge(least)
    do round = 1, 12
        call system_clock(start, rate)
        do i = 1, batch
            call MPI_Send(value, 0, MPI_INTEGER, MPI_PROC_NULL, 0, MPI_COMM_WORLD, error)
        end do
        call system_clock(finish)
        least = min(least, 1d9 * (finish - start) / rate / batch)
    end do
    print '(a, f0.2)', 'fortran ', least
    call MPI_Finalize(error)
end program
