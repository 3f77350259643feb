sable_add_test(builder)
sable_add_test(run DEVICES cpu cuda SOURCES ../tfhe/fixture.c)
sable_add_test(joint DEVICES cpu cuda SOURCES ../lookup/rig.c ../tfhe/fixture.c)
