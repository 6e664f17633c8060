/* Ranks that drift apart: seeded random partners, sizes and delays, so that no two transfers end at one instant.
 * Rank 0 prints "drift ok SECONDS", or "drift wrong ..." and the exit status is 1.
 * Usage: drift ITERATIONS */
#include <mpi.h>
#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>
#include <unistd.h>

enum { MOST_WORDS = 4096, MOST_MICROSECONDS = 20, PARTNERS = 2 };

/* The same on every rank (splitmix64). */
static uint64_t mix(uint64_t round, uint64_t who)
{
  uint64_t z = (round << 32 | who) * 0x9e3779b97f4a7c15U;
  z = (z ^ z >> 30) * 0xbf58476d1ce4e5b9U;
  z = (z ^ z >> 27) * 0x94d049bb133111ebU;
  return z ^ z >> 31;
}

int main(int argc, char** argv)
{
  int rank, size;
  MPI_Init(&argc, &argv);
  MPI_Comm_rank(MPI_COMM_WORLD, &rank);
  MPI_Comm_size(MPI_COMM_WORLD, &size);
  int iterations = argc > 1 ? atoi(argv[1]) : 1;
  uint64_t(*in)[MOST_WORDS] = calloc(2 * PARTNERS, sizeof *in), (*out)[MOST_WORDS] = in + PARTNERS;
  long wrong = 0, all_wrong = 0;

  for (int round = 0; round < iterations * PARTNERS; round += PARTNERS) {
    MPI_Request requests[2 * PARTNERS];
    int sources[PARTNERS];
    usleep(1 + mix(round, size + 1 + rank) % MOST_MICROSECONDS);
    for (int p = 0; p < PARTNERS; p++) {
      int shift = (int)(mix(round + p, size) % size), words = 1 + (int)(mix(round + p, rank) % MOST_WORDS);
      sources[p] = (rank + size - shift) % size;
      out[p][words - 1] = mix(round + p, rank);
      MPI_Irecv(in[p], MOST_WORDS, MPI_UINT64_T, sources[p], p, MPI_COMM_WORLD, &requests[p]);
      MPI_Isend(out[p], words, MPI_UINT64_T, (rank + shift) % size, p, MPI_COMM_WORLD, &requests[PARTNERS + p]);
    }
    MPI_Waitall(2 * PARTNERS, requests, MPI_STATUSES_IGNORE);
    for (int p = 0; p < PARTNERS; p++)
      wrong += in[p][mix(round + p, sources[p]) % MOST_WORDS] != mix(round + p, sources[p]);
  }

  double seconds = MPI_Wtime(), longest = 0;
  MPI_Reduce(&wrong, &all_wrong, 1, MPI_LONG, MPI_SUM, 0, MPI_COMM_WORLD);
  MPI_Reduce(&seconds, &longest, 1, MPI_DOUBLE, MPI_MAX, 0, MPI_COMM_WORLD);
  if (rank == 0)
    printf("drift %s %.9f\n", all_wrong ? "wrong" : "ok", longest);
  free(in);
  MPI_Finalize();
  return all_wrong != 0;
}
