/* The kernels' source files, which the build puts into the library. */
#ifndef SBL_OPENCL_SOURCES_H
#define SBL_OPENCL_SOURCES_H

typedef struct sbl_opencl_source {
  const char *name; /* without its folder; NULL ends the table */
  const char *text;
} sbl_opencl_source;

extern const sbl_opencl_source sbl_opencl_sources[];

#endif
