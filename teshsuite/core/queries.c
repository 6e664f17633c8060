/* Groups as sets, topologies, info objects, and what objects say about themselves. For 4 ranks. */
#include "check.h"

#include <string.h>

static int rank;
static MPI_Group world;

/* Frees the group. `expected` has a digit for each member. */
static void check_members(MPI_Group* group, const char* expected)
{
  int size, own, members[4];
  MPI_Group_size(*group, &size);
  CHECK(size == (int)strlen(expected));
  MPI_Group_translate_ranks(*group, size, (int[]){0, 1, 2, 3}, world, members);
  for (int i = 0; i < size; i++)
    CHECK(members[i] == expected[i] - '0');
  const char* place = strchr(expected, '0' + rank);
  MPI_Group_rank(*group, &own);
  CHECK(own == (place ? place - expected : MPI_UNDEFINED));
  MPI_Group_free(group);
}

static void check_sets(void)
{
  MPI_Group first, second, made;
  MPI_Group_incl(world, 3, (int[]){3, 0, 1}, &first);
  MPI_Group_excl(world, 1, (int[]){0}, &second);
  MPI_Group_union(first, second, &made);
  check_members(&made, "3012");
  MPI_Group_intersection(first, second, &made);
  check_members(&made, "31");
  MPI_Group_difference(second, first, &made);
  check_members(&made, "2");
  MPI_Group_range_excl(world, 1, (int[][3]){{3, 0, -2}}, &made);
  check_members(&made, "02");
  check_members(&first, "301");
  check_members(&second, "123");
}

static void check_graph(void)
{
  const int ends[] = {2, 3, 4}, edges[] = {1, 2, 0, 0}; /* a star around rank 0, without rank 3 */
  int kind, nodes, count, mapped, got_ends[3], got[4];
  MPI_Comm star;
  MPI_Graph_map(MPI_COMM_WORLD, 3, ends, edges, &mapped);
  MPI_Graph_create(MPI_COMM_WORLD, 3, ends, edges, 0, &star);
  CHECK(mapped == (rank < 3 ? rank : MPI_UNDEFINED) && (star == MPI_COMM_NULL) == (rank == 3));
  if (rank == 3)
    return;
  MPI_Topo_test(star, &kind);
  MPI_Graphdims_get(star, &nodes, &count);
  MPI_Graph_get(star, 3, 4, got_ends, got);
  CHECK(kind == MPI_GRAPH && nodes == 3 && count == 4);
  CHECK(memcmp(got_ends, ends, sizeof ends) == 0 && memcmp(got, edges, sizeof edges) == 0);
  MPI_Graph_neighbors_count(star, rank, &count);
  MPI_Graph_neighbors(star, rank, count, got);
  CHECK(rank == 0 ? count == 2 && got[0] == 1 && got[1] == 2 : count == 1 && got[0] == 0);
  MPI_Comm_free(&star);
}

static void check_grid_and_ring(void)
{
  const int sides[] = {2, 2}, periodic[] = {1, 0}, before = (rank + 3) % 4, after = (rank + 1) % 4;
  int mapped, dimensions, found, in, out, weighted;
  MPI_Comm grid, ring;
  MPI_Cart_map(MPI_COMM_WORLD, 2, sides, periodic, &mapped);
  MPI_Cart_create(MPI_COMM_WORLD, 2, sides, periodic, 0, &grid);
  MPI_Cartdim_get(grid, &dimensions);
  MPI_Cart_rank(grid, (int[]){-1, 0}, &found);
  CHECK(mapped == rank && dimensions == 2 && found == 2);
  MPI_Comm_free(&grid);

  MPI_Dist_graph_create_adjacent(MPI_COMM_WORLD, 1, &before, &rank, 1, &after, &after, MPI_INFO_NULL, 0, &ring);
  MPI_Dist_graph_neighbors_count(ring, &in, &out, &weighted);
  MPI_Neighbor_allgather(&rank, 1, MPI_INT, &found, 1, MPI_INT, ring);
  CHECK(in == 1 && out == 1 && weighted && found == before);
  MPI_Comm_free(&ring);
}

/* Frees the info object. */
static void check_value(MPI_Info* info, const char* key, const char* expected)
{
  char value[64] = "";
  MPI_Info_get_string(*info, key, &(int){sizeof value}, value, &(int){0});
  CHECK(strcmp(value, expected) == 0);
  MPI_Info_free(info);
}

static void check_info(void)
{
  MPI_Info info, copy;
  char key[MPI_MAX_INFO_KEY];
  int count, length, found;
  MPI_Info_create(&info);
  MPI_Info_set(info, "gone", "soon");
  MPI_Info_set(info, "mpi_assert_no_any_tag", "true");
  MPI_Info_dup(info, &copy);
  MPI_Info_delete(info, "gone");
  MPI_Info_get_nkeys(info, &count);
  MPI_Info_get_nthkey(info, 0, key);
  MPI_Info_get_valuelen(info, key, &length, &found);
  CHECK(count == 1 && strcmp(key, "mpi_assert_no_any_tag") == 0 && found && length == 4);
  check_value(&copy, "gone", "soon");

  MPI_Comm_set_info(MPI_COMM_SELF, info);
  MPI_Info_free(&info);
  MPI_Comm_get_info(MPI_COMM_SELF, &info);
  check_value(&info, key, "true");
  MPI_Info_dup(MPI_INFO_ENV, &info);
  check_value(&info, "maxprocs", "4");
  MPI_Info_create_env(2, (char*[]){"a", "b"}, &info);
  check_value(&info, "argv", "b");
}

