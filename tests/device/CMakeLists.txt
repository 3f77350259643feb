sable_add_test(runtime DEVICES cpu opencl cuda)
sable_add_test(opencl DEVICES opencl)
sable_add_test(cuda_context DEVICES cuda LIBRARIES ${CMAKE_DL_LIBS})
