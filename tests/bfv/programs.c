/* Random programs of all operations. Each result is held against exact arithmetic, against its
 * noise bound, and word for word against the same call on the CPU. */
#include <stdlib.h>
#include <string.h>

#include "base/memory.h"
#include "rig.h"
#include "rlwe/storage.h"

enum { REGISTER_COUNT = 5, BATCH = 3, ROUND_COUNT = 4 };

typedef enum operation {
  ADD,
  SUBTRACT,
  NEGATE,
  MULTIPLY,
  SQUARE,
  MULTIPLY_RAW,
  RELINEARIZE,
  ADD_PLAIN,
  SUBTRACT_PLAIN,
  MULTIPLY_PLAIN,
  MULTIPLY_PLAIN_RAW,
  ADD_INTEGER,
  SUBTRACT_INTEGER,
  MULTIPLY_INTEGER,
  ROTATE,
  SWAP_ROWS,
  SUM_SLOTS,
  INNER_PRODUCT,
  INNER_PRODUCT_PLAIN,
  SUM,
  SPLICE, /* the left's last vector, and then the right's first two */
  DROP,
  RELOAD,
  OPERATION_COUNT
} operation;

/* One or BATCH vectors: on the device under test, on the CPU, and in the clear. */
typedef struct variable {
  sable_vectors *copies[2];
  residue *slots;
  size_t count;
} variable;

typedef struct instruction {
  operation kind;
  const variable *left;
  const variable *right; /* its clear slots also serve as the plaintext */
  int64_t integer;
} instruction;

typedef struct machine {
  rig keys;
  sable_stream *streams[2];
  sable_server_key *servers[2];
  variable registers[REGISTER_COUNT];
} machine;

/* ---- In the clear ---- */

static residue slot_of(const rig *keys, const variable *in, size_t vector, size_t slot) {
  return in->slots[vector % in->count * keys->slot_count + slot];
}

static residue clear_slot(const rig *keys, const instruction *step, size_t vector, size_t slot) {
  const size_t row = keys->slot_count / 2;
  const residue left = slot_of(keys, step->left, vector, slot);
  const bool takes_integer = step->kind >= ADD_INTEGER && step->kind <= MULTIPLY_INTEGER;
  const residue right =
      takes_integer ? rig_reduce(keys, step->integer) : slot_of(keys, step->right, vector, slot);
  residue sum = 0;
  switch (step->kind) {
  case ADD:
  case ADD_PLAIN:
  case ADD_INTEGER:
    return rig_add(keys, left, right);
  case SUBTRACT:
  case SUBTRACT_PLAIN:
  case SUBTRACT_INTEGER:
    return rig_add(keys, left, (keys->modulus - right) % keys->modulus);
  case NEGATE:
    return (keys->modulus - left) % keys->modulus;
  case SQUARE:
    return rig_multiply(keys, left, left);
  case ROTATE:
    return slot_of(keys, step->left, vector,
                   slot / row * row + (slot + (size_t)step->integer) % row);
  case SWAP_ROWS:
    return slot_of(keys, step->left, vector, slot ^ row);
  case SUM:
    for (size_t i = 0; i < step->left->count; i++)
      sum = rig_add(keys, sum, slot_of(keys, step->left, i, slot));
    return sum;
  case SPLICE:
    return vector == 0 ? slot_of(keys, step->left, step->left->count - 1, slot)
                       : slot_of(keys, step->right, vector - 1, slot);
  case RELINEARIZE:
  case SUM_SLOTS:
  case DROP:
  case RELOAD:
    return left;
  default:
    return rig_multiply(keys, left, right);
  }
}

static residue *run_clear(const rig *keys, const instruction *step, size_t count) {
  residue *slots = rig_random(keys, count);
  const bool sums_slots = step->kind >= SUM_SLOTS && step->kind <= INNER_PRODUCT_PLAIN;
  for (size_t vector = 0; vector < count; vector++) {
    residue *out = slots + vector * keys->slot_count;
    residue sum = 0;
    for (size_t i = 0; i < keys->slot_count; i++) {
      out[i] = clear_slot(keys, step, vector, i);
      sum = rig_add(keys, sum, out[i]);
    }
    for (size_t i = 0; sums_slots && i < keys->slot_count; i++)
      out[i] = sum;
  }
  return slots;
}

static size_t result_count(const instruction *step) {
  static const bool unary[OPERATION_COUNT] = {[NEGATE] = true,
                                              [SQUARE] = true,
                                              [RELINEARIZE] = true,
                                              [ADD_INTEGER] = true,
                                              [SUBTRACT_INTEGER] = true,
                                              [MULTIPLY_INTEGER] = true,
                                              [ROTATE] = true,
                                              [SWAP_ROWS] = true,
                                              [SUM_SLOTS] = true,
                                              [DROP] = true,
                                              [RELOAD] = true};
  if (step->kind == SUM)
    return 1;
  if (step->kind == SPLICE)
    return BATCH;
  return unary[step->kind] || step->right->count == 1 ? step->left->count : step->right->count;
}

