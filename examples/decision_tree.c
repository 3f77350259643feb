/* Grades encrypted loan applications with a made-up decision tree. The server cannot know which
 * branch is taken, so it evaluates all, and selects. The tree is costed and simulated first.
 * Usage: decision_tree [DEVICE [PARAMETERS]], by default "auto" and "default". */
#include <inttypes.h>
#include <stdio.h>
#include <stdlib.h>

#include <sable/expression.h>

enum { AGE, INCOME, DEBT, FEATURE_COUNT, LEAF };
enum { COUNT = 6, FEATURE_BITS = 10 };

typedef struct node {
  int feature;
  int value; /* a threshold, or a leaf's grade */
  int below; /* the next node for a feature under the threshold */
  int otherwise;
} node;

static const node tree[] = {
    [0] = {INCOME, 40, .below = 1, .otherwise = 2},
    [1] = {DEBT, 10, .below = 3, .otherwise = 5},
    [2] = {DEBT, 150, .below = 8, .otherwise = 4},
    [3] = {AGE, 25, .below = 6, .otherwise = 7},
    [4] = {INCOME, 120, .below = 6, .otherwise = 7},
    [5] = {LEAF, .value = 0},
    [6] = {LEAF, .value = 1},
    [7] = {LEAF, .value = 2},
    [8] = {LEAF, .value = 3},
};

/* Years, and thousands. */
static const uint16_t applications[FEATURE_COUNT][COUNT] = {[AGE] = {22, 25, 51, 38, 45, 63},
                                                            [INCOME] = {18, 39, 30, 40, 119, 300},
                                                            [DEBT] = {2, 9, 10, 149, 150, 900}};

static void check(sable_status status) {
  if (status != SABLE_OK) {
    (void)fprintf(stderr, "%s\n", sable_last_error());
    exit(EXIT_FAILURE);
  }
}

static sable_term record_node(sable_expression *model, const sable_term *features, node at) {
  const sable_term value = sable_expression_literal(model, at.value);
  if (at.feature == LEAF)
    return value;
  return sable_term_select(sable_term_compare(features[at.feature], SABLE_LESS, value),
                           record_node(model, features, tree[at.below]),
                           record_node(model, features, tree[at.otherwise]));
}

static sable_expression *record_tree(void) {
  sable_expression *model = NULL;
  sable_term features[FEATURE_COUNT];
  check(sable_expression_create(&model));
  for (int i = 0; i < FEATURE_COUNT; i++)
    features[i] = sable_expression_input(model, SABLE_UNSIGNED, FEATURE_BITS);
  sable_expression_output(model, record_node(model, features, tree[0]));
  return model;
}

static void print_grades(const char *title, const uint8_t *grades) {
  printf("%s", title);
  for (int i = 0; i < COUNT; i++)
    printf(" %d", grades[i]);
  printf("\n");
}

/* Neither step needs a key. */
static void preview(sable_stream *stream, const sable_tfhe_params *params,
                    const sable_expression *model) {
  sable_expression_cost cost = {.struct_size = sizeof cost};
  check(sable_expression_explain(stream, &cost, params, model, COUNT));
  printf("Cost: %" PRIu64 " bootstraps in %zu levels, about %.2g s\n", cost.bootstrap_count,
         cost.level_count, cost.seconds);

  uint8_t grades[COUNT];
  const sable_clear_output output = {grades, sizeof grades[0], COUNT};
  sable_clear_input inputs[FEATURE_COUNT];
  for (int i = 0; i < FEATURE_COUNT; i++)
    inputs[i] = (sable_clear_input){applications[i], sizeof applications[i][0], COUNT};
  check(sable_expression_simulate(&output, 1, model, inputs, FEATURE_COUNT));
  print_grades("Simulated:", grades);
}

int main(int argc, char **argv) {
  sable_tfhe_params params = {.struct_size = sizeof params};
  sable_stream *stream = NULL;
  check(sable_stream_open(&stream, argc > 1 ? argv[1] : "auto"));
  check(sable_tfhe_params_named(&params, argc > 2 ? argv[2] : "default"));
  sable_expression *model = record_tree();
  preview(stream, &params, model);

  /* The owner makes the keys and encrypts. */
  sable_secret_key *secret = NULL;
  sable_server_key *server = NULL;
  sable_integers *features[FEATURE_COUNT];
  check(sable_tfhe_secret_key_generate(&secret, &params));
  check(sable_tfhe_server_key_generate(&server, secret, NULL));
  for (int i = 0; i < FEATURE_COUNT; i++)
    check(sable_integers_encrypt(stream, &features[i], secret, SABLE_UNSIGNED, FEATURE_BITS,
                                 applications[i], sizeof applications[i][0], COUNT));

  /* The server grades. */
  const sable_integers *inputs[] = {features[AGE], features[INCOME], features[DEBT]};
  sable_integers *result = NULL;
  check(sable_expression_run(stream, &result, 1, server, model, inputs, FEATURE_COUNT));

  /* The owner decrypts. */
  uint8_t grades[COUNT];
  check(sable_integers_decrypt(stream, grades, sizeof grades[0], COUNT, secret, result));
  print_grades("Encrypted:", grades);

  sable_integers_free(result);
  for (int i = 0; i < FEATURE_COUNT; i++)
    sable_integers_free(features[i]);
  sable_server_key_free(server);
  sable_secret_key_free(secret);
  sable_expression_free(model);
  sable_stream_free(stream);
  return EXIT_SUCCESS;
}
