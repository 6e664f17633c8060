/* The bench clock: it measures the running rank's user code, and charges it to the host's CPU. */
#pragma once

#include <stdbool.h>

/* User code stops here. Its time is added to what the rank owes. Pairs with bench_begin; the pairs nest, since user
 * callbacks run between a bench_begin and a bench_end inside a call. */
void bench_end(void);
void bench_begin(void);
/* Blocks while the host does the work that the rank owes. Calls that no other rank can notice leave it for later. */
void bench_settle(void);

/* The rank looked for something and did not find it: lets a little time pass, and less if the rank is woken. The
 * pause grows while it keeps looking, so that a long spin is cheap to simulate. Runs errands. */
void bench_poll(void);
/* The rank did something other than look: the next pause is the shortest again. */
void bench_poll_reset(void);
/* The time that the rank sees. It settles first, and lets time pass for a rank that spins on the clock. */
double bench_read_clock(void);