/* ---- Encrypted ---- */

static sable_status splice(sable_stream *stream, sable_vectors **out, const sable_vectors *left,
                           const sable_vectors *right) {
  sable_vectors *pieces[BATCH] = {NULL};
  assert_ok(sable_vectors_slice(stream, &pieces[0], left, info_of(left).count - 1, 1));
  for (size_t i = 1; i < BATCH; i++)
    assert_ok(sable_vectors_slice(stream, &pieces[i], right, (i - 1) % info_of(right).count, 1));
  const sable_status status =
      sable_vectors_join(stream, out, (const sable_vectors *const *)pieces, BATCH);
  for (size_t i = 0; i < BATCH; i++)
    sable_vectors_free(pieces[i]);
  return status;
}

static sable_status call(sable_stream *stream, sable_vectors **out, const sable_server_key *key,
                         const instruction *step, int side, const sable_plaintexts *plain) {
  const sable_vectors *left = step->left->copies[side];
  const sable_vectors *right = step->right->copies[side];
  const sable_vectors_info info = info_of(left);
  switch (step->kind) {
  case ADD:
    return sable_vectors_add(stream, out, left, right);
  case SUBTRACT:
    return sable_vectors_subtract(stream, out, left, right);
  case NEGATE:
    return sable_vectors_negate(stream, out, left);
  case MULTIPLY_RAW:
    if (info.part_count == 2 && info_of(right).part_count == 2)
      return sable_vectors_multiply_raw(stream, out, left, right);
    /* fall through */
  case MULTIPLY:
    return sable_vectors_multiply(stream, out, key, left, right);
  case SQUARE:
    return sable_vectors_square(stream, out, key, left);
  case RELINEARIZE:
    return sable_vectors_relinearize(stream, out, key, left);
  case ADD_PLAIN:
    return sable_vectors_add_plain(stream, out, left, plain);
  case SUBTRACT_PLAIN:
    return sable_vectors_subtract_plain(stream, out, left, plain);
  case MULTIPLY_PLAIN:
    return sable_vectors_multiply_plain(stream, out, left, plain);
  case MULTIPLY_PLAIN_RAW:
    return sable_vectors_multiply_plain_raw(stream, out, left, plain);
  case ADD_INTEGER:
    return sable_vectors_add_clear(stream, out, left, step->integer);
  case SUBTRACT_INTEGER:
    return sable_vectors_subtract_clear(stream, out, left, step->integer);
  case MULTIPLY_INTEGER:
    return sable_vectors_multiply_clear(stream, out, left, step->integer);
  case ROTATE:
    return sable_vectors_rotate(stream, out, key, left, step->integer);
  case SWAP_ROWS:
    return sable_vectors_swap_rows(stream, out, key, left);
  case SUM_SLOTS:
    return sable_vectors_sum_slots(stream, out, key, left);
  case INNER_PRODUCT:
    return sable_vectors_inner_product(stream, out, key, left, right);
  case INNER_PRODUCT_PLAIN:
    return sable_vectors_inner_product_plain(stream, out, key, left, plain);
  case SUM:
    return sable_vectors_sum(stream, out, left);
  case SPLICE:
    return splice(stream, out, left, right);
  case DROP:
    return sable_vectors_drop_to_level(stream, out, left, info.level - (info.level > 0));
  default:
    assert_ok(sable_vectors_save(stream, left, test_path("reloaded")));
    return sable_vectors_load(stream, out, test_path("reloaded"));
  }
}

static void clear_variable(variable *held) {
  sable_vectors_free(held->copies[0]);
  sable_vectors_free(held->copies[1]);
  free(held->slots);
  *held = (variable){0};
}

static void refill(const machine *computer, variable *held) {
  clear_variable(held);
  held->count = test_random() % 2 != 0 ? BATCH : 1;
  held->slots = rig_random(&computer->keys, held->count);
  held->copies[0] = rig_encrypt(&computer->keys, held->slots, held->count, test_random() % 2 != 0);
  assert_ok(sable_vectors_save(test_stream, held->copies[0], test_path("fresh")));
  assert_ok(sable_vectors_load(computer->streams[1], &held->copies[1], test_path("fresh")));
}

static bool copies_agree(const machine *computer, const variable *made) {
  uint8_t *bytes[2] = {NULL};
  size_t sizes[2] = {0};
  for (int side = 0; side < 2; side++)
    assert_ok(sbl_vectors_to_bytes(computer->streams[side], &bytes[side], &sizes[side],
                                   made->copies[side]));
  const bool agree = sizes[0] == sizes[1] && memcmp(bytes[0], bytes[1], sizes[0]) == 0;
  sbl_free(bytes[0]);
  sbl_free(bytes[1]);
  return agree;
}

