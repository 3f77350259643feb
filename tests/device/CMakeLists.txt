sable_add_test(runtime DEVICES cpu opencl cuda)
