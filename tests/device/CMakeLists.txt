sable_add_test(runtime DEVICES cpu cuda)
