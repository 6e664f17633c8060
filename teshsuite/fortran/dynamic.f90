! The arguments that need most care on their way to C: lists of strings, and callbacks with a state of their own.
module callbacks
  use, intrinsic :: iso_c_binding
  use mpi_f08
  implicit none
contains
  subroutine query(state, status, ierror)
    integer(MPI_ADDRESS_KIND) :: state
    type(MPI_Status) :: status
    integer :: ierror
    status%MPI_TAG = int(state)
    ierror = MPI_SUCCESS
  end subroutine

  subroutine release(state, ierror)
    integer(MPI_ADDRESS_KIND) :: state
    integer :: ierror
    state = 0
    ierror = MPI_SUCCESS
  end subroutine

  subroutine cancel(state, complete, ierror)
    integer(MPI_ADDRESS_KIND) :: state
    logical :: complete
    integer :: ierror
    if (.not. complete) state = state + 1
    ierror = MPI_SUCCESS
  end subroutine

  subroutine file_extent(datatype, extent, state, ierror)
    type(MPI_Datatype) :: datatype
    integer(MPI_ADDRESS_KIND) :: extent, state
    integer :: ierror
    extent = 4
    ierror = merge(MPI_SUCCESS, MPI_ERR_TYPE, datatype == MPI_INTEGER .and. state == 100)
  end subroutine

  subroutine add_state(user, datatype, count, file, position, state, ierror)
    type(c_ptr), value :: user, file
    type(MPI_Datatype) :: datatype
    integer :: count, ierror
    integer(MPI_OFFSET_KIND) :: position
    integer(MPI_ADDRESS_KIND) :: state
    integer, pointer :: from(:), to(:)
    call c_f_pointer(user, from, [position + count])
    call c_f_pointer(file, to, [count])
    to = from(position + 1:) + int(state)
    ierror = merge(MPI_SUCCESS, MPI_ERR_TYPE, datatype == MPI_INTEGER)
  end subroutine
end module

program dynamic
  use callbacks
  implicit none
  type(MPI_Comm) :: parent, children
  type(MPI_Request) :: request
  type(MPI_Status) :: status
  type(MPI_File) :: file
  type(c_ptr) :: detached
  integer(MPI_ADDRESS_KIND), volatile :: state = 7
  integer :: values(2), size
  character(4096) :: command, word, arguments(2, 3)
  character, target :: room(1000)

  call MPI_Init()
  call MPI_Comm_get_parent(parent)
  if (parent /= MPI_COMM_NULL) then
    call get_command_argument(1, word)
    print '(i0, " from [", a, "]")', command_argument_count(), trim(word)
    call MPI_Finalize()
    stop
  end if

  call MPI_Grequest_start(query, release, cancel, state, request)
  call MPI_Cancel(request)
  call MPI_Grequest_complete(request)
  call MPI_Wait(request, status)
  if (status%MPI_TAG /= 8 .or. state /= 0) error stop 1

  call MPI_Register_datarep('shifted', MPI_CONVERSION_FN_NULL, add_state, file_extent, 100_MPI_ADDRESS_KIND)
  call MPI_File_open(MPI_COMM_SELF, 'shifted.bin', MPI_MODE_CREATE + MPI_MODE_RDWR, MPI_INFO_NULL, file)
  call MPI_File_set_view(file, 0_MPI_OFFSET_KIND, MPI_INTEGER, MPI_INTEGER, 'shifted', MPI_INFO_NULL)
  call MPI_File_write(file, [1, 2], 2, MPI_INTEGER, status)
  call MPI_File_read_at(file, 0_MPI_OFFSET_KIND, values, 2, MPI_INTEGER, status)
  call MPI_File_close(file)
  if (any(values /= [101, 102])) error stop 2

  call MPI_Buffer_attach(room, 1000)
  call MPI_Buffer_detach(detached, size)
  if (.not. c_associated(detached, c_loc(room)) .or. size /= 1000) error stop 3

  call get_command_argument(0, command)
  arguments = reshape([character(4096) :: ' a b', 'c', 'd', ' ', ' ', 'unread'], [2, 3])
  call MPI_Comm_spawn(command, MPI_ARGV_NULL, 1, MPI_INFO_NULL, 0, MPI_COMM_SELF, children, MPI_ERRCODES_IGNORE)
  call MPI_Comm_spawn_multiple(2, [command, command], arguments, [1, 1], [MPI_INFO_NULL, MPI_INFO_NULL], 0, &
                               MPI_COMM_SELF, children, values)
  if (any(values /= MPI_SUCCESS)) error stop 4
  call MPI_Finalize()
end program
