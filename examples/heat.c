/* Heat spreads through a square plate whose edges are held at 0. Each rank owns a band of rows. Halos travel through a
 * window, and halfway the run writes a checkpoint, forgets its state and restarts from the file.
 *
 * The plate starts as one sine mode, which the scheme damps by a known factor at each step, so the result is checked.
 * Usage: heat [POINTS_PER_SIDE [STEPS]] */
#include <math.h>
#include <mpi.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

static const double diffusion = 0.2; /* alpha dt / dx^2 */

typedef struct Band {
  int side;
  int first_row;
  int rows;
  int above, below; /* ranks */
  double* cells;    /* a halo row, its own rows, a halo row; each with a border column at both ends */
  double* next;
  double* halos; /* the window: the row from above, then the row from below */
  MPI_Win window;
} Band;

static int width(const Band* band)
{
  return band->side + 2;
}

static double* row(const Band* band, double* grid, int index)
{
  return grid + (size_t)(index + 1) * width(band);
}

static double mode(const Band* band, int index, int column)
{
  double step = M_PI / (band->side + 1);
  return sin(step * (band->first_row + index + 1)) * sin(step * column);
}

static Band create_band(int side, int rank, int size)
{
  Band band = {.side = side,
               .first_row = (int)((long)side * rank / size),
               .above = rank > 0 ? rank - 1 : MPI_PROC_NULL,
               .below = rank < size - 1 ? rank + 1 : MPI_PROC_NULL};
  band.rows = (int)((long)side * (rank + 1) / size) - band.first_row;
  band.cells = calloc((size_t)(band.rows + 2) * width(&band), sizeof(double));
  band.next = calloc((size_t)(band.rows + 2) * width(&band), sizeof(double));
  MPI_Win_allocate(2 * width(&band) * sizeof(double), sizeof(double), MPI_INFO_NULL, MPI_COMM_WORLD, &band.halos,
                   &band.window);
  memset(band.halos, 0, 2 * width(&band) * sizeof(double));
  for (int i = 0; i < band.rows; i++)
    for (int j = 1; j <= side; j++)
      row(&band, band.cells, i)[j] = mode(&band, i, j);
  return band;
}

static void exchange_halos(Band* band)
{
  int count = width(band);
  MPI_Win_fence(MPI_MODE_NOPRECEDE, band->window);
  MPI_Put(row(band, band->cells, 0), count, MPI_DOUBLE, band->above, count, count, MPI_DOUBLE, band->window);
  MPI_Put(row(band, band->cells, band->rows - 1), count, MPI_DOUBLE, band->below, 0, count, MPI_DOUBLE, band->window);
  MPI_Win_fence(MPI_MODE_NOSUCCEED, band->window);
  memcpy(row(band, band->cells, -1), band->halos, count * sizeof(double));
  memcpy(row(band, band->cells, band->rows), band->halos + count, count * sizeof(double));
}

static void advance(Band* band)
{
  exchange_halos(band);
  for (int i = 0; i < band->rows; i++) {
    const double *up = row(band, band->cells, i - 1), *here = up + width(band), *down = here + width(band);
    double* result = row(band, band->next, i);
    for (int j = 1; j <= band->side; j++)
      result[j] = here[j] + diffusion * (up[j] + down[j] + here[j - 1] + here[j + 1] - 4 * here[j]);
  }
  double* old = band->cells;
  band->cells = band->next;
  band->next = old;
}

static void restart_from_checkpoint(Band* band, const char* path)
{
  double* own = row(band, band->cells, 0);
  int count = band->rows * width(band);
  MPI_Offset offset = (MPI_Offset)band->first_row * width(band) * (MPI_Offset)sizeof(double);
  MPI_File file;
  MPI_File_set_errhandler(MPI_FILE_NULL, MPI_ERRORS_ARE_FATAL);
  MPI_File_open(MPI_COMM_WORLD, path, MPI_MODE_CREATE | MPI_MODE_WRONLY, MPI_INFO_NULL, &file);
  MPI_File_set_size(file, 0);
  MPI_File_write_at_all(file, offset, own, count, MPI_DOUBLE, MPI_STATUS_IGNORE);
  MPI_File_close(&file);

  memset(own, 0, count * sizeof(double));
  MPI_File_open(MPI_COMM_WORLD, path, MPI_MODE_RDONLY, MPI_INFO_NULL, &file);
  MPI_File_read_at_all(file, offset, own, count, MPI_DOUBLE, MPI_STATUS_IGNORE);
  MPI_File_close(&file);
}

/* Returns whether the plate is the starting mode, damped. */
static int report(const Band* band, int steps, int rank)
{
  double damping = pow(1 - 8 * diffusion * pow(sin(M_PI / (2 * (band->side + 1))), 2), steps);
  double peak_and_error[2] = {0, 0};
  for (int i = 0; i < band->rows; i++)
    for (int j = 1; j <= band->side; j++) {
      double value = row(band, band->cells, i)[j];
      peak_and_error[0] = fmax(peak_and_error[0], value);
      peak_and_error[1] = fmax(peak_and_error[1], fabs(value - damping * mode(band, i, j)));
    }
  MPI_Allreduce(MPI_IN_PLACE, peak_and_error, 2, MPI_DOUBLE, MPI_MAX, MPI_COMM_WORLD);
  int right = peak_and_error[1] < 1e-10;
  if (rank == 0)
    printf("heat: the peak is %.6f after %d steps, which %s the exact solution\n", peak_and_error[0], steps,
           right ? "matches" : "DOES NOT match");
  return right;
}

int main(int argc, char** argv)
{
  int rank, size;
  MPI_Init(&argc, &argv);
  MPI_Comm_rank(MPI_COMM_WORLD, &rank);
  MPI_Comm_size(MPI_COMM_WORLD, &size);
  int side = argc > 1 ? atoi(argv[1]) : 1024, steps = argc > 2 ? atoi(argv[2]) : 100;
  if (side < size || steps < 0) {
    if (rank == 0)
      fprintf(stderr, "usage: heat [POINTS_PER_SIDE [STEPS]], with at least a row for each rank\n");
    MPI_Finalize();
    return 2;
  }

  Band band = create_band(side, rank, size);
  for (int step = 0; step < steps; step++) {
    if (step == steps / 2)
      restart_from_checkpoint(&band, "heat.checkpoint");
    advance(&band);
  }
  int right = report(&band, steps, rank);

  MPI_Win_free(&band.window);
  free(band.cells);
  free(band.next);
  MPI_Finalize();
  return !right;
}
