/* A file that appears whole or not at all. sable/file.h has the other calls. */
#ifndef SBL_BASE_OUTPUT_H
#define SBL_BASE_OUTPUT_H

#include "sable/file.h"

/* As sable_output_open, with the rules of sable_file_check_output for this kind. */
sable_status sbl_output_open(sable_output **output, const char *path, sable_file_kind kind,
                             bool force);

#endif
