/* A library that stands before libc in a process which writes files. It reports each call that
 * changes the disk, and makes one of them go wrong. */
#ifndef TESTS_FAULTS_DISK_H
#define TESTS_FAULTS_DISK_H

/* This variable holds the letters of a fault and of a disk, and then the number of the call.
 * Without it the library does nothing. */
#define DISK_PLAN "TEST_DISK_PLAN"
enum { FAULT_NONE = 'n', FAULT_FULL = 'f', FAULT_KILL = 'k', FAULT_LIMIT = 'l' };
enum { FAULT_RIVAL = 'r' }; /* another writer is just ahead in taking the file's name */
enum {
  DISK_PLAIN = '-',
  DISK_NAMED = 'h', /* no files without a name, as on NFS */
  DISK_BARE = 'b'   /* no hard links either, and folders cannot be read */
};

/* Each call writes its letter to this descriptor. */
enum { DISK_LOG = 99 };
enum {
  CALL_OPEN = 'o',
  CALL_WRITE = 'w',
  CALL_SYNC = 's',
  CALL_SYNC_FOLDER = 'f',
  CALL_CLOSE = 'c',
  CALL_LINK = 'l',
  CALL_RENAME = 'r'
};

#endif
