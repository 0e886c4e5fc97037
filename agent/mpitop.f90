! Marks regions of a Fortran program, so that mpitop shows their time by name.
!
!     use mpitop
!     call mpitop_begin("solve")
!     ...
!     call mpitop_end("solve")
!
! Compile this file with the program. Without mpitop the calls do nothing.
module mpitop
    use, intrinsic :: iso_c_binding
    implicit none
    private
    public :: mpitop_begin, mpitop_end

    abstract interface
        subroutine marker(name) bind(c)
            import :: c_char
            character(kind=c_char), intent(in) :: name(*)
        end subroutine
    end interface

    interface
        type(c_funptr) function dlsym(handle, name) bind(c)
            import :: c_char, c_funptr, c_ptr
            type(c_ptr), value :: handle
            character(kind=c_char), intent(in) :: name(*)
        end function
    end interface

    ! Threads that look it up at the same time store the same values, in this order.
    type :: entry_point
        type(c_funptr) :: address = c_null_funptr
        logical :: looked_up = .false.
    end type

    type(entry_point), volatile, save :: region_begin, region_end

contains

    ! Opens a region inside the thread's current one. Trailing blanks are no part of the name.
    subroutine mpitop_begin(name)
        character(*), intent(in) :: name
        call mark(region_begin, "mpitop_region_begin" // c_null_char, name)
    end subroutine

    ! Closes the innermost open region of that name, and any that are still open inside it.
    subroutine mpitop_end(name)
        character(*), intent(in) :: name
        call mark(region_end, "mpitop_region_end" // c_null_char, name)
    end subroutine

    recursive subroutine mark(point, symbol, name)
        type(entry_point), volatile :: point
        character(*), intent(in) :: symbol, name
        procedure(marker), pointer :: agent
        character(128) :: text

        if (.not. point%looked_up) then
            point%address = dlsym(c_null_ptr, symbol)
            point%looked_up = .true.
        end if
        if (.not. c_associated(point%address)) return
        text = name
        associate (last => min(len_trim(text) + 1, len(text)))
            text(last:last) = c_null_char
        end associate
        call c_f_procpointer(point%address, agent)
        call agent(text)
    end subroutine
end module
