/* The leaves of a plan, from files to arrays. */
#include "base/memory.h"
#include "table/files/dictionary.h"
#include "table/tfhe/sealed.h"

/* Blocks without a mask, for a presence part that a file lacks. */
static sable_status load_ones(const sbl_engine *engine, const sbl_array *cells) {
  sbl_circuit *circuit = NULL;
  sbl_program *program = NULL;
  SBL_TRY(sbl_circuit_create(&circuit));
  sbl_output(circuit, sbl_constant(circuit, 1));
  sable_status status = sbl_circuit_compile(&program, circuit);
  if (status == SABLE_OK)
    status = sbl_array_run(engine, cells, 1, program, NULL, 0, cells->lane_count);
  sbl_program_free(program);
  sbl_circuit_free(circuit);
  return status;
}

static sable_status load_span(const sbl_engine *engine, const sbl_array *cells,
                              const sbl_span *span, const sbl_plan_node *leaf) {
  if (!sbl_span_has_part(span, leaf->column, leaf->part))
    return load_ones(engine, cells);
  const sbl_number_type type = sbl_span_part_type(span, leaf->column, leaf->part);
  sbl_sealed sealed = {0};
  SBL_TRY(sbl_tfhe_read_cells(&sealed, engine->set, span, leaf->column, leaf->part));
  const sable_status status =
      sbl_tfhe_unseal(engine, cells, &sealed, type, span->group_rows, span->first);
  sbl_free(sealed.bytes);
  return status == SABLE_ERROR_FORMAT ? SBL_DAMAGED(span->file->reader, sable_last_error())
                                      : status;
}

static sable_status load_rows(const sbl_engine *engine, const sbl_array *cells,
                              const sable_table *table, const sbl_plan_node *leaf,
                              uint64_t first_row) {
  for (size_t lane = 0; lane < cells->lane_count;) {
    const sbl_span span = sbl_table_span(table, first_row + lane, cells->lane_count - lane);
    const sbl_array lanes = sbl_array_lanes(engine, cells, lane, span.count);
    SBL_TRY(load_span(engine, &lanes, &span, leaf));
    lane += span.count;
  }
  return SABLE_OK;
}

static sable_status load_entries(const sbl_engine *engine, const sbl_array *cells,
                                 const sable_table *table, const sbl_plan_node *leaf,
                                 size_t first_entry) {
  const sbl_dictionary *dictionary = sbl_table_dictionary(table, leaf->column);
  const sable_status status = sbl_tfhe_unseal(engine, cells, &dictionary->words[leaf->part],
                                              sbl_text_word_type(dictionary->text_size, leaf->part),
                                              dictionary->entry_count, first_entry);
  if (status == SABLE_ERROR_FORMAT)
    return SBL_FAIL(status, "the dictionary of column '%s' is damaged: %s",
                    table->schema->columns[leaf->column].name, sable_last_error());
  return status;
}

static sable_status load(const void *context, const sbl_engine *engine, const sbl_array *cells,
                         const sbl_plan_node *leaf, uint64_t first) {
  const sbl_job *job = context;
  if (leaf->kind == SBL_NODE_ENTRY)
    return load_entries(engine, cells, job->table, leaf, first);
  return load_rows(engine, cells, leaf->kind == SBL_NODE_COLUMN ? job->table : job->parameters,
                   leaf, first);
}

static bool lacks_part(const sable_table *table, const sbl_plan_node *leaf) {
  for (size_t i = 0; i < table->file_count; i++)
    if (table->files[i].row_count > 0 &&
        !sbl_span_has_part(&(sbl_span){.file = &table->files[i]}, leaf->column, leaf->part))
      return true;
  return false;
}

sbl_tfhe_source sbl_tfhe_job_source(const sbl_job *job) {
  sbl_tfhe_source source = {load, job, job->first_row, job->row_count,
                            .loading_bootstraps = job->table->public_row_count > 0};
  for (size_t i = 0; i < job->plan->node_count; i++) {
    const sbl_plan_node *node = &job->plan->nodes[i];
    source.has_copies |= (node->kind == SBL_NODE_COLUMN && lacks_part(job->table, node)) ||
                         (node->kind == SBL_NODE_PARAMETER && lacks_part(job->parameters, node));
  }
  return source;
}
