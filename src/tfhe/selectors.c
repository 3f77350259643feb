/* Selectors and pages: the public steps between a wide lookup's input bits and its output bits. */
#include "base/memory.h"
#include "base/size.h"
#include "base/status.h"
#include "device/device.h"
#include "tfhe/bits.h"
#include "torus/torus.h"

/* What both kinds of object are. Pages copy all but the memory from their selectors. */
typedef struct selection {
  sable_stream *stream; /* that made it; retained */
  sable_buffer words;
  sbl_owner owner;
  sbl_tfhe_set set;
  sable_ggsw_shape shape;
  uint32_t index_bits;
  size_t count; /* of indices */
  double result_noise;
} selection;

struct sable_lookup_selectors {
  selection common;
};

struct sable_lookup_pages {
  selection common;
  sable_selection_shape layout;
};

static sable_status take_memory(sable_stream *stream, selection *object, size_t size) {
  object->stream = sbl_stream_retain(stream);
  object->words = (sable_buffer){0};
  return sable_buffer_alloc(stream, &object->words, size);
}

static void release_memory(selection *object) {
  sable_buffer_free(object->stream, &object->words);
  sbl_stream_release(object->stream);
}

static sable_status check_device(const sable_stream *stream, const selection *object,
                                 const char *what) {
  if (object->stream->device != stream->device)
    return SBL_FAIL(SABLE_ERROR_ARGUMENT, "the %s are on %s and the stream is on %s", what,
                    object->stream->device->name, stream->device->name);
  return SABLE_OK;
}

void sable_lookup_selectors_free(sable_lookup_selectors *selectors) {
  if (selectors)
    release_memory(&selectors->common);
  sbl_free(selectors);
}

void sable_lookup_pages_free(sable_lookup_pages *pages) {
  if (pages)
    release_memory(&pages->common);
  sbl_free(pages);
}

size_t sable_lookup_selectors_count(const sable_lookup_selectors *selectors) {
  return selectors ? selectors->common.count : 0;
}

double sable_lookup_selectors_noise(const sable_lookup_selectors *selectors) {
  return selectors ? selectors->common.result_noise : 0;
}

static sable_status plan_selectors(selection *plan, const sable_server_key *key,
                                   const sable_tfhe_blocks *bits, uint32_t index_bits,
                                   uint32_t xor_count) {
  sbl_wide_set wide;
  SBL_TRY(sbl_wide_key_set(&wide, key));
  SBL_TRY(sbl_range_check(index_bits, SABLE_LOOKUP_MAX_INPUT_BITS, "a selector", "index_bits"));
  SBL_TRY(sbl_range_check(xor_count, UINT32_MAX, "a selector", "xor_count"));
  if (bits->count % index_bits != 0)
    return SBL_FAIL(SABLE_ERROR_ARGUMENT, "%zu bits are no whole number of %u-bit indices",
                    bits->count, index_bits);
  *plan = (selection){.owner = bits->owner,
                      .set = bits->set,
                      .index_bits = index_bits,
                      .count = bits->count / index_bits};
  SBL_TRY(sbl_wide_choose_selectors(&plan->shape, &wide, index_bits, xor_count));
  plan->result_noise = sbl_selected_bit_noise(&wide, plan->shape.decomposition, index_bits);
  return SABLE_OK;
}

sable_status sable_lookup_selectors_bootstrap(sable_stream *stream, sable_lookup_selectors **out,
                                              const sable_server_key *key,
                                              const sable_lookup_bits *in, uint32_t index_bits,
                                              uint32_t xor_count) {
  SBL_REQUIRE(out);
  *out = NULL;
  SBL_TRY(sbl_bits_check(stream, in, key));
  const sable_tfhe_blocks *bits = in->blocks;
  selection plan;
  SBL_TRY(plan_selectors(&plan, key, bits, index_bits, xor_count));
  sable_lookup_selectors *made = sbl_alloc(1, sizeof *made);
  if (!made)
    return SABLE_ERROR_MEMORY;
  made->common = plan;
  sable_status status =
      take_memory(stream, &made->common, sbl_selectors_size(plan.shape, bits->count));
  if (status == SABLE_OK)
    status = sbl_circuit_bootstrap(stream, made->common.words, bits->words, key, plan.shape,
                                   bits->count);
  if (status == SABLE_OK)
    *out = made;
  else
    sable_lookup_selectors_free(made);
  return status;
}

