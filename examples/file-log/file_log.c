/* A profiling tool in standard MPI, after the idea of MPE's logging library. It records when each MPI_File_ call begins
 * and ends on each rank, and MPI_Finalize writes these states to file-log.csv, or to the file that FILE_LOG names.
 *
 *   smpicc program.c file_log.c                            linked in
 *   smpicc -shared -fPIC file_log.c -o libfile_log.so      or preloaded:
 *   LD_PRELOAD=./libfile_log.so smpirun -np 4 ./program
 */
#include <mpi.h>
#include <stdio.h>
#include <stdlib.h>

static FILE* states;
static char* text;
static size_t length;

static void open_log(void)
{
  if (!states && !(states = open_memstream(&text, &length)))
    PMPI_Abort(MPI_COMM_WORLD, EXIT_FAILURE);
}

static void log_state(const char* call, double begin, double end)
{
  int rank;
  PMPI_Comm_rank(MPI_COMM_WORLD, &rank);
  open_log();
  fprintf(states, "%d,%s,%.9f,%.9f\n", rank, call, begin, end);
}

int MPI_Finalize(void)
{
  static const char heading[] = "rank,call,begin,end\n";
  const char* path = getenv("FILE_LOG") ? getenv("FILE_LOG") : "file-log.csv";
  int rank;
  MPI_File file;
  PMPI_Comm_rank(MPI_COMM_WORLD, &rank);
  open_log();
  fclose(states);
  if (PMPI_File_open(MPI_COMM_WORLD, path, MPI_MODE_CREATE | MPI_MODE_WRONLY, MPI_INFO_NULL, &file) == MPI_SUCCESS) {
    PMPI_File_set_errhandler(file, MPI_ERRORS_ARE_FATAL);
    PMPI_File_set_size(file, 0);
    PMPI_File_write_ordered(file, heading, rank == 0 ? (int)sizeof heading - 1 : 0, MPI_CHAR, MPI_STATUS_IGNORE);
    PMPI_File_write_ordered(file, text, (int)length, MPI_CHAR, MPI_STATUS_IGNORE);
    PMPI_File_close(&file);
  } else if (rank == 0) {
    fprintf(stderr, "file_log: cannot write %s\n", path);
  }
  free(text);
  return PMPI_Finalize();
}

