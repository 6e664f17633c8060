/* Makes the calls that cases.py prints, on one rank, and reports each that does not fail as it should.
 * Every parameter of MPI is an integer or a pointer, so all functions can be called through one type. */
#define _GNU_SOURCE
#include "check.h"

#include <dlfcn.h>
#include <stdlib.h>
#include <string.h>

enum { MOST_ARGUMENTS = 13, CELLS = 256 };

typedef int Function(intptr_t, intptr_t, intptr_t, intptr_t, intptr_t, intptr_t, intptr_t, intptr_t, intptr_t, intptr_t,
                     intptr_t, intptr_t, intptr_t);

static struct {
  MPI_Comm comm;
  MPI_Datatype type;
  MPI_Datatype stale;
  MPI_File file;
  MPI_Group group;
  MPI_Info info;
  MPI_Request request;
  MPI_Session session;
  MPI_Win win;
} made;

static void make_objects(void)
{
  MPI_Comm_set_errhandler(MPI_COMM_WORLD, MPI_ERRORS_RETURN);
  MPI_Cart_create(MPI_COMM_WORLD, 1, (int[]){1}, (int[]){1}, 0, &made.comm);
  MPI_Type_dup(MPI_INT, &made.type);
  made.stale = made.type;
  MPI_Type_free(&made.type);
  MPI_Type_dup(MPI_INT, &made.type);
  MPI_File_open(MPI_COMM_WORLD, "file", MPI_MODE_CREATE | MPI_MODE_RDWR, MPI_INFO_NULL, &made.file);
  MPI_Comm_group(MPI_COMM_WORLD, &made.group);
  MPI_Info_create(&made.info);
  MPI_Recv_init(NULL, 0, MPI_BYTE, 0, 0, MPI_COMM_WORLD, &made.request);
  MPI_Session_init(MPI_INFO_NULL, MPI_ERRORS_RETURN, &made.session);
  MPI_Win_create_dynamic(MPI_INFO_NULL, MPI_COMM_WORLD, &made.win);
  MPI_Win_set_errhandler(made.win, MPI_ERRORS_RETURN);
}

static intptr_t value_of(const char* word)
{
  const struct {
    const char* name;
    const void* handle;
  } handles[] = {{"Comm", made.comm},
                 {"Datatype", made.type},
                 {"Errhandler", MPI_ERRORS_RETURN},
                 {"File", made.file},
                 {"Group", made.group},
                 {"Info", made.info},
                 {"Message", MPI_MESSAGE_NO_PROC},
                 {"Op", MPI_SUM},
                 {"Request", made.request},
                 {"Session", made.session},
                 {"Win", made.win},
                 {"stale", made.stale}};
  for (size_t i = 0; i < sizeof handles / sizeof *handles; i++)
    if (strcmp(word, handles[i].name) == 0)
      return (intptr_t)handles[i].handle;
  return strtol(word, NULL, 10);
}

static intptr_t argument_of(const char* word, intptr_t cells[CELLS])
{
  if (*word != '&' && !strstr(word, "-ones"))
    return value_of(word);
  intptr_t filling = *word == '&' ? value_of(word + 1) : strcmp(word, "int-ones") == 0 ? 1L << 32 | 1 : 1;
  for (int i = 0; i < CELLS; i++)
    cells[i] = filling;
  return (intptr_t)cells;
}

/* Returns whether it failed with the right class, and named the argument. */
static int call(char* line)
{
  static intptr_t cells[MOST_ARGUMENTS][CELLS];
  const char *name = strtok(line, " "), *argument = strtok(NULL, " ");
  int expected = atoi(strtok(NULL, " ")), length;
  intptr_t a[MOST_ARGUMENTS] = {0};
  const char* word;
  for (int i = 0; (word = strtok(NULL, " \n")); i++)
    a[i] = argument_of(word, cells[i]);
  Function* function = (Function*)dlsym(RTLD_DEFAULT, name);
  int error = function(a[0], a[1], a[2], a[3], a[4], a[5], a[6], a[7], a[8], a[9], a[10], a[11], a[12]);
  char text[MPI_MAX_ERROR_STRING];
  MPI_Error_string(error, text, &length);
  if (error && (!expected || class_of(error) == expected) && strstr(text, argument))
    return 1;
  printf("%s with a bad %s, for class %d: %s\n", name, argument, expected, text);
  return 0;
}

int main(int argc, char** argv)
{
  MPI_Init(&argc, &argv);
  make_objects();
  int refused = 0;
  for (char line[512]; fgets(line, sizeof line, stdin);)
    refused += call(line);
  printf("%s calls were refused\n", refused > 5000 ? "over 5000" : "too few");
  MPI_Finalize();
}
