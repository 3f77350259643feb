foreach(device IN ITEMS cpu cuda)
  foreach(part IN ITEMS quick rates)
    set(name bench_${part}.${device})
    add_test(NAME ${name}
      COMMAND ${CMAKE_CURRENT_SOURCE_DIR}/verbs.sh $<TARGET_FILE:sable_cli> ${device} ${part})
    set_tests_properties(${name} PROPERTIES SKIP_RETURN_CODE 77)
  endforeach()
  set_tests_properties(bench_rates.${device} PROPERTIES LABELS slow)
endforeach()