static int refuse_once(MPI_Comm comm, int key, void* value, void* calls)
{
  CHECK(comm == MPI_COMM_WORLD && key != MPI_KEYVAL_INVALID && value == &rank);
  return ++*(int*)calls == 1 ? MPI_ERR_OTHER : MPI_SUCCESS;
}

static void check_deletion(void)
{
  int key, found, calls = 0;
  MPI_Errhandler handler;
  MPI_Comm_set_errhandler(MPI_COMM_WORLD, MPI_ERRORS_RETURN);
  MPI_Comm_get_errhandler(MPI_COMM_WORLD, &handler);
  CHECK(handler == MPI_ERRORS_RETURN);
  MPI_Comm_create_keyval(MPI_COMM_NULL_COPY_FN, refuse_once, &key, &calls);
  MPI_Comm_set_attr(MPI_COMM_WORLD, key, &rank);
  CHECK_ERROR(MPI_Comm_delete_attr(MPI_COMM_WORLD, key), MPI_ERR_OTHER);
  CHECK_ERROR(MPI_Comm_delete_attr(MPI_COMM_WORLD, key), MPI_SUCCESS);
  MPI_Comm_get_attr(MPI_COMM_WORLD, key, &(void*){NULL}, &found);
  MPI_Comm_free_keyval(&key);
  CHECK(calls == 2 && !found && key == MPI_KEYVAL_INVALID);
  MPI_Comm_set_errhandler(MPI_COMM_WORLD, MPI_ERRORS_ARE_FATAL);
}

static void check_file(void)
{
  const int mode = MPI_MODE_RDWR | MPI_MODE_CREATE | MPI_MODE_DELETE_ON_CLOSE;
  int got_mode, atomic;
  MPI_Info info;
  MPI_File file;
  MPI_Group group;
  MPI_Info_create(&info);
  MPI_Info_set(info, "collective_buffering", "false");
  MPI_Info_set(info, "cb_config_list", "*:2");
  CHECK_ERROR(MPI_File_open(MPI_COMM_WORLD, "queried", mode, info, &file), MPI_SUCCESS);
  MPI_Info_free(&info);
  MPI_File_get_info(file, &info);
  check_value(&info, "romio_cb_write", "disable");
  MPI_File_get_info(file, &info);
  check_value(&info, "cb_config_list", "*:2");
  MPI_File_set_atomicity(file, 1);
  MPI_File_get_atomicity(file, &atomic);
  MPI_File_get_amode(file, &got_mode);
  CHECK(atomic && got_mode == mode);
  MPI_File_get_group(file, &group);
  check_members(&group, "0123");
  MPI_File_close(&file);
}

static void check_window(void)
{
  int cells[3], found, *unit;
  MPI_Aint* size;
  MPI_Win win;
  MPI_Info info;
  MPI_Win_create(cells, sizeof cells, sizeof *cells, MPI_INFO_NULL, MPI_COMM_WORLD, &win);
  MPI_Win_get_attr(win, MPI_WIN_SIZE, &size, &found);
  MPI_Win_get_attr(win, MPI_WIN_DISP_UNIT, &unit, &found);
  CHECK(found && *size == sizeof cells && *unit == sizeof *cells);
  MPI_Win_get_info(win, &info);
  check_value(&info, "no_locks", "false");
  MPI_Win_free(&win);
}

static void check_matched_probe(void)
{
  int got = -1;
  MPI_Message message;
  MPI_Request request;
  MPI_Isend(&rank, 1, MPI_INT, rank ^ 1, 0, MPI_COMM_WORLD, &request);
  MPI_Mprobe(MPI_ANY_SOURCE, 0, MPI_COMM_WORLD, &message, MPI_STATUS_IGNORE);
  MPI_Mrecv(&got, 1, MPI_INT, &message, MPI_STATUS_IGNORE);
  MPI_Wait(&request, MPI_STATUS_IGNORE);
  CHECK(got == (rank ^ 1) && message == MPI_MESSAGE_NULL);
}

static void check_datatype(void)
{
  int integers[3];
  MPI_Aint lower, extent;
  MPI_Datatype vector, element;
  MPI_Type_vector(2, 1, -3, MPI_INT, &vector);
  MPI_Type_get_true_extent(vector, &lower, &extent);
  CHECK(lower == -3 * (MPI_Aint)sizeof(int) && extent == 4 * sizeof(int));
  MPI_Type_get_contents(vector, 3, 0, 1, integers, NULL, &element);
  CHECK(integers[0] == 2 && integers[1] == 1 && integers[2] == -3 && element == MPI_INT);
  MPI_Type_free(&vector);
}

int main(int argc, char** argv)
{
  int finalized;
  MPI_Init(&argc, &argv);
  MPI_Comm_rank(MPI_COMM_WORLD, &rank);
  MPI_Comm_group(MPI_COMM_WORLD, &world);
  check_sets();
  check_graph();
  check_grid_and_ring();
  check_info();
  check_deletion();
  check_file();
  check_window();
  check_matched_probe();
  check_datatype();
  MPI_Group_free(&world);
  MPI_Finalize();
  MPI_Finalized(&finalized);
  if (rank == 0)
    printf("finalized: %d\n", finalized);
  return 0;
}
