/* Classifies encrypted inputs with a network of two layers and a ReLU between them. The weights are
 * the server's, and random ones stand in for a trained model.
 * Usage: neural_network [DEVICE [INPUTS [FEATURES [HIDDEN [CLASSES]]]]],
 * by default auto 1024 784 128 10. */
#include <sable/function.h>
#include <sable/matrix.h>

#include "support.h"

/* The model's promise about what reaches the ReLU, for features from 0 to 1. */
static const double LARGEST_HIDDEN = 4;

typedef struct layer {
  sable_ckks_matrix_shape shape;
  double *weights;
  double *biases;
} layer;

static layer random_layer(size_t rows, size_t columns) {
  const double limit = sqrt(3.0 / (double)columns);
  return (layer){{sizeof(sable_ckks_matrix_shape), .row_count = (uint32_t)rows,
                  .column_count = (uint32_t)columns},
                 random_values(rows * columns, -limit, limit),
                 random_values(rows, -0.1, 0.1)};
}

static void apply_in_clear(double *out, const layer *dense, const double *in) {
  const size_t columns = dense->shape.column_count;
  for (size_t i = 0; i < dense->shape.row_count; i++)
    out[i] = dot(dense->weights + i * columns, in, columns) + dense->biases[i];
}

static void classify_in_clear(double *scores, const layer layers[2], const double *input) {
  double *hidden = zeros(layers[0].shape.row_count);
  apply_in_clear(hidden, &layers[0], input);
  for (size_t i = 0; i < layers[0].shape.row_count; i++) {
    require(fabs(hidden[i]) <= LARGEST_HIDDEN, "the model needs a larger LARGEST_HIDDEN");
    hidden[i] = fmax(hidden[i], 0);
  }
  apply_in_clear(scores, &layers[1], hidden);
  free(hidden);
}

/* ---- The server ---- */

static void apply_layer(sable_stream *stream, sable_vectors **x, const sable_server_key *key,
                        const layer *dense, uint32_t level) {
  const sable_rlwe_context *context = sable_server_key_context(key);
  const size_t count = (size_t)dense->shape.row_count * dense->shape.interleave;
  double *repeated = zeros(count);
  for (size_t i = 0; i < count; i++)
    repeated[i] = dense->biases[i / dense->shape.interleave];
  const sable_ckks_encoding encoding = {sizeof encoding,
                                        .slot_count = (uint32_t)power_of_two_from(count)};
  sable_ckks_matrix *matrix = NULL;
  sable_plaintexts *biases = NULL;
  check(sable_ckks_matrix_encode(stream, &matrix, context, &dense->shape, dense->weights, level,
                                 NULL));
  check(sable_ckks_encode(stream, &biases, context, repeated, count, &encoding));
  REPLACE(*x, sable_ckks_matrix_multiply(stream, x, key, matrix, *x));
  REPLACE(*x, sable_vectors_add_plain(stream, x, *x, biases));
  sable_plaintexts_free(biases);
  sable_ckks_matrix_free(matrix);
  free(repeated);
}

static void classify(sable_stream *stream, sable_vectors **x, const sable_server_key *key,
                     const layer layers[2], const sable_ckks_function *relu, uint32_t top_level) {
  apply_layer(stream, x, key, &layers[0], top_level);
  REPLACE(*x, sable_ckks_assume_magnitude(stream, x, *x, LARGEST_HIDDEN));
  REPLACE(*x, sable_ckks_apply(stream, x, key, relu, *x));
  apply_layer(stream, x, key, &layers[1], 1);
}

/* ---- The client, who needs only the layers' shapes ---- */

/* Element j of input i, where each vector holds `width` elements of `interleave` inputs. */
static size_t slot_of(size_t i, size_t j, size_t width, size_t interleave) {
  return (i / interleave * width + j) * interleave + i % interleave;
}

