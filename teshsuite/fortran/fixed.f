! mpif.h in fixed form, with the calls that old programs make.
      program fixed
      implicit none
      include 'mpif.h'
      integer ierr, rank, size, key, value, copy, type, extent
      integer status(MPI_STATUS_SIZE), lengths(2), places(2), types(2)
      integer(MPI_ADDRESS_KIND) base
      logical found
      double precision start, sent(2), got(2)

      call MPI_INIT(ierr)
      call MPI_COMM_RANK(MPI_COMM_WORLD, rank, ierr)
      call MPI_COMM_SIZE(MPI_COMM_WORLD, size, ierr)

      start = MPI_WTIME()
      call sleep(2)
      if (abs(PMPI_WTIME() - start - 2) .gt. 1d-8) error stop 1
      if (MPI_WTICK() .le. 0) error stop 2
      base = 5000000000_8
      if (MPI_AINT_DIFF(MPI_AINT_ADD(base, base), base) .ne. base)
     &  error stop 3

      call MPI_ATTR_GET(MPI_COMM_WORLD, MPI_TAG_UB, value, found, ierr)
      if (.not. found .or. value .lt. 32767) error stop 4
      call MPI_KEYVAL_CREATE(MPI_DUP_FN, MPI_NULL_DELETE_FN, key, 0,
     &  ierr)
      call MPI_ATTR_PUT(MPI_COMM_WORLD, key, -7 - rank, ierr)
      call MPI_COMM_DUP(MPI_COMM_WORLD, copy, ierr)
      call MPI_ATTR_GET(copy, key, value, found, ierr)
      if (.not. found .or. value .ne. -7 - rank) error stop 5

      lengths = 1
      places = (/ 8, 0 /)
      types = MPI_DOUBLE_PRECISION
      call MPI_TYPE_STRUCT(2, lengths, places, types, type, ierr)
      call MPI_TYPE_COMMIT(type, ierr)
      call MPI_TYPE_EXTENT(type, extent, ierr)
      if (extent .ne. 16) error stop 6
      sent = (/ 1d0, 2d0 /)
      call MPI_SENDRECV(sent, 1, type, mod(rank + 1, size), 9, got, 2,
     &  MPI_DOUBLE_PRECISION, MPI_ANY_SOURCE, 9, copy, status, ierr)
      if (got(1) .ne. 2 .or. status(MPI_TAG) .ne. 9) error stop 7
      if (mod(status(MPI_SOURCE) + 1, size) .ne. rank) error stop 8

      value = rank
      call MPI_ALLREDUCE(MPI_IN_PLACE, value, 1, MPI_INTEGER, MPI_SUM,
     &  copy, ierr)
      call MPI_BCAST(got, 2, MPI_DOUBLE_PRECISION, 0, copy, ierr)
      call MPI_BCAST(value, 1, MPI_INTEGER, 0, copy, ierr)
      if (rank .eq. 0) print '(i0)', value
      call MPI_FINALIZE(ierr)
      end
