! The same as reader.c, with one more read that a tool must not see.
program reader
  use mpi
  implicit none
  integer :: rank, file, turn, ierror
  character(4096) :: path
  character :: byte

  call MPI_Init(ierror)
  call MPI_Comm_rank(MPI_COMM_WORLD, rank, ierror)
  call get_command_argument(0, path)
  call MPI_File_open(MPI_COMM_WORLD, path, MPI_MODE_RDONLY, MPI_INFO_NULL, file, ierror)
  do turn = 0, rank
    call MPI_File_read_at(file, 1_MPI_OFFSET_KIND, byte, 1, MPI_CHARACTER, MPI_STATUS_IGNORE, ierror)
  end do
  call PMPI_File_read_at(file, 1_MPI_OFFSET_KIND, byte, 1, MPI_CHARACTER, MPI_STATUS_IGNORE, ierror)
  call MPI_File_close(file, ierror)
  call MPI_Finalize(ierror)
end program
