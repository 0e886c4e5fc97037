! The same calls through each of MPI's Fortran bindings, for 2 ranks.
program ring
#if defined(F08)
    use mpi_f08
#elif defined(MODULE)
    use mpi
#endif
    use mpitop
    implicit none
#if defined(F08)
    type(MPI_Request) :: requests(2)
    type(MPI_Comm) :: line
#else
#if !defined(MODULE)
    include 'mpif.h'
#endif
    integer :: requests(2), line
#endif
    integer :: error, rank, ranks, i, place, key, mine(3), theirs(8), total(1), gathered(2)
    integer(MPI_ADDRESS_KIND) :: value
    logical :: found
    character(20) :: name = "exchange"

    call MPI_Init(error)
    call MPI_Comm_rank(MPI_COMM_WORLD, rank, error)
    call MPI_Comm_size(MPI_COMM_WORLD, ranks, error)
    mine = rank
    do i = 1, 5
        call mpitop_begin(name)
        call MPI_Irecv(theirs, 8, MPI_INTEGER, MPI_ANY_SOURCE, 0, MPI_COMM_WORLD, requests(1), error)
        call MPI_Isend(mine, 3, MPI_INTEGER, 1 - rank, 0, MPI_COMM_WORLD, requests(2), error)
        call MPI_Waitall(2, requests, MPI_STATUSES_IGNORE, error)
        call mpitop_end("exchange")
        call MPI_Barrier(MPI_COMM_WORLD, error)
        call MPI_Barrier(MPI_COMM_WORLD, error)
    end do
    total = rank + 1
    call MPI_Allreduce(MPI_IN_PLACE, total, 1, MPI_INTEGER, MPI_SUM, MPI_COMM_WORLD, error)
    ! For these the bindings make calls of their own.
    call MPI_Allgatherv(mine, 1, MPI_INTEGER, gathered, [1, 1], [0, 1], MPI_INTEGER, MPI_COMM_WORLD, error)
    call MPI_Bcast(theirs(1:8:2), 4, MPI_INTEGER, 0, MPI_COMM_WORLD, error)
    call MPI_Cart_create(MPI_COMM_WORLD, 1, [2], [.false.], .false., line, error)
    call MPI_Cart_rank(line, [1], place, error)
    ! And these they carry out without the C function.
    key = MPI_TAG_UB
    call MPI_Comm_get_attr(MPI_COMM_WORLD, key, value, found, error)
    if (total(1) /= 3 .or. any(gathered /= [0, 1]) .or. theirs(2) /= 1 - rank) error stop 9
    if (.not. found .or. value < 32767) error stop 8
    call MPI_Finalize(error)
end program
