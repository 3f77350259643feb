#include "table/tfhe/pass.h"

#include <stdlib.h>

#include "base/memory.h"
#include "base/size.h"
#include "device/device.h"
#include "table/tfhe/totals.h"

/* A CPU is as fast on small chunks, and they keep progress and cancelling within seconds. */
enum { CPU_BOOTSTRAPS_PER_THREAD = 256, CPU_LANES_PER_THREAD = 8 };

/* More would take memory, and make no GPU faster. */
enum { MAX_CHUNK_ROWS = 16384 };

/* Enough to fill compressed groups and any device, and few enough to decrypt at once. */
enum { MAX_PIECE_ROWS = 8192 };

/* ---- Circuits ---- */

typedef struct stage_recipe {
  const sbl_plan *plan;
  const sbl_tfhe_stage *stage;
  int weight_budget;
  bool *is_computed; /* these two have one for each node */
  sbl_integer *values;
} stage_recipe;

static void record_stage(sbl_circuit *circuit, void *context) {
  const stage_recipe *recipe = context;
  const sbl_tfhe_stage *stage = recipe->stage;
  const sbl_plan_node *nodes = recipe->plan->nodes;
  sbl_circuit_expect_copies(circuit, recipe->weight_budget);
  for (size_t i = 0; i < stage->input_count; i++)
    recipe->values[stage->inputs[i]] = sbl_tfhe_node_input(circuit, &nodes[stage->inputs[i]]);
  for (size_t i = 0; i < recipe->plan->node_count; i++)
    if (recipe->is_computed[i])
      recipe->values[i] = sbl_tfhe_node_compute(circuit, &nodes[i], recipe->values);
  for (size_t i = 0; i < stage->output_count; i++)
    sbl_integer_output(circuit, &recipe->values[stage->outputs[i]]);
}

static bool is_loaded(const sbl_plan_node *node) {
  return node->kind == SBL_NODE_COLUMN || node->kind == SBL_NODE_PARAMETER ||
         node->kind == SBL_NODE_ENTRY;
}

static bool enters_rows(const sbl_plan_node *node) {
  return is_loaded(node) || (node->is_uniform && node->kind != SBL_NODE_CONSTANT);
}

/* Cells come first. Entries of one word stand together, so that they are loaded together. */
static int in_loading_order(const void *left, const void *right) {
  const sbl_plan_node *a = *(const sbl_plan_node *const *)left;
  const sbl_plan_node *b = *(const sbl_plan_node *const *)right;
  const size_t keys[][2] = {
      {a->kind, b->kind}, {a->column, b->column}, {a->part, b->part}, {a->entry, b->entry}};
  for (size_t i = 0; i < SBL_COUNT_OF(keys); i++)
    if (keys[i][0] != keys[i][1])
      return keys[i][0] < keys[i][1] ? -1 : 1;
  return (a > b) - (a < b);
}
_Static_assert(SBL_NODE_COLUMN == 0, "cells sort first");

/* Walks from the stage's outputs back to its inputs, and marks the nodes between them. */
static sable_status find_inputs(sbl_tfhe_stage *stage, bool *is_computed, const sbl_plan *plan,
                                bool (*is_input)(const sbl_plan_node *)) {
  const sbl_plan_node **found = sbl_alloc(plan->node_count, sizeof(const sbl_plan_node *));
  if (!found)
    return SABLE_ERROR_MEMORY;
  for (size_t i = 0; i < plan->node_count; i++)
    is_computed[i] = false;
  for (size_t i = 0; i < stage->output_count; i++)
    is_computed[stage->outputs[i]] = true;
  for (size_t i = plan->node_count; i-- > 0;) {
    const sbl_plan_node *node = &plan->nodes[i];
    if (is_computed[i] && is_input(node)) {
      found[stage->input_count++] = node;
      is_computed[i] = false;
    }
    for (size_t j = 0; is_computed[i] && j < node->operand_count; j++)
      is_computed[node->operands[j]] = true;
  }
  qsort(found, stage->input_count, sizeof(const sbl_plan_node *), in_loading_order);
  stage->inputs = sbl_alloc(stage->input_count, sizeof *stage->inputs);
  for (size_t i = 0; stage->inputs && i < stage->input_count; i++)
    stage->inputs[i] = (size_t)(found[i] - plan->nodes);
  sbl_free(found);
  return stage->inputs ? SABLE_OK : SABLE_ERROR_MEMORY;
}

static size_t count_digits(const sbl_plan *plan, const size_t *nodes, size_t count) {
  size_t digits = 0;
  for (size_t i = 0; i < count; i++)
    digits += sbl_digit_count(sbl_tfhe_node_type(plan, nodes[i]));
  return digits;
}

