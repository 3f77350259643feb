/* The least and the greatest element of a public array. */
#include "base/size.h"
#include "base/status.h"
#include "device/backend.h"
#include "integer/extremum.h"
#include "integer/handle.h"

/* The champions and the winners of a round take half the budget. */
enum { BUDGET_PER_CHAMPION = 4 };

static sable_status play_all(const sbl_engine *engine, sbl_extremum *extremum,
                             const sable_integers *out, const sable_integers *in) {
  const sbl_array whole = sbl_integers_array(in);
  const size_t lane_size = BUDGET_PER_CHAMPION * sbl_digit_count(in->type) * engine->block_size;
  const size_t seats = sbl_size_max(engine->stream->budget / lane_size, 1);
  for (size_t first = 0; first < in->count; first += seats) {
    const sbl_array chunk =
        sbl_array_lanes(engine, &whole, first, sbl_size_min(seats, in->count - first));
    SBL_TRY(sbl_extremum_add(extremum, &chunk));
  }
  const sbl_array *winner = NULL;
  SBL_TRY(sbl_extremum_finish(extremum, &winner));
  const sbl_array result = sbl_integers_array(out);
  return sbl_array_copy(engine, &result, winner);
}

static sable_status find_extremum(sable_stream *stream, sable_integers **out,
                                  const sable_server_key *key, const sable_integers *in,
                                  bool seeks_greatest) {
  SBL_TRY(sbl_integers_clear_place(out));
  sbl_engine engine;
  SBL_TRY(sbl_engine_encrypted(&engine, stream, key));
  SBL_TRY(sbl_integers_check_operand(&engine, in));
  if (in->count == 0)
    return SBL_FAIL(SABLE_ERROR_ARGUMENT, "an empty array has no %s element",
                    seeks_greatest ? "greatest" : "least");
  const sbl_ranked_word word = {in->type, 1, seeks_greatest};
  sbl_extremum *extremum = NULL;
  SBL_TRY(sbl_extremum_create(&extremum, &engine, &word, 1));
  sable_status status = sbl_integers_create_result(&engine, out, in->type, 1);
  if (status == SABLE_OK)
    status = play_all(&engine, extremum, *out, in);
  sbl_extremum_free(extremum);
  return sbl_integers_finish(out, status);
}

sable_status sable_integers_least(sable_stream *stream, sable_integers **out,
                                  const sable_server_key *key, const sable_integers *in) {
  return find_extremum(stream, out, key, in, false);
}

sable_status sable_integers_greatest(sable_stream *stream, sable_integers **out,
                                     const sable_server_key *key, const sable_integers *in) {
  return find_extremum(stream, out, key, in, true);
}
