sable_add_test(container)
sable_add_test(plumbing)