static void check(const machine *computer, const instruction *step, const variable *made) {
  const sable_vectors_info info = info_of(made->copies[0]);
  assert_int_equal(info.count, made->count);
  const size_t wrong_count = rig_count_wrong(&computer->keys, made->copies[0], made->slots);
  const double measured = rig_measure(&computer->keys, made->copies[0]);
  const double promised = rig_noise(made->copies[0]).budget;
  const bool agree = copies_agree(computer, made);
  if (wrong_count > 0 || measured < promised || !agree)
    fail_msg("operation %d gave %zu vectors of %u parts at level %u: %zu slots wrong, budget %.1f "
             "for %.1f promised, %s the CPU's words",
             step->kind, info.count, info.part_count, info.level, wrong_count, measured, promised,
             agree ? "with" : "not");
}

/* Where the noise is refused, the operands are renewed and it gives false. */
static bool try_step(machine *computer, operation kind) {
  variable *left = &computer->registers[test_random() % REGISTER_COUNT];
  variable *right = &computer->registers[test_random() % REGISTER_COUNT];
  const int64_t integers[] = {INT64_MIN, -3, 2, (int64_t)test_random(), (int64_t)test_random()};
  const instruction step = {kind, left, right, integers[test_random() % 5]};
  variable made = {.count = result_count(&step)};
  sable_status statuses[2];
  for (int side = 0; side < 2; side++) {
    sable_stream *stream = computer->streams[side];
    sable_plaintexts *plain = rig_encode(stream, &computer->keys, right->slots, right->count);
    statuses[side] = call(stream, &made.copies[side], computer->servers[side], &step, side, plain);
    sable_plaintexts_free(plain);
    if (statuses[side] != SABLE_ERROR_NOISE)
      assert_ok(statuses[side]);
  }
  assert_int_equal(statuses[0], statuses[1]);
  if (statuses[0] == SABLE_ERROR_NOISE) {
    assert_null(made.copies[0]);
    refill(computer, left);
    refill(computer, right);
    return false;
  }
  made.slots = run_clear(&computer->keys, &step, made.count);
  check(computer, &step, &made);
  clear_variable(left);
  *left = made;
  return true;
}

static void run_program(void **state) {
  machine computer = {.streams = {test_stream}};
  rig_open_small(&computer.keys, *(const sable_bfv_needs *)*state, true);
  computer.servers[0] = computer.keys.server;
  assert_ok(sable_stream_open(&computer.streams[1], "cpu"));
  sable_stream_set_budget(computer.streams[1], 1); /* cuts every batch into single vectors */
  assert_ok(sable_server_key_save(computer.keys.server, test_path("server.key"), true));
  assert_ok(sable_server_key_load(&computer.servers[1], test_path("server.key")));
  for (size_t i = 0; i < REGISTER_COUNT; i++)
    refill(&computer, &computer.registers[i]);

  /* Their number is prime, so each round takes every operation once, in an order of its own. */
  _Static_assert(OPERATION_COUNT == 23, "a stride must reach every operation");
  for (int round = 0; round < ROUND_COUNT; round++) {
    const uint64_t stride = 1 + test_random() % (OPERATION_COUNT - 1);
    for (uint64_t i = 0; i < OPERATION_COUNT; i++)
      for (int tries = 0; !try_step(&computer, (operation)(i * stride % OPERATION_COUNT)); tries++)
        assert_true(tries < 20);
  }

  for (size_t i = 0; i < REGISTER_COUNT; i++)
    clear_variable(&computer.registers[i]);
  sable_server_key_free(computer.servers[1]);
  sable_stream_free(computer.streams[1]);
  rig_close(&computer.keys);
}

int main(int argc, char **argv) {
  test_open_stream(argc, argv);
  static sable_bfv_needs needs[] = {
      {.depth = 5, .plain_modulus = USUAL_PLAIN_MODULUS},
      {.depth = 2, .plain_bits = 96},
      {.depth = 3, .plain_modulus = 65537, .word_bits = 64, .polynomial_size = 2048},
      {.depth = 2, .plain_bits = SABLE_BFV_MAX_PLAIN_BITS, .word_bits = 64},
      {.depth = 1, .plain_bits = 60, .word_bits = 64},
  };
  const struct CMUnitTest tests[] = {
      {"one_prime", run_program, .initial_state = &needs[0]},
      {"four_primes", run_program, .initial_state = &needs[1]},
      {"one_prime_in_64_bit_words", run_program, .initial_state = &needs[2]},
      {"three_primes_in_64_bit_words", run_program, .initial_state = &needs[3]},
      {"the_largest_prime", run_program, .initial_state = &needs[4]},
  };
  return cmocka_run_group_tests(tests, NULL, NULL);
}
