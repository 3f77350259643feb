#include "table/tfhe/scan.h"

#include "base/memory.h"
#include "base/size.h"
#include "table/tfhe/pass.h"
#include "table/tfhe/totals.h"

typedef struct scan {
  const sbl_engine *engine;
  const sbl_tfhe_sink *sink;
  const sbl_tfhe_source *source;
  sbl_progress *progress;
  size_t passes_done;
  size_t pass_count;
  sable_event *chunk_ends[2];
  uint64_t chunk_count;
  /* Of the present pass. */
  sbl_tfhe_pass pass;
  sbl_array *inputs;  /* one for each of the row's */
  sbl_array *outputs; /* likewise; these hold a piece */
  sbl_array *views;   /* of a chunk's lanes in the outputs */
} scan;

/* ---- Uniform nodes ---- */

/* `loaded` gets the arrays, and `inputs` a lane of them for each leaf. */
static sable_status load_leaves(const scan *s, sbl_array *loaded, sbl_array *inputs) {
  const sbl_tfhe_stage *once = &s->pass.once;
  const sbl_plan_node *nodes = s->pass.plan->nodes;
  for (size_t i = 0; i < once->input_count; loaded++) {
    const sbl_tfhe_leaves leaves = sbl_tfhe_pass_leaves(&s->pass, i);
    const sbl_plan_node *first = &nodes[once->inputs[i]];
    SBL_TRY(
        sbl_array_alloc(s->engine, loaded, sbl_integer_type_of(first->type), leaves.lane_count));
    SBL_TRY(s->source->load(s->source->context, s->engine, loaded, first, leaves.first_entry));
    for (const size_t end = i + leaves.count; i < end; i++)
      inputs[i] =
          sbl_array_lanes(s->engine, loaded, nodes[once->inputs[i]].entry - first->entry, 1);
  }
  return SABLE_OK;
}

/* They stay in their inputs from chunk to chunk. */
static sable_status compute_uniform_nodes(const scan *s) {
  const sbl_tfhe_stage *once = &s->pass.once;
  const sbl_array *uniform = s->inputs + s->pass.column_count;
  sbl_array *loaded = sbl_alloc(once->input_count, sizeof *loaded);
  sbl_array *inputs = sbl_alloc(once->input_count, sizeof *inputs);
  sable_status status = loaded && inputs ? load_leaves(s, loaded, inputs) : SABLE_ERROR_MEMORY;
  if (status == SABLE_OK)
    status = sbl_array_run(s->engine, uniform, once->output_count, once->program, inputs,
                           once->input_count, 1);
  for (size_t i = 0; status == SABLE_OK && i < once->output_count; i++)
    status = sbl_array_spread(s->engine, &uniform[i]);
  sbl_arrays_free(s->engine, loaded, once->input_count);
  sbl_free(inputs);
  return status;
}

/* ---- Chunks ---- */

static sable_status allocate(const scan *s, sbl_array *arrays, const size_t *nodes, size_t count,
                             size_t lane_count) {
  for (size_t i = 0; i < count; i++) {
    sbl_array_free(s->engine, &arrays[i]);
    SBL_TRY(sbl_array_alloc(s->engine, &arrays[i], sbl_tfhe_node_type(s->pass.plan, nodes[i]),
                            lane_count));
  }
  return SABLE_OK;
}

/* Takes the rows after the range's first `done` into the outputs, from lane `first_lane` on. */
static sable_status queue_chunk(const scan *s, uint64_t done, size_t first_lane, size_t count) {
  const sbl_tfhe_stage *row = &s->pass.row;
  for (size_t i = 0; i < s->pass.column_count; i++) {
    const sbl_array cells = sbl_array_lanes(s->engine, &s->inputs[i], 0, count);
    SBL_TRY(s->source->load(s->source->context, s->engine, &cells,
                            &s->pass.plan->nodes[row->inputs[i]], s->source->first_row + done));
  }
  for (size_t i = 0; i < row->output_count; i++)
    s->views[i] = sbl_array_lanes(s->engine, &s->outputs[i], first_lane, count);
  return sbl_array_run(s->engine, s->views, row->output_count, row->program, s->inputs,
                       row->input_count, count);
}

/* The host stays one chunk ahead of a GPU: it reads the next rows while the device works, and
 * reports only rows that are done. */
static sable_status end_chunk(scan *s, uint64_t done, size_t count) {
  SBL_TRY(sable_event_record(s->engine->stream, s->chunk_ends[s->chunk_count++ % 2]));
  if (s->chunk_count > 1)
    SBL_TRY(sable_event_wait(s->chunk_ends[s->chunk_count % 2]));
  if (sable_device_kind_of(sable_stream_device(s->engine->stream)) == SABLE_DEVICE_CPU)
    done += count;
  s->progress->done = (uint64_t)(((sbl_int128)s->source->row_count * s->passes_done + done) /
                                 (sbl_int128)s->pass_count);
  return sbl_progress_report(s->progress);
}

