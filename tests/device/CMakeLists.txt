sable_add_test(runtime DEVICES cpu opencl cuda)
sable_add_test(opencl DEVICES opencl)
