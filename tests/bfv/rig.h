/* Keys for BFV's tests, and exact arithmetic modulo T to hold results against. */
#ifndef TESTS_BFV_RIG_H
#define TESTS_BFV_RIG_H

#include "sable/bfv.h"
#include "support/check.h"
#include "support/vectors.h"

enum { USUAL_PLAIN_MODULUS = 786433 };

__extension__ typedef unsigned __int128 residue;

typedef struct rig {
  sable_rlwe_params params;
  sable_bfv_info info;
  residue modulus; /* T */
  size_t slot_count;
  const sable_rlwe_context *context;
  sable_secret_key *secret;
  sable_public_key *public_key;
  sable_server_key *server;
} rig;

/* Without `rotates` the server key only relinearizes. The second's N is 1024 by default. */
void rig_open_params(rig *keys, const sable_rlwe_params *params, bool rotates);
void rig_open_small(rig *keys, sable_bfv_needs needs, bool rotates);
void rig_close(rig *keys);

residue rig_add(const rig *keys, residue left, residue right);
residue rig_multiply(const rig *keys, residue left, residue right);
residue rig_reduce(const rig *keys, int64_t value);

/* The slots of `count` vectors, to be freed. */
residue *rig_random(const rig *keys, size_t count);

sable_plaintexts *rig_encode(sable_stream *stream, const rig *keys, const residue *slots,
                             size_t count);
sable_vectors *rig_encrypt(const rig *keys, const residue *slots, size_t count, bool in_public);
sable_plaintexts *rig_decrypt(const rig *keys, const sable_vectors *vectors);

/* The number of slots that decrypt to something else. */
size_t rig_count_wrong(const rig *keys, const sable_vectors *vectors, const residue *slots);

sable_bfv_noise rig_noise(const sable_vectors *vectors);
double rig_measure(const rig *keys, const sable_vectors *vectors);

/* After success, frees `*held` and puts `*made` in its place. Gives the status. */
sable_status rig_replace(sable_vectors **held, sable_vectors **made, sable_status status);

#endif
