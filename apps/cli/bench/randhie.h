/* A query on the RAND Health Insurance Experiment's table, and its answer in the clear. */
#ifndef CLI_BENCH_RANDHIE_H
#define CLI_BENCH_RANDHIE_H

#include <stdint.h>

#define RANDHIE_QUERY "SELECT count(*), sum(mdvis) FROM randhie WHERE idp = 1 AND disea > 10"

typedef struct randhie_answer {
  uint64_t count;
  double sum;
} randhie_answer;

/* Answers the query from the CSV file, without the library's help. Gives an exit status. */
int randhie_answer_in_clear(randhie_answer *answer, const char *path);

#endif
