/* Moves money between two balances. The server learns neither the balances, nor the amounts, nor
 * which transfers went through.
 * Usage: transfer [DEVICE [PARAMETERS]], by default "auto" and "default". */
#include <inttypes.h>
#include <stdio.h>
#include <stdlib.h>

#include <sable/expression.h>

static void check(sable_status status) {
  if (status != SABLE_OK) {
    (void)fprintf(stderr, "%s\n", sable_last_error());
    exit(EXIT_FAILURE);
  }
}

/* Takes two balances and an amount, and gives the new balances. They are the old ones if the payer
 * has too little, or the payee's balance would wrap. */
static sable_expression *record_transfer(void) {
  sable_expression *transfer = NULL;
  check(sable_expression_create(&transfer));
  const sable_term payer = sable_expression_input(transfer, SABLE_UNSIGNED, 64);
  const sable_term payee = sable_expression_input(transfer, SABLE_UNSIGNED, 64);
  const sable_term amount = sable_expression_input(transfer, SABLE_UNSIGNED, 64);
  sable_term too_little;
  sable_term too_much;
  const sable_term debited = sable_term_subtract_checked(&too_little, payer, amount);
  const sable_term credited = sable_term_add_checked(&too_much, payee, amount);
  const sable_term declined = sable_term_or(too_little, too_much);
  sable_expression_output(transfer, sable_term_select(declined, payer, debited));
  sable_expression_output(transfer, sable_term_select(declined, payee, credited));
  check(sable_expression_status(transfer));
  return transfer;
}

static sable_integers *encrypted(sable_stream *stream, const sable_secret_key *key,
                                 uint64_t value) {
  sable_integers *out = NULL;
  check(sable_integers_encrypt(stream, &out, key, SABLE_UNSIGNED, 64, &value, sizeof value, 1));
  return out;
}

static uint64_t decrypted(sable_stream *stream, const sable_secret_key *key,
                          const sable_integers *in) {
  uint64_t value = 0;
  check(sable_integers_decrypt(stream, &value, sizeof value, 1, key, in));
  return value;
}

int main(int argc, char **argv) {
  sable_tfhe_params params = {.struct_size = sizeof params};
  sable_stream *stream = NULL;
  sable_secret_key *secret = NULL;
  sable_server_key *server = NULL;
  check(sable_stream_open(&stream, argc > 1 ? argv[1] : "auto"));
  check(sable_tfhe_params_named(&params, argc > 2 ? argv[2] : "default"));
  check(sable_tfhe_secret_key_generate(&secret, &params));
  check(sable_tfhe_server_key_generate(&server, secret, NULL));

  sable_expression *transfer = record_transfer();
  sable_integers *alice = encrypted(stream, secret, 1000);
  sable_integers *bob = encrypted(stream, secret, 250);
  const uint64_t amounts[] = {300, 701, 700};
  for (size_t i = 0; i < sizeof amounts / sizeof amounts[0]; i++) {
    sable_integers *amount = encrypted(stream, secret, amounts[i]);

    /* This is all that the server does. With longer arrays it would make many transfers at once. */
    const sable_integers *inputs[] = {alice, bob, amount};
    sable_integers *outputs[2];
    check(sable_expression_run(stream, outputs, 2, server, transfer, inputs, 3));

    sable_integers_free(amount);
    sable_integers_free(alice);
    sable_integers_free(bob);
    alice = outputs[0];
    bob = outputs[1];
    printf("Alice sends %" PRIu64 ": she has %" PRIu64 " and Bob has %" PRIu64 ".\n", amounts[i],
           decrypted(stream, secret, alice), decrypted(stream, secret, bob));
  }

  sable_integers_free(bob);
  sable_integers_free(alice);
  sable_expression_free(transfer);
  sable_server_key_free(server);
  sable_secret_key_free(secret);
  sable_stream_free(stream);
  return EXIT_SUCCESS;
}
