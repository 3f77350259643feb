find_package(SQLite3 REQUIRED)

add_library(table_test_support STATIC clear_plan.c clear_scan.c clear_table.c damage.c
  random_query.c)
target_link_libraries(table_test_support PUBLIC sable_test_support SQLite::SQLite3)

foreach(name numbers cells sql grammar intervals lowering simulated randhie_simulated)
  sable_add_test(${name} LIBRARIES table_test_support)
endforeach()
foreach(name csv_layout csv_types csv_random)
  sable_add_test(${name} SOURCES csv_rig.c LIBRARIES table_test_support)
endforeach()
sable_add_test(limits SOURCES csv_rig.c LIBRARIES table_test_support)
add_test(NAME table_limits_slow COMMAND table_limits cpu slow_*)
set_tests_properties(table_limits_slow PROPERTIES LABELS slow)
sable_add_test(rows SOURCES clear_executor.c LIBRARIES table_test_support)
sable_add_test(language DEVICES cpu cuda SOURCES clear_lookups.c
  LIBRARIES table_test_support ${CMAKE_DL_LIBS})
sable_add_test(encrypted DEVICES cpu cuda LIBRARIES table_test_support)
sable_add_test(randhie_copies SLOW DEVICES cuda SOURCES clear_lookups.c
  LIBRARIES table_test_support Threads::Threads ${CMAKE_DL_LIBS})

add_library(table_packed_rig STATIC packed_rig.c)
target_link_libraries(table_packed_rig PUBLIC table_test_support)
foreach(name packed_random packed_limits packed_functions packed_randhie explain)
  sable_add_test(${name} DEVICES cpu cuda LIBRARIES table_packed_rig)
endforeach()

sable_add_test(writer DEVICES cpu cuda SOURCES stored.c LIBRARIES table_test_support)
sable_add_test(categories SOURCES stored.c LIBRARIES table_test_support)
sable_add_test(shares LIBRARIES table_packed_rig)
sable_add_test(columns SOURCES stored.c LIBRARIES table_test_support)
sable_add_test(scans LIBRARIES table_packed_rig)

add_library(table_sqlite_rig STATIC clear_lookups.c sample_expression.c sample_leaf.c
  sample_query.c sample_quotient.c sample_table.c sqlite_judge.c sqlite_trial.c)
target_link_libraries(table_sqlite_rig PUBLIC table_test_support ${CMAKE_DL_LIBS})
sable_add_test(sqlite_quick DEVICES cpu cuda LIBRARIES table_sqlite_rig)
foreach(name sqlite_long sqlite_datasets)
  sable_add_test(${name} SLOW DEVICES cpu cuda LIBRARIES table_sqlite_rig)
endforeach()
