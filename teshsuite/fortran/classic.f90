! The module mpi: strings, logicals, callbacks, indices, sentinels, and what a Fortran process has to itself.
module cases
  use, intrinsic :: iso_c_binding
  use mpi
  implicit none
  integer :: rank, ranks, ierr, deleted = 0, handled = 0
contains
  subroutine strings()
    integer :: info, length
    character(20) :: text
    logical :: found
    call MPI_Info_create(info, ierr)
    call MPI_Info_set(info, '  key ', ' a value  ', ierr)
    text = 'untouched'
    call MPI_Info_get(info, 'other', 20, text, found, ierr)
    if (found .or. text /= 'untouched') error stop 10
    length = 3
    call MPI_Info_get_string(info, 'key', length, text, found, ierr)
    if (.not. found .or. text /= 'a v' .or. length /= 7) error stop 11
    call MPI_Info_free(info, ierr)
    if (info /= MPI_INFO_NULL) error stop 12
    call MPI_Comm_set_name(MPI_COMM_WORLD, ' all  ', ierr)
    call MPI_Comm_get_name(MPI_COMM_WORLD, text, length, ierr)
    if (text /= ' all' .or. length /= 4) error stop 13
  end subroutine

  subroutine indices()
    integer :: requests(3), statuses(MPI_STATUS_SIZE, 3), found(3), which, count
    integer, asynchronous :: got
    requests = MPI_REQUEST_NULL
    call MPI_Irecv(got, 1, MPI_INTEGER, 0, 4, MPI_COMM_SELF, requests(3), ierr)
    call MPI_Send(6, 1, MPI_INTEGER, 0, 4, MPI_COMM_SELF, ierr)
    call MPI_Waitsome(3, requests, count, found, statuses, ierr)
    if (count /= 1 .or. found(1) /= 3 .or. statuses(MPI_TAG, 1) /= 4 .or. got /= 6) error stop 20
    call MPI_Ibarrier(MPI_COMM_WORLD, requests(2), ierr)
    call MPI_Waitany(3, requests, which, MPI_STATUS_IGNORE, ierr)
    if (which /= 2) error stop 21
    call MPI_Waitany(3, requests, which, MPI_STATUS_IGNORE, ierr)
    if (which /= MPI_UNDEFINED .or. any(MPI_STATUS_IGNORE /= 0)) error stop 22
  end subroutine

  subroutine bottom()
    integer, save, volatile :: value
    integer(MPI_ADDRESS_KIND) :: address(1)
    integer :: absolute
    value = 40 + rank
    call MPI_Get_address(value, address(1), ierr)
    call MPI_Type_create_struct(1, [1], address, [MPI_INTEGER], absolute, ierr)
    call MPI_Type_commit(absolute, ierr)
    call MPI_Bcast(MPI_BOTTOM, 1, absolute, 1, MPI_COMM_WORLD, ierr)
    if (value /= 41) error stop 30
  end subroutine

  subroutine add_state(comm, key, state, old, new, keep, ierror)
    integer :: comm, key, ierror
    integer(MPI_ADDRESS_KIND) :: state, old, new
    logical :: keep
    keep = comm == MPI_COMM_WORLD .and. key /= MPI_KEYVAL_INVALID
    new = old + state
    ierror = MPI_SUCCESS
  end subroutine

  subroutine count_deletion(comm, key, value, state, ierror)
    integer :: comm, key, ierror
    integer(MPI_ADDRESS_KIND) :: value, state
    if (comm /= MPI_COMM_NULL .and. key /= MPI_KEYVAL_INVALID .and. value > state) deleted = deleted + 1
    ierror = MPI_SUCCESS
  end subroutine

  subroutine note_error(comm, code)
    integer :: comm, code, ierror
    if (comm == MPI_COMM_WORLD) call MPI_Error_class(code, handled, ierror)
  end subroutine

  subroutine add_up(in, inout, count, datatype)
    integer :: count, datatype, in(count), inout(count)
    if (datatype == MPI_INTEGER) inout = in + inout
  end subroutine

  subroutine callbacks()
    integer :: key, copy, handler, op, total
    integer(MPI_ADDRESS_KIND) :: value
    logical :: found
    call MPI_Comm_create_keyval(add_state, count_deletion, key, 2_MPI_ADDRESS_KIND**40, ierr)
    call MPI_Comm_set_attr(MPI_COMM_WORLD, key, 5_MPI_ADDRESS_KIND, ierr)
    call MPI_Comm_dup(MPI_COMM_WORLD, copy, ierr)
    call MPI_Comm_get_attr(copy, key, value, found, ierr)
    call MPI_Comm_free(copy, ierr)
    if (.not. found .or. value /= 2_MPI_ADDRESS_KIND**40 + 5 .or. deleted /= 1) error stop 40
    call MPI_Comm_create_errhandler(note_error, handler, ierr)
    call MPI_Comm_set_errhandler(MPI_COMM_WORLD, handler, ierr)
    call MPI_Send(key, -1, MPI_INTEGER, 0, 0, MPI_COMM_WORLD, ierr)
    if (ierr == MPI_SUCCESS .or. handled /= MPI_ERR_COUNT) error stop 41
    call MPI_Op_create(add_up, .true., op, ierr)
    call MPI_Allreduce(10**rank, total, 1, MPI_INTEGER, op, MPI_COMM_WORLD, ierr)
    if (total /= 111) error stop 42
  end subroutine

  subroutine arrays_and_pointers()
    integer :: ring, sizes(1), place(1), got(3), i
    logical :: wraps(1)
    type(c_ptr) :: memory
    integer, pointer :: sent(:)
    call MPI_Cart_create(MPI_COMM_WORLD, 1, [ranks], [.true.], .false., ring, ierr)
    call MPI_Cart_get(ring, 1, sizes, wraps, place, ierr)
    if (.not. wraps(1) .or. place(1) /= rank) error stop 50
    call MPI_Alloc_mem(12_MPI_ADDRESS_KIND, MPI_INFO_NULL, memory, ierr)
    call c_f_pointer(memory, sent, [3])
    sent = [(10 * rank + i, i = 0, 2)]
    call MPI_Alltoallw(sent, [1, 1, 1], [0, 4, 8], [(MPI_INTEGER, i = 1, 3)], got, [1, 1, 1], [0, 4, 8], &
                       [(MPI_INTEGER, i = 1, 3)], ring, ierr)
    if (any(got /= [rank, 10 + rank, 20 + rank])) error stop 51
    call MPI_Free_mem(sent, ierr)
  end subroutine

  subroutine units_and_clocks()
    integer :: stored
    integer(8) :: before, after, rate
    real :: busy_before, busy_after
    open (10, status='scratch')
    write (10, *) rank
    call system_clock(before, rate)
    call cpu_time(busy_before)
    call sleep(3)
    call system_clock(after)
    call cpu_time(busy_after)
    if (abs(real(after - before) / rate - 3) > 1e-3 .or. abs(busy_after - busy_before - 3) > 1e-3) error stop 60
    rewind (10)
    read (10, *) stored
    if (stored /= rank) error stop 61
  end subroutine
end module

program classic
  use cases
  implicit none
  call MPI_Init(ierr)
  call MPI_Comm_rank(MPI_COMM_WORLD, rank, ierr)
  call MPI_Comm_size(MPI_COMM_WORLD, ranks, ierr)
  call strings()
  call indices()
  call bottom()
  call callbacks()
  call arrays_and_pointers()
  call units_and_clocks()
  write (*, '("rank ", i0)', advance='no') rank
  call MPI_Finalize(ierr)
  call sleep(rank + 1)
  print '(a)', ' is done'
  if (rank == 1) stop 4
end program
