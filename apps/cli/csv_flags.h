/* The options that say how a CSV file is written. */
#ifndef CLI_CSV_FLAGS_H
#define CLI_CSV_FLAGS_H

#include "cli.h"

/* clang-format off */
#define CLI_CSV_OPTIONS                                                                            \
  {"delimiter", "C", "by default the comma, semicolon, tab or bar of the header",                 \
   .choices.words = "tab"},                                                                        \
  {"null", "TEXT", "a cell such as NA is NULL, as an empty one is; may be repeated",               \
   .repeats = true},                                                                               \
  {"decimal-comma", .help = "numbers are written as 1234,5 or 1.234,5"},                           \
  {"decimal-point", .help = "numbers are written as 1234.5 or 1,234.5"},                           \
  {"skip-lines", "N", .help = "pass over the first N lines, such as a title"},                     \
  {"empty-rows", "HOW", "keep rows without a value as NULL, or skip them",                         \
   .choices.words = "keep skip"},                                                                  \
  {"ragged", "HOW", "pad short rows with NULL, cut long ones, or both",                            \
   .choices.words = "pad cut both"}
/* clang-format on */

/* The options then point into the arguments. */
int cli_read_csv_flags(sable_csv_options *options, const cli_arguments *arguments);

#endif
