/* Sealed integers under TFHE are packed blocks: digit d of integer i, of n, is block d * n + i, so
 * that any range of them unpacks straight into an array. */
#ifndef SBL_TABLE_TFHE_SEALED_H
#define SBL_TABLE_TFHE_SEALED_H

#include "table/executor.h"
#include "table/tfhe/scan.h"

/* The executor's hooks. */
sable_status sbl_tfhe_encrypt_cells(sbl_client *client, sbl_sealed *sealed, sbl_number_type type,
                                    const uint64_t *cells, size_t count);
sable_status sbl_tfhe_decrypt_output(sbl_client *client, sbl_decrypted *values,
                                     const sbl_plan_output *output, const sbl_sealed *sealed,
                                     size_t first_slot, size_t count);
sable_status sbl_tfhe_decrypt_cells(sbl_client *client, sbl_decrypted *values, const sbl_span *span,
                                    size_t column, size_t part);

/* sbl_span_read, with the limit that the part's type sets. */
sable_status sbl_tfhe_read_cells(sbl_sealed *cells, const sbl_tfhe_set *set, const sbl_span *span,
                                 size_t column, size_t part);

/* Fills an array from `count` sealed integers of a type, beginning with number `first`. An unsigned
 * array may be narrower, and takes the low digits. */
sable_status sbl_tfhe_unseal(const sbl_engine *engine, const sbl_array *array,
                             const sbl_sealed *sealed, sbl_number_type type, size_t count,
                             size_t first);

/* Whether what goes into a result is compressed, after which it can only be decrypted. */
bool sbl_tfhe_compresses(const sbl_engine *engine);

/* Seals an array whose stride is its lane count. Waits for the stream. */
sable_status sbl_tfhe_seal(const sbl_engine *engine, sbl_sealed *sealed, const sbl_array *array,
                           bool is_for_result);

/* The bytes of that many blocks in a result, and those that sealing them takes on the device. */
size_t sbl_tfhe_result_size(const sbl_engine *engine, size_t block_count);
size_t sbl_tfhe_result_scratch(const sbl_engine *engine, size_t block_count);

/* Reads a job's rows, parameters and dictionaries. The job must outlive it. */
sbl_tfhe_source sbl_tfhe_job_source(const sbl_job *job);

#endif