static sable_status upload_table(sable_stream *stream, sable_buffer *polynomials,
                                 sable_selection_shape *layout, const selection *selectors,
                                 const sable_lookup_table *theirs) {
  sable_lookup_table table;
  sbl_wide_table bits;
  SBL_TRY(sbl_lookup_table_read(&table, theirs));
  if (table.input_bits != selectors->index_bits)
    return SBL_FAIL(SABLE_ERROR_ARGUMENT, "the table has %u input bits, and the selectors %u",
                    table.input_bits, selectors->index_bits);
  SBL_TRY(sbl_lookup_table_cut(&bits, &table, false, 1));
  const sable_status status =
      sbl_wide_table_upload(stream, polynomials, layout, selectors->shape, &bits);
  sbl_free(bits.rows);
  return status;
}

static sable_status fill_pages(sable_stream *stream, sable_lookup_pages *pages,
                               const selection *selectors, sable_buffer polynomials) {
  const size_t count = sbl_size_multiply(selectors->count, pages->layout.table_count);
  SBL_TRY(take_memory(stream, &pages->common, sbl_glwe_size(selectors->shape.glwe, count)));
  return sable_torus_cmux_tree(stream, pages->common.words, selectors->words, polynomials,
                               &pages->layout, selectors->count);
}

sable_status sable_lookup_pages_select(sable_stream *stream, sable_lookup_pages **out,
                                       const sable_lookup_selectors *selectors,
                                       const sable_lookup_table *table) {
  SBL_REQUIRE(out);
  *out = NULL;
  SBL_REQUIRE(stream);
  SBL_REQUIRE(selectors);
  SBL_TRY(check_device(stream, &selectors->common, "selectors"));
  sable_buffer polynomials;
  sable_selection_shape layout;
  SBL_TRY(upload_table(stream, &polynomials, &layout, &selectors->common, table));
  sable_lookup_pages *made = sbl_alloc(1, sizeof *made);
  sable_status status = SABLE_ERROR_MEMORY;
  if (made) {
    *made = (sable_lookup_pages){selectors->common, layout};
    status = fill_pages(stream, made, &selectors->common, polynomials);
  }
  sable_buffer_free(stream, &polynomials);
  if (status == SABLE_OK)
    *out = made;
  else
    sable_lookup_pages_free(made);
  return status;
}

static sable_status check_match(const selection *selectors, const selection *pages) {
  SBL_TRY(sbl_owner_check(&pages->owner, &selectors->owner, "the array of pages"));
  if (selectors->count != pages->count || selectors->index_bits != pages->index_bits ||
      selectors->shape.decomposition.level_count != pages->shape.decomposition.level_count ||
      selectors->shape.decomposition.base_log != pages->shape.decomposition.base_log)
    return SBL_FAIL(SABLE_ERROR_ARGUMENT,
                    "these selectors did not pick the pages; give those that did");
  return SABLE_OK;
}

sable_status sable_lookup_pages_read(sable_stream *stream, sable_lookup_bits **out,
                                     const sable_lookup_selectors *selectors,
                                     const sable_lookup_pages *pages) {
  SBL_REQUIRE(out);
  *out = NULL;
  SBL_REQUIRE(stream);
  SBL_REQUIRE(selectors);
  SBL_REQUIRE(pages);
  const selection *indices = &selectors->common;
  SBL_TRY(check_device(stream, indices, "selectors"));
  SBL_TRY(check_device(stream, &pages->common, "pages"));
  SBL_TRY(check_match(indices, &pages->common));
  const size_t output_count = (size_t)pages->layout.table_count * pages->layout.sample_count;
  SBL_TRY(sbl_bits_create(stream, out, &indices->owner, &indices->set,
                          sbl_size_multiply(indices->count, output_count), indices->result_noise));
  return sbl_bits_finish(out, sable_torus_rotate_and_extract(stream, (*out)->blocks->words,
                                                             indices->words, pages->common.words,
                                                             &pages->layout, indices->count));
}
