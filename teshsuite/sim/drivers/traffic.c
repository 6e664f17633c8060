/* Starts seeded random transfers at random moments, and prints when each started and how long it took.
 * Usage: traffic PLATFORM TRANSFERS HOSTS SECONDS [OPTION:VALUE]...
 * The transfers are among HOSTS hosts spread over the platform, and start within SECONDS. With HOSTS as N:M,
 * seven in eight go to only M hosts. */
#include "base/log.h"
#include "base/memory.h"
#include "base/option.h"
#include "sim/kernel/task.h"
#include "sim/network/transfer.h"

#include <math.h>
#include <stdio.h>
#include <string.h>

typedef struct Transfer {
  SimHost* from;
  SimHost* to;
  double bytes;
  double start;
  double end;
} Transfer;

static Transfer* transfers;
static int transfer_count;

static bool assign(const char* name, const char* value, OptionSource source)
{
  Option* option = option_find(name);
  char* complaint = option ? option_assign(option, value, source) : NULL;
  if (complaint)
    log_fatal("%s", complaint);
  return option;
}

/* The options of the rooms above are not linked in. */
static bool read_config(const char* name, const char* value)
{
  assign(name, value, OPTION_FROM_PLATFORM);
  return true;
}

static void arrive(void* data)
{
  ((Transfer*)data)->end = sim_now;
}

static void depart(void* data)
{
  Transfer* transfer = data;
  transfer->start = sim_now;
  sim_transfer(&(SimTransfer){transfer->from, transfer->to, .bytes = transfer->bytes}, arrive, transfer);
}

static void report(void)
{
  for (const Transfer* transfer = transfers; transfer < transfers + transfer_count; transfer++)
    printf("%s %s %.0f %.12f %.12f\n", sim_host_name(transfer->from), sim_host_name(transfer->to), transfer->bytes,
           transfer->start, transfer->end - transfer->start);
  exit(0);
}

static SimHost* random_host(long among)
{
  among = MIN(among, sim_host_count());
  return sim_host_at((int)(lrand48() % among * sim_host_count() / among));
}

int main(int argc, char** argv)
{
  options_reset();
  for (int i = 5; i < argc; i++) {
    const char* name = strsep(&argv[i], ":");
    if (!argv[i] || (!assign(name, argv[i], OPTION_FROM_USER) && !sim_configure(name, argv[i])))
      log_fatal("no option %s", name);
  }
  sim_platform_load(argv[1], 0, read_config);

  srand48(1);
  transfer_count = atoi(argv[2]);
  transfers = NEW_ARRAY(Transfer, transfer_count);
  for (Transfer* transfer = transfers; transfer < transfers + transfer_count; transfer++) {
    transfer->from = random_host(atoi(argv[3]));
    const char* few = strchr(argv[3], ':');
    transfer->to = random_host(atoi(few && lrand48() % 8 ? few + 1 : argv[3]));
    transfer->bytes = floor(exp2(4 + 18 * drand48()));
    sim_after(drand48() * atof(argv[4]), depart, transfer);
  }
  sim_run(&(SimHooks){.idle = report});
}