/* The builder sees every copy only if all inputs are fresh. Computed ones may be equal, and then
 * even a value that cells feed can cancel to the same ciphertext in all lanes. */
static sable_status compile_row(sbl_tfhe_pass *pass, const sbl_engine *engine, stage_recipe recipe,
                                const sbl_tfhe_source *source) {
  sbl_tfhe_stage *row = &pass->row;
  SBL_TRY(find_inputs(row, recipe.is_computed, pass->plan, enters_rows));
  bool is_fresh = !source->has_copies;
  for (size_t i = 0; i < row->input_count; i++) {
    const sbl_plan_node *node = &pass->plan->nodes[row->inputs[i]];
    is_fresh = is_fresh && is_loaded(node);
    pass->column_count += node->kind == SBL_NODE_COLUMN;
  }
  recipe.stage = row;
  recipe.weight_budget = is_fresh ? SBL_WEIGHT_BUDGET : engine->copy_budget;
  SBL_TRY(sbl_engine_compile(engine, &row->program, record_stage, &recipe, source->row_count));
  if (!is_fresh)
    return SABLE_OK;
  return sbl_program_outputs_depend_on(&pass->has_own_lanes, row->program,
                                       count_digits(pass->plan, row->inputs, pass->column_count));
}

static sable_status compile_once(sbl_tfhe_pass *pass, const sbl_engine *engine,
                                 stage_recipe recipe) {
  sbl_tfhe_stage *once = &pass->once;
  once->outputs = pass->row.inputs + pass->column_count;
  once->output_count = pass->row.input_count - pass->column_count;
  SBL_TRY(find_inputs(once, recipe.is_computed, pass->plan, is_loaded));
  recipe.stage = once;
  recipe.weight_budget = engine->copy_budget;
  return sbl_engine_compile(engine, &once->program, record_stage, &recipe, 1);
}

static sable_status compile(sbl_tfhe_pass *pass, const sbl_engine *engine,
                            const sbl_tfhe_source *source) {
  const size_t node_count = pass->plan->node_count;
  const stage_recipe recipe = {.plan = pass->plan,
                               .is_computed = sbl_alloc(node_count, sizeof(bool)),
                               .values = sbl_alloc(node_count, sizeof(sbl_integer))};
  sable_status status = recipe.is_computed && recipe.values
                            ? compile_row(pass, engine, recipe, source)
                            : SABLE_ERROR_MEMORY;
  if (status == SABLE_OK)
    status = compile_once(pass, engine, recipe);
  sbl_free(recipe.is_computed);
  sbl_free(recipe.values);
  return status;
}

sbl_tfhe_leaves sbl_tfhe_pass_leaves(const sbl_tfhe_pass *pass, size_t input) {
  const sbl_plan_node *first = &pass->plan->nodes[pass->once.inputs[input]];
  sbl_tfhe_leaves leaves = {1, first->kind == SBL_NODE_ENTRY ? first->entry : 0, 1};
  for (; first->kind == SBL_NODE_ENTRY && input + leaves.count < pass->once.input_count;
       leaves.count++) {
    const sbl_plan_node *next = &pass->plan->nodes[pass->once.inputs[input + leaves.count]];
    if (next->kind != first->kind || next->column != first->column || next->part != first->part)
      break;
    leaves.lane_count = next->entry - first->entry + 1;
  }
  return leaves;
}

/* ---- Sizes. What stays through a pass gets up to half the budget, and a chunk the rest ---- */

static size_t budget_blocks(const sbl_engine *engine) {
  return engine->stream->budget / engine->block_size;
}

size_t sbl_tfhe_pass_end(const sbl_engine *engine, const sbl_plan *plan, size_t first_output) {
  const sbl_select_list *select = &plan->select;
  size_t blocks = 0;
  for (size_t i = first_output; !select->has_rows && i < select->output_count; i++) {
    blocks += sbl_tfhe_total_fixed_blocks(&select->outputs[i]);
    if (i > first_output && blocks > budget_blocks(engine) / 2 && select->outputs[i].word_count > 0)
      return i;
  }
  return select->output_count;
}

