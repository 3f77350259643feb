/* Files of keys, with their parameters. A key that loads is also used. */
#include "fuzz.h"

static void add_seeds(const key_owner *owner) {
  assert_ok(sable_secret_key_save(owner->secret, next_seed(), false));
  if (owner->public_key)
    assert_ok(sable_public_key_save(owner->public_key, next_seed(), false));
  assert_ok(sable_server_key_save(owner->server, next_seed(), false));
}

static void set_up(void) {
  owners_create_tables();
  for (int i = 0; i < OWNER_COUNT; i++)
    add_seeds(&owners[i]);

  key_owner boolean = {0};
  sable_tfhe_params params = {.struct_size = sizeof params};
  assert_ok(sable_tfhe_params_named(&params, "boolean"));
  params.lwe_dimension = 2;
  params.glwe_dimension = 1;
  params.allow_insecure = true;
  assert_ok(sable_tfhe_secret_key_generate(&boolean.secret, &params));
  assert_ok(sable_tfhe_server_key_generate(&boolean.server, boolean.secret, NULL));
  add_seeds(&boolean);
  sable_secret_key_free(boolean.secret);
  sable_server_key_free(boolean.server);

  const sable_rlwe_key_options rotations = {sizeof rotations, (const int64_t[]){1}, 1,
                                            .swap_or_conjugate = true, .no_relinearization = true};
  sable_server_key *server = NULL;
  assert_ok(sable_rlwe_server_key_generate(&server, owners[BFV_OWNER].secret, &rotations));
  assert_ok(sable_server_key_save(server, next_seed(), false));
  sable_server_key_free(server);
}

static const uint32_t one = 1;

static void use_secret_key(const char *path, const key_owner *owner) {
  sable_secret_key *key = NULL;
  sable_tfhe_packed *packed = NULL;
  uint32_t value = 0;
  if (!accepted(sable_secret_key_load(&key, path)))
    return;
  if (owner == &owners[TFHE] && accepted(sable_tfhe_packed_encrypt(&packed, key, &one, 1)))
    accepted(sable_tfhe_packed_decrypt(&value, 1, key, packed, 0));
  if (owner != &owners[TFHE]) {
    sable_table_needs needs = {.struct_size = sizeof needs};
    accepted(sable_table_needs_met(&needs, sable_secret_key_context(key)));
  }
  accepted(sable_table_decrypt_parts(key, owner->table, NULL, read_answer, NULL));
  sable_tfhe_packed_free(packed);
  sable_secret_key_free(key);
}

static void use_public_key(const char *path, const key_owner *owner) {
  sable_public_key *key = NULL;
  sable_table_writer *writer = NULL;
  sable_tfhe_packed *packed = NULL;
  if (!accepted(sable_public_key_load(&key, path)))
    return;
  if (owner == &owners[TFHE])
    accepted(sable_tfhe_packed_encrypt_public(&packed, key, &one, 1));
  else
    accepted(
        sable_table_writer_open_public(&writer, "output", key, sable_table_schema(owner->table)));
  sable_table_writer_free(writer);
  sable_tfhe_packed_free(packed);
  sable_public_key_free(key);
}

static void use_server_key(const char *path, const key_owner *owner) {
  sable_server_key *key = NULL;
  sable_result *result = NULL;
  sable_key_part_info part = {.struct_size = sizeof part};
  if (!accepted(sable_server_key_load(&key, path)))
    return;
  for (size_t i = 0; accepted(sable_server_key_describe_part(&part, key, i));)
    i++;
  accepted(sable_server_key_prepare(test_stream, key));
  accepted(sable_table_query(test_stream, &result, key, owner->table, "SELECT a * a FROM t", NULL));
  sable_result_free(result);
  sable_server_key_free(key);
}

static void run(const uint8_t *bytes, size_t size) {
  const char *path = as_file(bytes, size);
  sable_file_kind kind = SABLE_FILE_FOREIGN;
  const key_owner *owner = owner_of(&kind, path);
  if (kind == SABLE_FILE_SECRET_KEY)
    use_secret_key(path, owner);
  else if (kind == SABLE_FILE_PUBLIC_KEY)
    use_public_key(path, owner);
  else if (owner)
    use_server_key(path, owner);
}

const fuzz_target fuzz_keys = {"keys", set_up, run, mutate_container};
