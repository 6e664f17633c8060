/* Starts one task for each amount of work, all on the platform's first host, and prints when each has done it.
 * Usage: compute PLATFORM FLOPS... */
#include "base/memory.h"
#include "base/option.h"
#include "sim/cpu/cpu.h"
#include "sim/kernel/task.h"

#include <stdio.h>
#include <stdlib.h>

static SimTask** tasks;

static void work(void* flops)
{
  sim_compute(sim_host_at(0), NULL, 0, atof(flops), 0);
  printf("%s flops at %.6f\n", (char*)flops, sim_now);
}

static void ignore_switch(UNUSED void* data) {}

static void finish(void)
{
  exit(0);
}

int main(int argc, char** argv)
{
  options_reset();
  sim_platform_load(argv[1], 0, NULL);
  tasks = NEW_ARRAY(SimTask*, argc);
  sim_tasks_reserve(argc - 2, 1 << 20, false);
  for (int i = 2; i < argc; i++)
    tasks[i] = sim_task_start(work, argv[i]);
  sim_run(&(SimHooks){.switch_to = ignore_switch, .idle = finish});
}
