#include "mpi/coll/algorithms.h"

bool barrier_dissemination(Stage* stage)
{
  const Team* team = &stage->team;
  STAGE_BEGIN;
  for (stage->round = 1; stage->round < team->size; stage->round *= 2) {
    if (2 * stage->round < team->size)
      stage_expect_partner(stage, team_wrap(team, team->rank + 2 * stage->round));
    STAGE_EXCHANGE(team_wrap(team, team->rank + stage->round), stage->data, team_wrap(team, team->rank - stage->round),
                   stage->data);
  }
  STAGE_END;
}
