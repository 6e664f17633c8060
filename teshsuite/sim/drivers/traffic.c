/* Starts seeded random transfers at random moments, and prints when each started and how long it took.
 * Usage: traffic PLATFORM TRANSFERS HOSTS SECONDS [OPTION:VALUE]...
 * The transfers are among HOSTS hosts spread over the platform, and start within SECONDS. With HOSTS as N:M,
 * seven in eight go to only M hosts. With SECONDS as S:R they start in R rounds, at even intervals. A round has the
 * hosts of the one before the last, and half of them its sizes too, which are few. */
#include "base/memory.h"
#include "loading.h"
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

static void put_in_round(Transfer* transfer, int rounds, double seconds)
{
  int size = transfer_count / rounds, round = (int)(transfer - transfers) / size;
  if (round >= 2) {
    transfer->from = transfer[-2 * size].from;
    transfer->to = transfer[-2 * size].to;
  }
  transfer->bytes = round % 4 >= 2 ? transfer[-2 * size].bytes : 70000 * (double)(1 + lrand48() % 3);
  sim_after(round * seconds / rounds, depart, transfer);
}

int main(int argc, char** argv)
{
  (void)argc;
  load_platform(argv[1], argv + 5);

  srand48(1);
  const char* rounds = strchr(argv[4], ':');
  transfer_count = atoi(argv[2]);
  transfers = NEW_ARRAY(Transfer, transfer_count);
  for (Transfer* transfer = transfers; transfer < transfers + transfer_count; transfer++) {
    transfer->from = random_host(atoi(argv[3]));
    const char* few = strchr(argv[3], ':');
    transfer->to = random_host(atoi(few && lrand48() % 8 ? few + 1 : argv[3]));
    transfer->bytes = floor(exp2(4 + 18 * drand48()));
    if (rounds)
      put_in_round(transfer, atoi(rounds + 1), atof(argv[4]));
    else
      sim_after(drand48() * atof(argv[4]), depart, transfer);
  }
  sim_run(&(SimHooks){.idle = report});
}
