/* Bytes are decrypted a slice at a time, in the message's order, and their blocks are then
 * scattered to the columns. */
#include "transcipher/transcipher.h"

#include "base/memory.h"
#include "base/size.h"
#include "integer/type.h"
#include "tfhe/server_key.h"
#include "torus/torus.h"
#include "transcipher/aes/design.h"
#include "transcipher/wrapped_key.h"

_Static_assert(SBL_KEYSTREAM_BLOCKS_PER_BYTE *SBL_DIGIT_BITS == 8, "its blocks are digits");

static sable_status prepare(sable_transcipher *made, sable_stream *stream,
                            const sable_server_key *key, const sable_wrapped_key *wrapped) {
  const sable_tfhe_packed *packed = wrapped->round_keys;
  const sbl_part_design *design = NULL;
  SBL_TRY(sbl_key_check((const sbl_key *)key, SABLE_FILE_SERVER_KEY, SABLE_SCHEME_TFHE));
  SBL_TRY(sbl_owner_check(&packed->owner, &key->common.owner,
                          wrapped->path ? wrapped->path : "the wrapped key"));
  SBL_TRY(sbl_engine_encrypted(&made->engine, stream, key));
  SBL_TRY(sbl_tfhe_part_design(&design, key, SBL_TFHE_DENSE_PART));
  SBL_TRY(sable_tfhe_blocks_unpack(stream, &made->round_keys, key, packed, 0, packed->count));
  return sbl_keystream_create(stream, &made->keystream, key, made->round_keys);
}

sable_status sable_transcipher_create(sable_stream *stream, sable_transcipher **transcipher,
                                      const sable_server_key *key,
                                      const sable_wrapped_key *wrapped) {
  SBL_REQUIRE(transcipher);
  *transcipher = NULL;
  SBL_REQUIRE(stream);
  SBL_REQUIRE(wrapped);
  sable_transcipher *made = sbl_alloc(1, sizeof *made);
  const sable_status status = made ? prepare(made, stream, key, wrapped) : SABLE_ERROR_MEMORY;
  if (status == SABLE_OK)
    *transcipher = made;
  else
    sable_transcipher_free(made);
  return status;
}

void sable_transcipher_free(sable_transcipher *transcipher) {
  if (!transcipher)
    return;
  sbl_keystream_free(transcipher->keystream);
  sable_tfhe_blocks_free(transcipher->round_keys);
  sbl_free(transcipher);
}

double sable_transcipher_log2_failure(const sable_transcipher *transcipher) {
  return transcipher ? sbl_aes_log2_failure(transcipher->engine.set) : 0;
}

typedef struct rows_job {
  sable_transcipher *transcipher;
  const sable_buffer *parts;
  const sbl_message *message;
  const uint8_t *bytes;
  size_t row_count;
  /* The slice in hand, and room for it. */
  size_t first;
  size_t size;
  uint8_t *ciphertext;
  sable_buffer blocks;
  sbl_combination *moves;
  sbl_term *sources;
} rows_job;

/* A bit that is inverted in the ciphertext comes out inverted, which costs nothing. */
static sable_status run_slice(const rows_job *job) {
  const size_t first = job->first;
  const sbl_engine *engine = &job->transcipher->engine;
  const sbl_message *message = job->message;
  uint32_t count = 0;
  for (size_t i = 0; i < job->size; i++) {
    const size_t row = (first + i) / message->record_size;
    const sbl_record_byte place = message->bytes[(first + i) % message->record_size];
    job->ciphertext[i] = job->bytes[first + i] ^ place.inverted;
    for (size_t j = 0; j < SBL_KEYSTREAM_BLOCKS_PER_BYTE; j++, count++) {
      const size_t digit = (size_t)place.significance * SBL_KEYSTREAM_BLOCKS_PER_BYTE + j;
      char *part = job->parts[place.part].address;
      job->sources[count] = (sbl_term){(char *)job->blocks.address + count * engine->block_size, 1};
      job->moves[count] =
          (sbl_combination){.out = part + (digit * job->row_count + row) * engine->block_size,
                            .first_term = count,
                            .term_count = 1};
    }
  }
  SBL_TRY(sbl_keystream_decrypt(job->transcipher->keystream, job->blocks, message->iv,
                                message->offset + first, job->ciphertext, job->size));
  return sbl_lwe_combine(engine->stream, job->moves, count, job->sources, count, engine->set->block,
                         1);
}

static sable_status report(const rows_job *job, size_t bytes_done) {
  sbl_progress progress = job->message->progress;
  progress.done += bytes_done / job->message->record_size;
  return sbl_progress_report(&progress);
}

/* A slice takes minutes on a CPU, so its rounds count too; making its blocks is like one more. */
static sable_status report_round(const void *context, size_t rounds_done, size_t round_count) {
  const rows_job *job = context;
  return report(job, job->first + job->size * rounds_done / (round_count + 1));
}

/* Slices end where AES blocks do, so that none is worked out twice. */
static sable_status run_slices(rows_job *job, size_t slice_size) {
  const sbl_message *message = job->message;
  const size_t end = job->row_count * message->record_size;
  for (job->first = 0; job->first < end; job->first += job->size) {
    job->size = sbl_size_min(slice_size - (message->offset + job->first) % SBL_AES_BLOCK_SIZE,
                             end - job->first);
    SBL_TRY(run_slice(job));
    if (message->progress.callback)
      SBL_TRY(sable_stream_wait(job->transcipher->engine.stream));
    SBL_TRY(report(job, job->first + job->size));
  }
  return SABLE_OK;
}

sable_status sbl_transcipher_rows(sable_transcipher *transcipher, const sable_buffer *parts,
                                  sbl_message *message, const uint8_t *bytes, size_t row_count) {
  const sbl_engine *engine = &transcipher->engine;
  const size_t slice_size = sbl_keystream_chunk_blocks(transcipher->keystream) * SBL_AES_BLOCK_SIZE;
  const size_t room = sbl_size_min(slice_size, row_count * message->record_size);
  const size_t block_count = room * SBL_KEYSTREAM_BLOCKS_PER_BYTE;
  rows_job job = {transcipher,
                  parts,
                  message,
                  bytes,
                  row_count,
                  .ciphertext = sbl_alloc(room, 1),
                  .moves = sbl_alloc(block_count, sizeof *job.moves),
                  .sources = sbl_alloc(block_count, sizeof *job.sources)};
  sable_status status =
      job.ciphertext && job.moves && job.sources
          ? sable_buffer_alloc(engine->stream, &job.blocks, block_count * engine->block_size)
          : SABLE_ERROR_MEMORY;
  sbl_keystream_watch(transcipher->keystream, report_round, &job);
  if (status == SABLE_OK)
    status = run_slices(&job, slice_size);
  sbl_keystream_watch(transcipher->keystream, NULL, NULL);
  sable_buffer_free(engine->stream, &job.blocks);
  sbl_free(job.sources);
  sbl_free(job.moves);
  sbl_free(job.ciphertext);
  message->offset += row_count * message->record_size;
  message->progress.done += row_count;
  return status;
}