static void classify_encrypted(sable_stream *stream, double *scores, layer layers[2],
                               const double *inputs, size_t count) {
  const size_t features = layers[0].shape.column_count;
  const size_t classes = layers[1].shape.row_count;
  const size_t in_width = power_of_two_from(features);
  const size_t out_width = power_of_two_from(classes);
  const size_t widest =
      power_of_two_from(larger(larger(features, classes), layers[0].shape.row_count));

  const sable_ckks_approximation interval = {sizeof interval, .low = -LARGEST_HIDDEN,
                                             .high = LARGEST_HIDDEN};
  sable_ckks_function *relu = NULL;
  sable_ckks_function_info info = {.struct_size = sizeof info};
  check(sable_ckks_function_create(&relu, SABLE_CKKS_RELU, &interval));
  check(sable_ckks_function_describe(&info, relu));
  const sable_ckks_needs needs = {sizeof needs, .depth = 1 + info.depth + 1, .scale_bits = 40,
                                  .result_magnitude = 4096, .slot_count = (uint32_t)widest};
  sable_rlwe_params params = {.struct_size = sizeof params};
  check(sable_ckks_params_choose(&params, &needs));

  /* As many inputs share a vector as fit. The second layer's keys serve level 1, and are small. */
  const uint32_t interleave = params.polynomial_size / 2 / (uint32_t)widest;
  sable_ckks_matrix_plan plans[2];
  sable_rlwe_rotations rotations[2];
  for (int i = 0; i < 2; i++) {
    layers[i].shape.interleave = interleave;
    plans[i].struct_size = sizeof plans[i];
    check(sable_ckks_matrix_plan_of(&plans[i], &layers[i].shape));
    rotations[i] = (sable_rlwe_rotations){plans[i].steps, plans[i].step_count, i ? 1 : needs.depth};
  }
  const sable_rlwe_key_options options = {sizeof options, .limited = rotations, .limited_count = 2,
                                          .stream = stream};
  sable_secret_key *secret = NULL;
  sable_server_key *server = NULL;
  check(sable_rlwe_secret_key_generate(&secret, &params));
  check(sable_rlwe_server_key_generate(&server, secret, &options));

  const size_t padded = round_up(count, interleave);
  double *slots = zeros(padded * widest);
  for (size_t i = 0; i < count * features; i++)
    slots[slot_of(i / features, i % features, in_width, interleave)] = inputs[i];
  sable_vectors *x =
      encrypt_values(stream, secret, slots, padded * in_width, plans[0].slot_count, 1);
  classify(stream, &x, server, layers, relu, needs.depth);
  decrypt_values(stream, slots, padded * out_width, secret, x);
  for (size_t i = 0; i < count * classes; i++)
    scores[i] = slots[slot_of(i / classes, i % classes, out_width, interleave)];

  free(slots);
  sable_vectors_free(x);
  sable_server_key_free(server);
  sable_secret_key_free(secret);
  sable_ckks_function_free(relu);
}

int main(int argc, char **argv) {
  const size_t count = size_argument(argc, argv, 2, 1024);
  const size_t features = size_argument(argc, argv, 3, 784);
  const size_t hidden = size_argument(argc, argv, 4, 128);
  const size_t classes = size_argument(argc, argv, 5, 10);
  sable_stream *stream = NULL;
  check(sable_stream_open(&stream, argc > 1 ? argv[1] : "auto"));

  layer layers[2];
  layers[0] = random_layer(hidden, features);
  layers[1] = random_layer(classes, hidden);
  double *inputs = random_values(count * features, 0, 1);
  double *clear = zeros(count * classes);
  double *scores = zeros(count * classes);
  for (size_t i = 0; i < count; i++)
    classify_in_clear(clear + i * classes, layers, inputs + i * features);
  classify_encrypted(stream, scores, layers, inputs, count);

  printf("%5s  %-16s %s\n", "input", "encrypted", "clear");
  size_t agreeing = 0;
  for (size_t i = 0; i < count; i++) {
    const size_t found = index_of_largest(scores + i * classes, classes);
    const size_t wanted = index_of_largest(clear + i * classes, classes);
    agreeing += found == wanted;
    if (i < 5)
      printf("%5zu  class %zu, %7.4f class %zu, %7.4f\n", i, found, scores[i * classes + found],
             wanted, clear[i * classes + wanted]);
  }
  printf("%zu of %zu inputs get the same class.\n", agreeing, count);
  require_close(scores, clear, count * classes, 0.01); /* the ReLU is rounded off near 0 */

  for (int i = 0; i < 2; i++) {
    free(layers[i].weights);
    free(layers[i].biases);
  }
  free(scores);
  free(clear);
  free(inputs);
  sable_stream_free(stream);
  return EXIT_SUCCESS;
}
