#include "runtime/launch/stacks.h"

#include "base/log.h"
#include "base/option.h"
#include "runtime/loader/objects.h"

#include <sys/resource.h>

OPTION(stack_size, .name = "orrery/stack-size", .type = OPTION_INTEGER, .unit = UNIT_BYTES, .preset = "8MiB",
       .help = "The stack of each rank, paid for only when touched. The preset is what Linux gives a process.");
OPTION(sharing, .name = "orrery/stacks", .type = OPTION_CHOICE,
       .choices = (const char* const[]){"auto", "own", "shared", NULL}, .preset = "auto",
       .help = "Whether each rank has a stack of its own, or all run on one whose used part is copied at a switch, "
               "which takes less memory. With auto, more than 65,536 ranks share one.");

enum { STACKS_AUTO, STACKS_OWN, STACKS_SHARED };
enum { SMALLEST_STACK = 64 << 10, MOST_OWN_STACKS = 65536 };

void __asan_init(void) __attribute__((weak));

/* Under ulimit -v, stacks of the preset size get at most half of the address space. */
static size_t stack_size_for(int count)
{
  struct rlimit space;
  getrlimit(RLIMIT_AS, &space);
  size_t size = stack_size.integer;
  if (stack_size.source == OPTION_PRESET && space.rlim_cur / 2 / count < size) {
    size = MAX(space.rlim_cur / 2 / count, SMALLEST_STACK);
    log_warning("ulimit -v leaves each rank a stack of %s; orrery/stack-size sets another size",
                units_format((double)size, UNIT_BYTES).text);
  }
  return MAX(size, SMALLEST_STACK);
}

/* AddressSanitizer keeps marks for the frames at an address. A program with coroutines of its own may give them stacks
 * among its local variables, which hides where its frames end. */
static bool should_share(int count)
{
  if (sharing.choice == STACKS_SHARED && __asan_init)
    log_warning("orrery/stacks:shared is ignored under AddressSanitizer");
  if (sharing.choice == STACKS_OWN || __asan_init)
    return false;
  return sharing.choice == STACKS_SHARED ||
         (count > MOST_OWN_STACKS && !objects_use("makecontext") && !objects_use("make_fcontext"));
}

void job_reserve_stacks(const Job* job)
{
  sim_tasks_reserve(job->size, stack_size_for(job->size), job->first_id == 0 && should_share(job->size));
}
