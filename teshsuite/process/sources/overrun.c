/* Given an argument, rank 1 writes past a global array. */
#include <mpi.h>

int values[8];

int main(int argc, char** argv)
{
  int rank;
  MPI_Init(&argc, &argv);
  MPI_Comm_rank(MPI_COMM_WORLD, &rank);
  MPI_Bcast(values, 8, MPI_INT, 0, MPI_COMM_WORLD);
  ((volatile int*)values)[6 + rank * argc] = 1;
  MPI_Barrier(MPI_COMM_WORLD);
  MPI_Finalize();
}
