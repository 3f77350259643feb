sable_add_test(builder)
sable_add_test(run DEVICES cpu cuda SOURCES ../tfhe/fixture.c)