/* NOLINTBEGIN(bugprone-macro-parentheses): the arguments are lists of parameters */
/* clang-format off */
#define WRAP(call, parameters, arguments) \
  int MPI_File_##call parameters \
  { \
    double begin = PMPI_Wtime(); \
    int error = PMPI_File_##call arguments; \
    log_state("MPI_File_" #call, begin, PMPI_Wtime()); \
    return error; \
  }

/* The calls that move data have few shapes. `Data` is void or const void, and `Last` a status or a request. */
#define ACCESS(call, Data, Count, Last) \
  WRAP(call, (MPI_File f, Data* data, Count count, MPI_Datatype type, Last* last), (f, data, count, type, last))
#define ACCESS_AT(call, Data, Count, Last) \
  WRAP(call, (MPI_File f, MPI_Offset at, Data* data, Count count, MPI_Datatype type, Last* last), \
       (f, at, data, count, type, last))
#define BEGIN(call, Data, Count) \
  WRAP(call, (MPI_File f, Data* data, Count count, MPI_Datatype type), (f, data, count, type))
#define END(call, Data) WRAP(call, (MPI_File f, Data* data, MPI_Status* status), (f, data, status))

#define ACCESSES(verb, Data, Count, suffix) \
  ACCESS(verb##suffix, Data, Count, MPI_Status) \
  ACCESS(verb##_all##suffix, Data, Count, MPI_Status) \
  ACCESS(verb##_shared##suffix, Data, Count, MPI_Status) \
  ACCESS(verb##_ordered##suffix, Data, Count, MPI_Status) \
  ACCESS(i##verb##suffix, Data, Count, MPI_Request) \
  ACCESS(i##verb##_all##suffix, Data, Count, MPI_Request) \
  ACCESS(i##verb##_shared##suffix, Data, Count, MPI_Request) \
  ACCESS_AT(verb##_at##suffix, Data, Count, MPI_Status) \
  ACCESS_AT(verb##_at_all##suffix, Data, Count, MPI_Status) \
  ACCESS_AT(i##verb##_at##suffix, Data, Count, MPI_Request) \
  ACCESS_AT(i##verb##_at_all##suffix, Data, Count, MPI_Request) \
  BEGIN(verb##_all_begin##suffix, Data, Count) \
  BEGIN(verb##_ordered_begin##suffix, Data, Count) \
  WRAP(verb##_at_all_begin##suffix, (MPI_File f, MPI_Offset at, Data* data, Count count, MPI_Datatype type), \
       (f, at, data, count, type))
/* NOLINTEND(bugprone-macro-parentheses) */

ACCESSES(read, void, int, )
ACCESSES(write, const void, int, )
END(read_all_end, void)
END(read_at_all_end, void)
END(read_ordered_end, void)
END(write_all_end, const void)
END(write_at_all_end, const void)
END(write_ordered_end, const void)

#if MPI_VERSION >= 4
ACCESSES(read, void, MPI_Count, _c)
ACCESSES(write, const void, MPI_Count, _c)
WRAP(get_type_extent_c, (MPI_File f, MPI_Datatype type, MPI_Count* extent), (f, type, extent))
#endif

WRAP(open, (MPI_Comm comm, const char* name, int mode, MPI_Info info, MPI_File* f), (comm, name, mode, info, f))
WRAP(close, (MPI_File* f), (f))
WRAP(delete, (const char* name, MPI_Info info), (name, info))
WRAP(sync, (MPI_File f), (f))
WRAP(preallocate, (MPI_File f, MPI_Offset size), (f, size))
WRAP(set_size, (MPI_File f, MPI_Offset size), (f, size))
WRAP(get_size, (MPI_File f, MPI_Offset* size), (f, size))
WRAP(get_group, (MPI_File f, MPI_Group* group), (f, group))
WRAP(get_amode, (MPI_File f, int* mode), (f, mode))
WRAP(set_info, (MPI_File f, MPI_Info info), (f, info))
WRAP(get_info, (MPI_File f, MPI_Info* info), (f, info))
WRAP(set_atomicity, (MPI_File f, int flag), (f, flag))
WRAP(get_atomicity, (MPI_File f, int* flag), (f, flag))
WRAP(set_view, (MPI_File f, MPI_Offset at, MPI_Datatype etype, MPI_Datatype type, const char* rep, MPI_Info info),
     (f, at, etype, type, rep, info))
WRAP(get_view, (MPI_File f, MPI_Offset* at, MPI_Datatype* etype, MPI_Datatype* type, char* rep),
     (f, at, etype, type, rep))
WRAP(get_type_extent, (MPI_File f, MPI_Datatype type, MPI_Aint* extent), (f, type, extent))
WRAP(get_byte_offset, (MPI_File f, MPI_Offset at, MPI_Offset* bytes), (f, at, bytes))
WRAP(seek, (MPI_File f, MPI_Offset by, int whence), (f, by, whence))
WRAP(seek_shared, (MPI_File f, MPI_Offset by, int whence), (f, by, whence))
WRAP(get_position, (MPI_File f, MPI_Offset* at), (f, at))
WRAP(get_position_shared, (MPI_File f, MPI_Offset* at), (f, at))
WRAP(create_errhandler, (MPI_File_errhandler_function* function, MPI_Errhandler* handler), (function, handler))
WRAP(set_errhandler, (MPI_File f, MPI_Errhandler handler), (f, handler))
WRAP(get_errhandler, (MPI_File f, MPI_Errhandler* handler), (f, handler))
WRAP(call_errhandler, (MPI_File f, int code), (f, code))
/* clang-format on */