static size_t choose_chunk_lanes(const sbl_tfhe_pass *pass, const sbl_engine *engine,
                                 const sbl_tfhe_source *source, size_t lane_blocks,
                                 size_t fixed_blocks) {
  const sbl_program *program = pass->row.program;
  const size_t alone = sbl_engine_chunk_lanes(engine, program, lane_blocks);
  const size_t lane_share = sbl_size_max(lane_blocks + sbl_divide_up(2 * fixed_blocks, alone),
                                         budget_blocks(engine) / MAX_CHUNK_ROWS);
  const size_t lanes =
      sbl_size_min(sbl_engine_chunk_lanes(engine, program, lane_share), source->row_count);
  if (sable_device_kind_of(sable_stream_device(engine->stream)) != SABLE_DEVICE_CPU)
    return lanes;
  const size_t arrivals = source->loading_bootstraps ? sbl_program_input_count(program) : 0;
  const size_t work =
      arrivals + sbl_program_cost(program).bootstraps + sbl_program_output_count(program);
  const size_t per_thread =
      sbl_round_up(sbl_divide_up(CPU_BOOTSTRAPS_PER_THREAD, work), CPU_LANES_PER_THREAD);
  return sbl_size_min(lanes, per_thread * (size_t)engine->stream->thread_count);
}

static size_t most_piece_lanes(const sbl_tfhe_pass *pass, const sbl_engine *engine,
                               size_t max_piece_blocks) {
  size_t lanes = sbl_size_min(MAX_PIECE_ROWS, budget_blocks(engine) / 2 /
                                                  sbl_program_output_count(pass->row.program));
  for (size_t i = 0; max_piece_blocks > 0 && i < pass->row.output_count; i++)
    lanes =
        sbl_size_min(lanes, max_piece_blocks / count_digits(pass->plan, &pass->row.outputs[i], 1));
  return sbl_size_max(lanes, 1);
}

static size_t scratch_blocks(const sbl_program *program) {
  const sbl_cost cost = sbl_program_cost(program);
  return cost.slots + 2 * cost.widest;
}

static void choose_sizes(sbl_tfhe_pass *pass, const sbl_engine *engine,
                         const sbl_tfhe_source *source, size_t max_piece_blocks) {
  const sbl_program *row = pass->row.program;
  size_t lane_blocks = sbl_program_input_count(row);
  size_t fixed_blocks = 0;
  if (pass->plan->select.has_rows) {
    const size_t most =
        sbl_size_min(most_piece_lanes(pass, engine, max_piece_blocks), source->row_count);
    fixed_blocks = most * sbl_program_output_count(row);
    const size_t lanes = choose_chunk_lanes(pass, engine, source, lane_blocks, fixed_blocks);
    pass->chunk_lanes = sbl_size_max(sbl_size_min(lanes, most), 1);
    pass->piece_lanes = most == source->row_count ? most : most - most % pass->chunk_lanes;
  } else {
    for (size_t i = 0; i < pass->row.output_count; i++) {
      const sbl_plan_output *output = &pass->plan->select.outputs[pass->first_output + i];
      fixed_blocks += sbl_tfhe_total_fixed_blocks(output);
      lane_blocks +=
          sbl_tfhe_total_lane_blocks(output, sbl_tfhe_node_type(pass->plan, output->node));
    }
    pass->chunk_lanes = choose_chunk_lanes(pass, engine, source, lane_blocks, fixed_blocks);
    pass->piece_lanes = pass->chunk_lanes;
  }
  const sbl_program *once = pass->once.program;
  pass->peak_blocks =
      sbl_size_max(fixed_blocks + pass->chunk_lanes * (lane_blocks + scratch_blocks(row)),
                   pass->chunk_lanes * sbl_program_input_count(row) +
                       sbl_program_input_count(once) + scratch_blocks(once));
}

sable_status sbl_tfhe_pass_prepare(sbl_tfhe_pass *pass, const sbl_engine *engine,
                                   const sbl_plan *plan, size_t first_output,
                                   const sbl_tfhe_source *source, size_t max_piece_blocks) {
  const size_t count = sbl_tfhe_pass_end(engine, plan, first_output) - first_output;
  *pass = (sbl_tfhe_pass){.plan = plan,
                          .first_output = first_output,
                          .row = {.outputs = sbl_alloc(count, sizeof(size_t)), count}};
  if (!pass->row.outputs)
    return SABLE_ERROR_MEMORY;
  for (size_t i = 0; i < count; i++)
    pass->row.outputs[i] = plan->select.outputs[first_output + i].node;
  SBL_TRY(compile(pass, engine, source));
  choose_sizes(pass, engine, source, max_piece_blocks);
  return SABLE_OK;
}

/* The outputs of `once` lie among the inputs of `row`. */
void sbl_tfhe_pass_clear(sbl_tfhe_pass *pass) {
  sbl_program_free(pass->once.program);
  sbl_program_free(pass->row.program);
  sbl_free(pass->once.inputs);
  sbl_free(pass->row.inputs);
  sbl_free(pass->row.outputs);
}
