/* The negacyclic FFT, against evaluation in long double and against exact products. */
#include <math.h>
#include <stdlib.h>
#include <string.h>

#include "harness.h"
#include "operations.h"

/* The error allowed, relative to the 2-norm: 32 roundings. */
static const double precision = 0x1p-48;

typedef sable_status transform(sable_stream *, sable_buffer, sable_buffer, uint32_t, size_t);

/* Doubles pass through the guarded buffers as 64-bit words. */
static double *run(transform *direction, const double *values, uint32_t size, size_t count,
                   bool in_place) {
  const size_t word_count = count * size;
  fraction *words = zeroed(word_count, sizeof *words);
  memcpy(words, values, word_count * sizeof *words);
  guarded in = guarded_input(words, word_count, 64);
  guarded out = in_place ? in : guarded_output(word_count, 64);
  expect_done(direction(test_stream, out.buffer, in.buffer, size, count));
  if (!in_place)
    guarded_expect(&in, "in", words, size);
  free(words);
  words = guarded_finish(&out, "out");
  double *results = memcpy(zeroed(word_count, sizeof *results), words, word_count * sizeof *words);
  free(words);
  return results;
}

/* cos(pi i / size) for i below 2 * size. */
static long double *cosine_table(size_t size) {
  long double *cosines = zeroed(2 * size, sizeof *cosines);
  for (size_t i = 0; i < size; i++) {
    cosines[i] = cosl(M_PIl * (long double)i / (long double)size);
    cosines[size + i] = -cosines[i];
  }
  return cosines;
}

/* Number `point` of the spectrum of the polynomial that has these powers. */
static void evaluate(double *value, const double *polynomial, const size_t *powers,
                     size_t power_count, size_t point, const long double *cosines, size_t size) {
  long double real = 0;
  long double imaginary = 0;
  for (size_t i = 0; i < power_count; i++) {
    const size_t power = powers ? powers[i] : i;
    const size_t angle = (4 * point + 1) * power;
    real += polynomial[power] * cosines[angle & (2 * size - 1)];
    imaginary += polynomial[power] * cosines[(angle - size / 2) & (2 * size - 1)];
  }
  value[0] = (double)real;
  value[1] = (double)imaginary;
}

static double random_coefficient(void) {
  return ldexp((double)(int64_t)test_random(), -63);
}

/* With few terms, the whole spectrum can be evaluated. */
static void check_sparse(uint32_t size, const long double *cosines) {
  enum { COUNT = 3, TERM_COUNT = 8 };
  begin_case("N=%u, %d polynomials of %d terms", size, COUNT, TERM_COUNT);
  double *polynomials = zeroed(COUNT * size, sizeof *polynomials);
  double *spectra = zeroed(COUNT * size, sizeof *spectra);
  for (size_t first = 0; first < COUNT * size; first += size) {
    size_t powers[TERM_COUNT];
    for (size_t i = 0; i < TERM_COUNT; i++) {
      powers[i] = i * size / TERM_COUNT + test_random() % (size / TERM_COUNT);
      polynomials[first + powers[i]] = random_coefficient();
    }
    for (size_t point = 0; point < size / 2; point++)
      evaluate(spectra + first + 2 * point, polynomials + first, powers, TERM_COUNT, point, cosines,
               size);
  }
  double *forward = run(sable_fft_forward, polynomials, size, COUNT, true);
  double *inverse = run(sable_fft_inverse, spectra, size, COUNT, false);
  expect_near("forward", forward, spectra, COUNT, size, precision * sqrt(TERM_COUNT));
  expect_near("inverse", inverse, polynomials, COUNT, size, precision);
  free(inverse);
  free(forward);
  free(spectra);
  free(polynomials);
}

static void check_dense(uint32_t size, size_t count, const long double *cosines) {
  enum { POINT_COUNT = 4 };
  begin_case("N=%u, %zu full polynomials, budget %s", size, count, count == 5 ? "1" : "default");
  sable_stream_set_budget(test_stream, count == 5 ? 1 : 0);
  double *polynomials = zeroed(count * size, sizeof *polynomials);
  for (size_t i = 0; i < count * size; i++)
    polynomials[i] = random_coefficient();
  double *forward = run(sable_fft_forward, polynomials, size, count, false);
  double *spectra = memcpy(zeroed(count * size, sizeof *spectra), forward, count * size * 8);
  for (size_t i = 0; i < count * POINT_COUNT; i++) {
    const size_t first = i / POINT_COUNT * size;
    const size_t point = test_random() % (size / 2);
    evaluate(spectra + first + 2 * point, polynomials + first, NULL, size, point, cosines, size);
  }
  expect_near("forward, at some points", forward, spectra, count, size, precision * sqrt(size));
  double *inverse = run(sable_fft_inverse, forward, size, count, true);
  expect_near("there and back", inverse, polynomials, count, size, 2 * precision);
  sable_stream_set_budget(test_stream, 0);
  free(inverse);
  free(spectra);
  free(forward);
  free(polynomials);
}

static void spectra_are_values_at_the_roots(void **state) {
  (void)state;
  for (uint32_t size = 256; size <= 65536; size *= 2) {
    long double *cosines = cosine_table(size);
    check_sparse(size, cosines);
    check_dense(size, 1, cosines);
    check_dense(size, 5, cosines);
    if (size <= 2048)
      check_dense(size, 267, cosines);
    free(cosines);
  }
  assert_no_faults();
}

static void products_of_spectra_are_negacyclic_products(void **state) {
  (void)state;
  enum { SIZE = 2048 };
  static double factors[2 * SIZE];
  static double expected[SIZE];
  static uint64_t left[SIZE];
  static uint64_t product[SIZE];
  begin_case("a product of 16-bit polynomials");
  for (size_t i = 0; i < 2 * SIZE; i++)
    factors[i] = (int16_t)test_random();
  for (size_t i = 0; i < SIZE; i++)
    left[i] = (uint64_t)(int64_t)factors[i];
  for (size_t i = 0; i < SIZE; i++)
    reference_add_turned(product, left, (uint64_t)(int64_t)factors[SIZE + i], i, SIZE);
  for (size_t i = 0; i < SIZE; i++)
    expected[i] = (double)(int64_t)product[i];

  double *spectra = run(sable_fft_forward, factors, SIZE, 2, false);
  for (double *a = spectra, *b = spectra + SIZE; a < spectra + SIZE; a += 2, b += 2) {
    const double real = a[0] * b[0] - a[1] * b[1];
    a[1] = a[0] * b[1] + a[1] * b[0];
    a[0] = real;
  }
  double *actual = run(sable_fft_inverse, spectra, SIZE, 1, false);
  expect_near("coefficients", actual, expected, 1, SIZE, 0.01);
  free(actual);
  free(spectra);
  assert_no_faults();
}

int run_fft_tests(void) {
  const struct CMUnitTest tests[] = {
      cmocka_unit_test(spectra_are_values_at_the_roots),
      cmocka_unit_test(products_of_spectra_are_negacyclic_products),
  };
  return cmocka_run_group_tests_name("fft", tests, NULL, NULL);
}
