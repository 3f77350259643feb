sable_add_test(ghash DEVICES opencl cuda)
