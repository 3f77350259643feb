/* A file that appears whole or not at all. sable/file.h has the other calls. */
#ifndef SBL_BASE_OUTPUT_H
#define SBL_BASE_OUTPUT_H

#include "sable/file.h"

/* As sable_output_open, with the rules of sable_file_check_output for this kind. */
sable_status sbl_output_open(sable_output **output, const char *path, sable_file_kind kind,
                             bool force);

/* Commits all or none. They get their names in this order, once all are on the disk. */
sable_status sbl_outputs_commit(sable_output *const *outputs, size_t count);

#endif
