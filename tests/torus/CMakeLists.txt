add_library(torus_references STATIC harness.c reference.c reference_bootstrap.c secret.c)
target_link_libraries(torus_references PUBLIC sable_test_support)

foreach(name IN ITEMS levelled expand fft keyswitch bootstrap vectors)
  sable_add_test(${name} DEVICES cpu:baseline cpu:avx2 cpu:avx512 cuda LIBRARIES torus_references)
endforeach()
sable_add_test(arguments DEVICES cpu cuda)
