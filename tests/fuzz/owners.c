#include <string.h>

#include "base/size.h"
#include "fuzz.h"

key_owner owners[OWNER_COUNT];

static void create_tfhe_keys(key_owner *owner) {
  sable_tfhe_params params = {.struct_size = sizeof params};
  assert_ok(sable_tfhe_params_named(&params, "insecure-test"));
  params.lwe_dimension = 2;
  params.group_size = 2;
  assert_ok(sable_tfhe_secret_key_generate(&owner->secret, &params));
  assert_ok(sable_tfhe_public_key_generate(&owner->public_key, owner->secret));
  assert_ok(sable_tfhe_server_key_generate(&owner->server, owner->secret, NULL));
}

static void create_ring_keys(key_owner *owner, sable_scheme scheme) {
  sable_table_needs needs = {.struct_size = sizeof needs};
  sable_rlwe_params params = {.struct_size = sizeof params};
  assert_ok(sable_table_needs_named(&needs, scheme, "insecure-test"));
  needs.depth = 1;
  needs.plain_bits = scheme == SABLE_SCHEME_BFV ? 32 : 0;
  assert_ok(sable_table_params_choose(&params, &needs));
  assert_ok(sable_rlwe_secret_key_generate(&owner->secret, &params));
  assert_ok(sable_rlwe_public_key_generate(&owner->public_key, owner->secret));
  assert_ok(sable_rlwe_server_key_generate(&owner->server, owner->secret, NULL));
}

void owners_create(void) {
  create_tfhe_keys(&owners[TFHE]);
  create_ring_keys(&owners[BFV_OWNER], SABLE_SCHEME_BFV);
  create_ring_keys(&owners[CKKS_OWNER], SABLE_SCHEME_CKKS);
}

void encrypt_table(const char *path, int owner, bool with_public_key) {
  static const char *const types[][2] = {
      {"a", "u2"}, {"b", "i6.1"}, {"n", "u2?"}, {"c", "category"}, {"s", "text9"}};
  const char *csv =
      owner == TFHE ? "a,b,n,c,s\n1,-2.5,,x,nine here\n3,0.5,2,y,é\n" : "a,b\n1,-2.5\n3,0.5\n";
  sable_schema *schema = NULL;
  assert_ok(sable_schema_create(&schema));
  for (size_t i = 0; i < (owner == TFHE ? SBL_COUNT_OF(types) : 2); i++)
    assert_ok(sable_schema_add(schema, types[i][0], types[i][1]));
  const sable_csv_options options = {sizeof options, .types = schema};
  const char *input = as_file(csv, strlen(csv));
  assert_ok(with_public_key
                ? sable_table_encrypt_csv_public(path, owners[owner].public_key, input, &options)
                : sable_table_encrypt_csv(path, owners[owner].secret, input, &options));
  sable_schema_free(schema);
}

void owners_create_tables(void) {
  static const char *const paths[OWNER_COUNT] = {"tfhe.sable", "bfv.sable", "ckks.sable"};
  owners_create();
  for (int i = 0; i < OWNER_COUNT; i++) {
    owners[i].table_path = paths[i];
    encrypt_table(paths[i], i, false);
    assert_ok(sable_table_open(&owners[i].table, &paths[i], 1));
  }
  const char *path = "parameters.sable";
  assert_ok(sable_table_encrypt_values(path, owners[TFHE].secret, (const char *[]){"p", "w"},
                                       (const char *[]){"1.5", "x"}, 2, NULL));
  assert_ok(sable_table_open(&owners[TFHE].parameters, &path, 1));
}

const key_owner *owner_of(sable_file_kind *kind, const char *path) {
  sable_file_info file = {.struct_size = sizeof file};
  sable_key_info key = {.struct_size = sizeof key};
  if (!accepted(sable_file_describe(&file, path)))
    return NULL;
  accepted(sable_file_verify(path));
  accepted(sable_file_describe_key(&key, path));
  *kind = file.kind;
  return &owners[((uint32_t)file.scheme - SABLE_SCHEME_TFHE) % OWNER_COUNT];
}

bool read_answer(void *context, const sable_answer *part) {
  (void)context;
  REQUIRE(sable_answer_csv(part));
  for (size_t row = 0; row < sable_answer_row_count(part); row++)
    for (size_t column = 0; column < sable_answer_column_count(part); column++) {
      sable_cell_info cell = {.struct_size = sizeof cell};
      REQUIRE(accepted(sable_answer_describe_cell(&cell, part, row, column)));
    }
  return true;
}

void read_result(const sable_result *result, const key_owner *owner) {
  for (size_t i = 0; i < sable_result_column_count(result); i++) {
    sable_column_info column = {.struct_size = sizeof column};
    REQUIRE(accepted(sable_result_describe_column(&column, result, i)));
  }
  accepted(sable_result_decrypt_parts(owner->secret, result, NULL, read_answer, NULL));
}
