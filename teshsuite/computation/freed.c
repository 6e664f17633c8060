/* Prints whether libc has put off merging the small blocks that the ranks have freed. */
#include "check.h"

#include <malloc.h>
#include <stdlib.h>

int main(int argc, char** argv)
{
  enum { BLOCKS = 100 };
  void* volatile blocks[BLOCKS];
  int rank;
  MPI_Init(&argc, &argv);
  MPI_Comm_rank(MPI_COMM_WORLD, &rank);
  for (int i = 0; i < BLOCKS; i++)
    blocks[i] = malloc(32);
  for (int i = 0; i < BLOCKS; i++)
    free(blocks[i]);
  if (rank == 0)
    puts(mallinfo2().smblks > 0 ? "put off" : "merged");
  MPI_Finalize();
  return 0;
}
