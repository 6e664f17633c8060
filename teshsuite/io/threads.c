/* Files from the threads of a rank. Usage: threads CASE */
#define _GNU_SOURCE
#include "cases.h"

#include <fcntl.h>
#include <pthread.h>
#include <sys/file.h>
#include <unistd.h>

enum { THREADS = TARGETS, LINES = 2000, LETTERS = 50000 };

static int files[THREADS];
static FILE *stream, *letters;

static void in_threads(void* (*routine)(void* index))
{
  pthread_t threads[THREADS];
  for (intptr_t i = 0; i < THREADS; i++)
    CHECK(pthread_create(&threads[i], NULL, routine, (void*)i) == 0);
  for (int i = 0; i < THREADS; i++)
    CHECK(pthread_join(threads[i], NULL) == 0);
}

static void* write_own(void* index)
{
  static const char bytes[STRIPE];
  double began = MPI_Wtime();
  CHECK(write(files[(intptr_t)index], bytes, STRIPE) == STRIPE);
  CHECK_TIME(MPI_Wtime() - began, round_trip(write_time(STRIPE)));
  return NULL;
}

/* Each file has a target of its own, so the writes overlap. */
static void overlap(void)
{
  for (int i = 0; i < THREADS; i++)
    files[i] = creat((char[]){(char)('a' + i), '\0'}, 0666);
  line_up();
  in_threads(write_own);
  CHECK(lap() < 1.1 * round_trip(write_time(STRIPE)));
}

static void* print_lines(void* index)
{
  for (int i = 0; i < LINES; i++)
    fprintf(stream, "%d\n", (int)(intptr_t)index * LINES + i);
  for (int i = 0; i < LETTERS; i++)
    putc('x', letters);
  return NULL;
}

/* A thread holds the stream's lock while its write takes time. */
static void one_stream(void)
{
  char name[32];
  snprintf(name, sizeof name, "lines-%d", rank);
  stream = fopen(name, "w");
  snprintf(name, sizeof name, "letters-%d", rank);
  letters = fopen(name, "w");
  MPI_Barrier(MPI_COMM_WORLD); /* all are open before the first thread starts */
  in_threads(print_lines);
  CHECK(fcloseall() == 0 && lseek(fileno(letters), 0, SEEK_END) == (off_t)THREADS * LETTERS);
  CHECK(fclose(stream) == 0);
}

static void* count_up(void* unused)
{
  int file = open("count", O_RDWR | O_CREAT, 0666), count = 0;
  CHECK(flock(file, LOCK_EX) == 0 && pread(file, &count, sizeof count, 0) >= 0);
  count++;
  CHECK(pwrite(file, &count, sizeof count, 0) == sizeof count && close(file) == 0);
  return unused;
}

static void locks(void)
{
  in_threads(count_up);
  MPI_Barrier(MPI_COMM_WORLD);
  int count;
  CHECK(read(open("count", O_RDONLY), &count, sizeof count) == sizeof count && count == THREADS * size);
}

static void* write_for_ever(void* file)
{
  while (pwrite(*(int*)file, "x", 1, 0) == 1)
    continue;
  return NULL;
}

/* One writer is cancelled, and the other is still in its call when the rank ends. */
static void endless(void)
{
  pthread_t threads[2];
  void* result;
  files[0] = creat("endless", 0666);
  for (int i = 0; i < 2; i++)
    CHECK(pthread_create(&threads[i], NULL, write_for_ever, files) == 0);
  usleep(10000);
  CHECK(pthread_cancel(threads[0]) == 0 && pthread_join(threads[0], &result) == 0 && result == PTHREAD_CANCELED);
  usleep(10000 * rank);
}

int main(int argc, char** argv)
{
  static const Case cases[] = {CASE(overlap), CASE(one_stream), CASE(locks), CASE(endless), {0}};
  int provided;
  MPI_Init_thread(&argc, &argv, MPI_THREAD_MULTIPLE, &provided);
  run_case(cases, argv[1]);
  MPI_Finalize();
  return 0;
}
