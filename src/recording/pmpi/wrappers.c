/* The functions that the program's calls reach. This file does not see mpi.h, so it does not matter which of them an
 * MPI has, or how it declares them.
 *
 * Open MPI's Fortran routines, and some of MPICH's, call the PMPI_ functions of C. So those are caught too, and the
 * Fortran routines only to learn the place that they were called from. */
#include "base/macros.h"
#include "recording/pmpi/profiler.h"

#include <dlfcn.h>
#include <stdio.h>
#include <stdlib.h>

__thread const void* profiler_fortran_site;

/* A library that was opened for one module alone, as Python's are, is found through that module. */
void* real_function(const char* name, const void* caller)
{
  Dl_info object;
  void* function = dlsym(RTLD_NEXT, name);
  void* module = !function && dladdr(caller, &object) ? dlopen(object.dli_fname, RTLD_LAZY | RTLD_NOLOAD) : NULL;
  function = module ? dlsym(module, name) : function;
  if (function && function != dlsym(RTLD_DEFAULT, name))
    return function;
  fprintf(stderr, "orrery: error: the MPI that the recorder was built for has no %s\n", name);
  abort();
}

#define PROFILER_FOR_ALL profiler_call
#define PROFILER_FOR_POLL profiler_poll
#define WRAP_C(name, kind)                                                                                             \
  static int wrap_##name(kind##_ARGUMENTS(AS_PARAMETER))                                                               \
  {                                                                                                                    \
    return PROFILER_FOR_##kind(CALL_##name, (intptr_t[MOST_FIELDS]){kind##_ARGUMENTS(AS_ARGUMENT)},                    \
                               __builtin_return_address(0));                                                           \
  }                                                                                                                    \
  EXPORT __typeof__(wrap_##name)(name) __attribute__((alias("wrap_" #name)));                                          \
  EXPORT __typeof__(wrap_##name) P##name __attribute__((alias("wrap_" #name)));

EACH_RECORDED_CALL(WRAP_C)

/* Fortran adds the error code, and the length of each string. */
#define FORTRAN_ARGUMENTS(X) ALL_ARGUMENTS(X), X(13)

typedef void FortranRoutine(FORTRAN_ARGUMENTS(AS_PARAMETER));

static void call_fortran(FortranRoutine** routine, const char* name, const intptr_t* arguments, const void* site)
{
#define AS_ITEM(index) arguments[index]
  if (!*routine)
    *routine = (FortranRoutine*)real_function(name, site);
  const void* outer = profiler_fortran_site;
  profiler_fortran_site = outer ? outer : site;
  (*routine)(FORTRAN_ARGUMENTS(AS_ITEM));
  profiler_fortran_site = outer;
}

#define WRAP_ROUTINE(name)                                                                                             \
  EXPORT FortranRoutine name;                                                                                          \
  void name(FORTRAN_ARGUMENTS(AS_PARAMETER))                                                                           \
  {                                                                                                                    \
    static FortranRoutine* routine;                                                                                    \
    call_fortran(&routine, #name, (intptr_t[]){FORTRAN_ARGUMENTS(AS_ARGUMENT)}, __builtin_return_address(0));          \
  }
#define WRAP_FORTRAN(name) WRAP_ROUTINE(name##_) WRAP_ROUTINE(name##_f08_) WRAP_ROUTINE(name##_f08ts_)

EACH_FORTRAN_NAME(WRAP_FORTRAN)

static int wrap_abort(intptr_t comm, intptr_t code)
{
  profiler_flush();
  return ((__typeof__(&wrap_abort))real_function("PMPI_Abort", __builtin_return_address(0)))(comm, code);
}

EXPORT __typeof__(wrap_abort) MPI_Abort __attribute__((alias("wrap_abort")));
EXPORT __typeof__(wrap_abort) PMPI_Abort __attribute__((alias("wrap_abort")));

/* The MPI's own does nothing, and is not called. Fortran's has no error code. */
EXPORT int MPI_Pcontrol(int level, ...);
EXPORT void mpi_pcontrol_(const int* level);
EXPORT __typeof__(mpi_pcontrol_) mpi_pcontrol_f08_ __attribute__((alias("mpi_pcontrol_")));

int MPI_Pcontrol(int level, ...)
{
  profiler_begin_phase(level);
  return 0;
}

void mpi_pcontrol_(const int* level)
{
  profiler_begin_phase(*level);
}
