/* The outermost stages of the collectives whose algorithms work on packed data. They pack the user's buffers unless
 * those are dense, call the chosen algorithm, and unpack. Those for intercommunicators go through rank 0 of a group. */
#pragma once

#include "mpi/coll/stage.h"

/* The root's buffer is `send`, and the others' is `receive`. */
bool bcast_intra(Stage* stage);
bool bcast_inter(Stage* stage);

/* `starts` gives the cuts, unless all blocks are alike. */
bool allgather_intra(Stage* stage);
bool allgather_inter(Stage* stage);
bool allgatherv_inter(Stage* stage);

/* With MPI_IN_PLACE, `send` has been set to the receive buffer. */
bool reduce_intra(Stage* stage);
bool reduce_inter(Stage* stage);
bool allreduce_intra(Stage* stage);
bool allreduce_inter(Stage* stage);
bool reduce_scatter_intra(Stage* stage);
bool reduce_scatter_inter(Stage* stage);
bool scan_intra(Stage* stage);
bool exscan_intra(Stage* stage);

bool barrier_inter(Stage* stage);

/* Shared by the two files of first steps. */

/* Sets the stage's data to room for `count` blocks of `receive`, and its cuts to theirs. */
void stage_prepare_gathering(Stage* stage, int count);
void stage_store_gathered(const Stage* stage, int count);
/* Sets the stage's data to a packed copy of `send`, in the receive buffer if that is to get the result. */
void stage_prepare_reduction(Stage* stage, bool gets_result);
/* Those of a reduce-scatter. */
Cuts stage_result_cuts(const Stage* stage);
