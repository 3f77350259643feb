/* SEAL's objects. The first byte picks the scheme, the kind, and whether the object is framed anew:
 * that repairs its size, and lets a change reach the parser through the compression. */
#include "fuzz.h"
#include "seal/client.h"

enum { N = 1024, T = 12289, SCHEME_COUNT = 2 };
enum { PARAMS, PLAINTEXT, CIPHERTEXT, PUBLIC_KEY, RELIN_KEYS, GALOIS_KEYS, KIND_COUNT };
enum { UNFRAMED = SABLE_SEAL_ZSTD + 1, FRAMING_COUNT };

static client clients[SCHEME_COUNT];

static void add_object(int scheme, int kind, file object) {
  const int what = scheme + SCHEME_COUNT * kind;
  add_seed((uint8_t)(FRAMING_COUNT * what + UNFRAMED), object.bytes, object.size);
  const int framing = what % UNFRAMED;
  add_seed((uint8_t)(FRAMING_COUNT * what + framing), object.bytes, object.size);
  const file packed = file_compress(&object, (sable_seal_compression)framing);
  add_seed((uint8_t)(FRAMING_COUNT * what + UNFRAMED), packed.bytes, packed.size);
  file_free(packed);
  file_free(object);
}

static void set_up(void) {
  for (int i = 0; i < SCHEME_COUNT; i++) {
    const bool is_ckks = i == 1;
    clients[i] = client_create(N, (int[]){30, 30, 30, 0}, is_ckks ? 0 : T);
    const client *owner = &clients[i];
    const double scale = is_ckks ? 1024 : 1;
    const sbl_seal_seed seed = {.generator = is_ckks ? SBL_SEAL_SHAKE256 : SBL_SEAL_BLAKE2XB};
    add_object(i, PARAMS, file_compress(&owner->params_file, SABLE_SEAL_UNCOMPRESSED));
    add_object(i, PLAINTEXT,
               is_ckks ? file_of_plaintext(&owner->params->ids[0], owner->secret, N, scale)
                       : file_of_plaintext(NULL, (uint64_t[]){1, T - 1}, 2, scale));
    add_object(i, CIPHERTEXT,
               file_of_ciphertext(owner->params, (sbl_seal_shape){1, 2, scale}, is_ckks,
                                  owner->secret, &seed));
    add_object(i, PUBLIC_KEY, client_public_key(owner, 0));
    add_object(i, RELIN_KEYS, client_relin_keys(owner, seed.generator));
    add_object(i, GALOIS_KEYS, client_galois_keys(owner, (int[]){1}, 1, seed.generator));
    file_major = 3;
    file_minor = 7;
  }
  file_major = 4;
}

static void load(const client *owner, int kind, const void *bytes, size_t size) {
  const sable_seal_context *context = owner->context;
  sable_seal_object_info info = {.struct_size = sizeof info};
  sable_seal_context *params = NULL;
  sable_seal_plaintext *plain = NULL;
  sable_seal_ciphertext *cipher = NULL;
  sable_seal_ciphertext *computed = NULL;
  sable_seal_public_key *key = NULL;
  sable_seal_relin_keys *relin = NULL;
  sable_seal_galois_keys *galois = NULL;
  size_t used = 0;
  accepted(sable_seal_identify(&info, bytes, size));
  if (kind == PARAMS)
    accepted(sable_seal_context_load(&params, &used, bytes, size, &insecure));
  else if (kind == PLAINTEXT)
    accepted(sable_seal_plaintext_load(test_stream, &plain, &used, context, bytes, size));
  else if (kind == CIPHERTEXT)
    accepted(sable_seal_ciphertext_load(test_stream, &cipher, &used, context, bytes, size));
  else if (kind == PUBLIC_KEY)
    accepted(sable_seal_public_key_load(&key, &used, context, bytes, size));
  else if (kind == RELIN_KEYS)
    accepted(sable_seal_relin_keys_load(&relin, &used, context, bytes, size));
  else
    accepted(sable_seal_galois_keys_load(&galois, &used, context, bytes, size));
  REQUIRE(used <= size && (used > 0) == (params || plain || cipher || key || relin || galois));
  if (params)
    accepted(sable_seal_encode_integer(test_stream, &plain, params, -1));
  if (cipher)
    accepted(sable_seal_add(test_stream, &computed, cipher, cipher));
  sable_seal_context_free(params);
  sable_seal_plaintext_free(plain);
  sable_seal_ciphertext_free(cipher);
  sable_seal_ciphertext_free(computed);
  sable_seal_public_key_free(key);
  sable_seal_relin_keys_free(relin);
  sable_seal_galois_keys_free(galois);
}

static void run(const uint8_t *bytes, size_t size) {
  const int framing = bytes[0] % FRAMING_COUNT;
  const int what = bytes[0] / FRAMING_COUNT;
  const client *owner = &clients[what % SCHEME_COUNT];
  const int kind = what / SCHEME_COUNT % KIND_COUNT;
  file object = {.bytes = (uint8_t *)bytes + 1, .size = size - 1};
  const bool is_framed_anew = framing != UNFRAMED && object.size >= HEADER_SIZE;
  if (is_framed_anew)
    object = file_compress(&object, (sable_seal_compression)framing);
  load(owner, kind, object.bytes, object.size);
  if (is_framed_anew)
    file_free(object);
}

const fuzz_target fuzz_seal = {"seal", set_up, run, mutate_seal};
