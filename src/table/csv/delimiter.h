/* Which character parts a file's cells. Both calls take the terminated start of the file. */
#ifndef SBL_TABLE_CSV_DELIMITER_H
#define SBL_TABLE_CSV_DELIMITER_H

#include <stdbool.h>
#include <stddef.h>

bool sbl_can_delimit(char c);

/* The length of Excel's line "sep=;" without its line end, or 0 if the text starts otherwise. */
size_t sbl_delimiter_line_length(const char *text);

/* The comma, semicolon or tab that the header has outside quotes, or else its bar; 0 if it has more
 * than one kind. */
char sbl_delimiter_detect(const char *text, bool decimal_comma);

#endif
