/* The loaded objects: which of them are private to each rank, and their constructors and destructors.
 *
 * Each rank starts from the variables as they were before any constructor, and runs the constructors itself. For the
 * libraries that came with the program, the loader is kept from running them, since they may count processors or start
 * threads before there is a platform. Where it does run them, what they did stays with the rank that loaded the
 * library, or with rank 0. */
#pragma once

#include <stdbool.h>

struct Image;

/* Records the variables of the objects that came with the program, before their constructors run. */
void objects_notice(void);
/* Call next, if the program is to run as ranks. */
void objects_defer_constructors(void);
/* Records the objects that libc or Orrery have loaded for themselves since, which all ranks share. */
void objects_notice_shared(void);
/* Whether the executable needs Orrery's library or a layer, directly or not. */
bool objects_use_mpi(void);
/* Makes the executable, the preloaded libraries and all that they need private. Call before any rank runs. */
void objects_make_private(int argc, char** argv);
/* Whether `address` lies in a private object, and the name of the object that it lies in, or "". */
bool objects_is_private(const void* address);
const char* objects_name_at(const void* address);
/* False in the libraries of the system that Orrery calls too, which may hold a lock there. Quick. */
bool objects_may_switch_in(const void* address);
/* Whether a private object takes a symbol of that name from another. */
bool objects_use(const char* name);
/* The function that the loader finds for an object. */
void* objects_import(const struct Image* importer, const char* name);

/* Runs the constructors that the running rank is yet to run, for all that came with the program. */
void objects_construct_program(void);
/* The running rank, or a constructor before the run, is opening libraries, whose constructors the loader is about
 * to run: makes them private. */
void objects_notice_opened(void);
/* The running rank has opened the library that has this handle and dynamic section, perhaps after another rank loaded
 * it. Returns the handle for the rank, which is that of Orrery's library if it has opened a real MPI by its path. */
void* objects_finish_opening(void* handle, const void* dynamic);
/* Runs the destructors of all that the running rank has constructed. */
void objects_destruct(void);
