/* Trains a logistic regression by gradient descent, and bootstraps as it goes. The server sees
 * neither the rows nor the weights. With rows z as data_set.h prepares them, an iteration is
 *   weights -= RATE * mean(sigmoid(z . weights) * z).
 * Usage: logistic_regression DATA.csv [DEVICE [ROWS [ITERATIONS [INSECURE_N]]]], by default auto,
 * all rows and 20 iterations. INSECURE_N is the size of a small ring without security, for tests.
 */
#include <sable/bootstrap.h>

#include "data_set.h"

static const double RATE = 1;

/* Promises about the training: no weight is larger, and no row's product with the weights. */
static const double LARGEST_WEIGHT = 4;
static const double LARGEST_MARGIN = 15;

static void train_in_clear(double *weights, const data_set *data, size_t iterations) {
  const size_t width = data->column_count;
  for (size_t iteration = 0; iteration < iterations; iteration++) {
    double gradient[MOST_COLUMNS] = {0};
    for (const double *row = data->rows; row < data->rows + data->row_count * width; row += width) {
      const double margin = dot(row, weights, width);
      require(fabs(margin) <= LARGEST_MARGIN, "this data set needs a larger LARGEST_MARGIN");
      for (size_t j = 0; j < width; j++)
        gradient[j] += row[j] / (1 + exp(-margin));
    }
    for (size_t j = 0; j < width; j++) {
      weights[j] -= RATE * gradient[j] / (double)data->row_count;
      require(fabs(weights[j]) <= LARGEST_WEIGHT, "this data set needs a larger LARGEST_WEIGHT");
    }
  }
}

/* ---- The server ---- */

/* A block has a vector for each column and a slot for each row. The weights have a vector for each
 * column too, with the same value in every slot. */
typedef struct trainer {
  sable_server_key *key;
  sable_ckks_evaluator *evaluator;
  sable_ckks_function *sigmoid;
  sable_vectors **blocks;
  size_t block_count;
  size_t row_count;
} trainer;

static sable_vectors *gradient_terms(sable_stream *stream, const trainer *server,
                                     const sable_vectors *block, const sable_vectors *weights) {
  sable_vectors *x = NULL;
  check(sable_vectors_multiply(stream, &x, server->key, block, weights));
  REPLACE(x, sable_vectors_sum(stream, &x, x));
  REPLACE(x, sable_ckks_assume_magnitude(stream, &x, x, LARGEST_MARGIN));
  REPLACE(x, sable_ckks_apply(stream, &x, server->key, server->sigmoid, x));
  REPLACE(x, sable_vectors_multiply(stream, &x, server->key, x, block));
  return x;
}

static void iterate(sable_stream *stream, sable_vectors **weights, const trainer *server) {
  /* Of all that an iteration computes, the weights are the least to bootstrap. */
  sable_ckks_function_info sigmoid = {.struct_size = sizeof sigmoid};
  check(sable_ckks_function_describe(&sigmoid, server->sigmoid));
  REPLACE(*weights, sable_ckks_evaluator_reserve(stream, weights, server->evaluator, *weights,
                                                 sigmoid.depth + 3));

  sable_vectors *step = gradient_terms(stream, server, server->blocks[0], *weights);
  for (size_t b = 1; b < server->block_count; b++) {
    sable_vectors *terms = gradient_terms(stream, server, server->blocks[b], *weights);
    REPLACE(step, sable_vectors_add(stream, &step, step, terms));
    sable_vectors_free(terms);
  }
  REPLACE(step, sable_vectors_sum_slots(stream, &step, server->key, step));
  REPLACE(step,
          sable_ckks_multiply_clear(stream, &step, step, RATE / (double)server->row_count, 0));
  REPLACE(*weights, sable_vectors_subtract(stream, weights, *weights, step));
  REPLACE(*weights, sable_ckks_assume_magnitude(stream, weights, *weights, LARGEST_WEIGHT));
  sable_vectors_free(step);
}

/* ---- The owner ---- */

static sable_vectors *encrypt_block(sable_stream *stream, const sable_secret_key *secret,
                                    const data_set *data, size_t first, size_t slot_count) {
  const size_t width = data->column_count;
  double *slots = zeros(width * slot_count);
  for (size_t i = 0; i < slot_count && first + i < data->row_count; i++)
    for (size_t j = 0; j < width; j++)
      slots[j * slot_count + i] = data->rows[(first + i) * width + j];
  sable_vectors *block =
      encrypt_values(stream, secret, slots, width * slot_count, slot_count, LARGEST_FEATURE);
  free(slots);
  return block;
}