static sable_status select_piece(scan *s, uint64_t done, size_t row_count) {
  const sbl_tfhe_stage *row = &s->pass.row;
  if (s->outputs->lane_count != row_count)
    SBL_TRY(allocate(s, s->outputs, row->outputs, row->output_count, row_count));
  for (size_t lane = 0; lane < row_count; lane += s->pass.chunk_lanes) {
    const size_t count = sbl_size_min(s->pass.chunk_lanes, row_count - lane);
    SBL_TRY(queue_chunk(s, done + lane, lane, count));
    SBL_TRY(end_chunk(s, done + lane, count));
  }
  for (size_t i = 0; i < row->output_count; i++)
    SBL_TRY(
        s->sink->take(s->sink->context, s->engine, &s->outputs[i], i, s->source->first_row + done));
  return SABLE_OK;
}

static sable_status select_rows(scan *s) {
  for (uint64_t done = 0; done < s->source->row_count; done += s->pass.piece_lanes)
    SBL_TRY(select_piece(s, done, sbl_size_min(s->pass.piece_lanes, s->source->row_count - done)));
  return SABLE_OK;
}

static sable_status add_chunks(scan *s, const sbl_tfhe_totals *totals) {
  const sbl_tfhe_stage *row = &s->pass.row;
  SBL_TRY(allocate(s, s->outputs, row->outputs, row->output_count, s->pass.chunk_lanes));
  for (uint64_t done = 0; done < s->source->row_count; done += s->pass.chunk_lanes) {
    const size_t count = sbl_size_min(s->pass.chunk_lanes, s->source->row_count - done);
    SBL_TRY(queue_chunk(s, done, 0, count));
    SBL_TRY(sbl_tfhe_totals_add(totals, s->outputs, count));
    SBL_TRY(end_chunk(s, done, count));
  }
  return SABLE_OK;
}

static sable_status total_rows(scan *s) {
  sbl_tfhe_totals totals;
  sable_status status =
      sbl_tfhe_totals_start(&totals, s->engine, s->pass.plan, s->pass.first_output,
                            s->pass.row.output_count, s->pass.has_own_lanes);
  if (status == SABLE_OK)
    status = add_chunks(s, &totals);
  if (status == SABLE_OK)
    status = sbl_tfhe_totals_finish(&totals, s->sink);
  sbl_tfhe_totals_clear(&totals);
  return status;
}

/* ---- Passes ---- */

static sable_status run_pass(scan *s) {
  const sbl_tfhe_stage *row = &s->pass.row;
  s->inputs = sbl_alloc(row->input_count, sizeof *s->inputs);
  s->outputs = sbl_alloc(row->output_count, sizeof *s->outputs);
  s->views = sbl_alloc(row->output_count, sizeof *s->views);
  sable_status status =
      s->inputs && s->outputs && s->views
          ? allocate(s, s->inputs, row->inputs, row->input_count, s->pass.chunk_lanes)
          : SABLE_ERROR_MEMORY;
  if (status == SABLE_OK)
    status = compute_uniform_nodes(s);
  if (status == SABLE_OK)
    status = s->pass.plan->select.has_rows ? select_rows(s) : total_rows(s);
  sbl_arrays_free(s->engine, s->inputs, row->input_count);
  sbl_arrays_free(s->engine, s->outputs, row->output_count);
  sbl_free(s->views);
  return status;
}

static sable_status run_passes(scan *s, const sbl_plan *plan) {
  for (size_t i = 0; i < SBL_COUNT_OF(s->chunk_ends); i++)
    SBL_TRY(sable_event_create(sable_stream_device(s->engine->stream), &s->chunk_ends[i]));
  for (size_t first = 0; first < plan->select.output_count; s->pass_count++)
    first = sbl_tfhe_pass_end(s->engine, plan, first);
  for (size_t first = 0; s->passes_done < s->pass_count; s->passes_done++) {
    sable_status status =
        sbl_tfhe_pass_prepare(&s->pass, s->engine, plan, first, s->source, s->sink->max_blocks);
    if (status == SABLE_OK)
      status = run_pass(s);
    first += s->pass.row.output_count;
    sbl_tfhe_pass_clear(&s->pass);
    SBL_TRY(status);
  }
  return SABLE_OK;
}

sable_status sbl_tfhe_scan_rows(const sbl_engine *engine, const sbl_tfhe_sink *sink,
                                const sbl_plan *plan, const sbl_tfhe_source *source,
                                sbl_progress *progress) {
  scan s = {.engine = engine, .sink = sink, .source = source, .progress = progress};
  const sable_status status = run_passes(&s, plan);
  for (size_t i = 0; i < SBL_COUNT_OF(s.chunk_ends); i++)
    sable_event_free(s.chunk_ends[i]);
  return status;
}