static void train_encrypted(sable_stream *stream, double *result, const data_set *data,
                            size_t iterations, uint32_t insecure_size) {
  const sable_ckks_bootstrap_needs needs = {sizeof needs, .polynomial_size = insecure_size,
                                            .allow_insecure = insecure_size != 0};
  sable_rlwe_params params = {.struct_size = sizeof params};
  check(sable_ckks_bootstrap_params_choose(&params, &needs));
  const uint32_t slot_count =
      (uint32_t)smaller(power_of_two_from(data->row_count), params.polynomial_size / 2);
  const sable_rlwe_key_options key_options = {sizeof key_options, .sum_slots = true,
                                              .stream = stream};
  sable_secret_key *secret = NULL;
  trainer server = {.block_count = round_up(data->row_count, slot_count) / slot_count,
                    .row_count = data->row_count};
  check(sable_rlwe_secret_key_generate(&secret, &params));
  check(sable_ckks_bootstrap_key_generate(&server.key, secret, slot_count, &key_options));
  server.blocks = calloc(server.block_count, sizeof(sable_vectors *));
  require(server.blocks, "out of memory; use fewer rows");
  for (size_t b = 0; b < server.block_count; b++)
    server.blocks[b] = encrypt_block(stream, secret, data, b * slot_count, slot_count);
  const size_t count = data->column_count * slot_count;
  double *slots = zeros(count);
  sable_vectors *weights = encrypt_values(stream, secret, slots, count, slot_count, LARGEST_WEIGHT);

  const sable_ckks_evaluator_options options = {sizeof options, slot_count, .range = LARGEST_WEIGHT,
                                                .real = true, .restart_bounds = true};
  const sable_ckks_approximation interval = {sizeof interval, -LARGEST_MARGIN - 1,
                                             LARGEST_MARGIN + 1, .precision_bits = 20};
  check(sable_ckks_evaluator_create(stream, &server.evaluator, server.key, &options));
  check(sable_ckks_function_create(&server.sigmoid, SABLE_CKKS_SIGMOID, &interval));
  for (size_t iteration = 0; iteration < iterations; iteration++)
    iterate(stream, &weights, &server);
  sable_ckks_evaluator_info info = {.struct_size = sizeof info};
  check(sable_ckks_evaluator_describe(&info, server.evaluator));
  printf("%zu rows, %zu iterations, %llu vectors bootstrapped.\n", data->row_count, iterations,
         (unsigned long long)info.bootstrap_count);

  /* Each copy of a weight has noise of its own, so their mean is more precise than any. */
  decrypt_values(stream, slots, count, secret, weights);
  for (size_t i = 0; i < count; i++)
    result[i / slot_count] += slots[i] / slot_count;

  free(slots);
  sable_vectors_free(weights);
  for (size_t b = 0; b < server.block_count; b++)
    sable_vectors_free(server.blocks[b]);
  free((void *)server.blocks);
  sable_ckks_function_free(server.sigmoid);
  sable_ckks_evaluator_free(server.evaluator);
  sable_server_key_free(server.key);
  sable_secret_key_free(secret);
}

int main(int argc, char **argv) {
  require(argc > 1,
          "usage: logistic_regression DATA.csv [DEVICE [ROWS [ITERATIONS [INSECURE_N]]]]");
  const size_t iterations = size_argument(argc, argv, 4, 20);
  const uint32_t insecure_size = (uint32_t)size_argument(argc, argv, 5, 0);
  data_set data = read_data_set(argv[1], size_argument(argc, argv, 3, SIZE_MAX));
  prepare_data_set(&data);
  sable_stream *stream = NULL;
  check(sable_stream_open(&stream, argc > 2 ? argv[2] : "auto"));

  double clear[MOST_COLUMNS] = {0};
  double weights[MOST_COLUMNS] = {0};
  train_in_clear(clear, &data, iterations);
  train_encrypted(stream, weights, &data, iterations, insecure_size);

  /* Three significant digits; a weight below 0.01 must agree as far as 0.01 would. */
  bool agree = true;
  printf("%-12s %11s %11s\n", "weight", "encrypted", "clear");
  for (size_t j = 0; j < data.column_count; j++) {
    printf("%-12s %11.7f %11.7f\n", data.names[j], weights[j], clear[j]);
    agree &= fabs(weights[j] - clear[j]) <= 5e-4 * fmax(fabs(clear[j]), 0.01);
  }
  require(agree, "the encrypted weights stray from the clear ones");
  printf("They agree to three digits.\n");

  free(data.rows);
  free(data.header);
  sable_stream_free(stream);
  return EXIT_SUCCESS;
}
