# CPack runs this on the staged files. It puts them where Debian's programs look, whatever prefix
# the build was configured for.
if(NOT CPACK_GENERATOR STREQUAL "DEB")
  return()
endif()
set(usr ${CPACK_TEMPORARY_DIRECTORY}/usr)

function(move_folder from to)
  if(NOT from STREQUAL to)
    file(COPY ${usr}/${from}/ DESTINATION ${usr}/${to})
    file(REMOVE_RECURSE ${usr}/${from})
  endif()
endfunction()

set(modules lib/${CPACK_SABLE_MULTIARCH}/ossl-modules)
move_folder(${CPACK_SABLE_LIBDIR}/ossl-modules ${modules})
execute_process(COMMAND sed -i "s|^modulesdir=.*|modulesdir=\${prefix}/${modules}|"
  ${usr}/${CPACK_SABLE_LIBDIR}/pkgconfig/sable.pc COMMAND_ERROR_IS_FATAL ANY)
move_folder(share/zsh/site-functions share/zsh/vendor-completions)
file(RENAME ${usr}/share/doc/sable/LICENSE ${usr}/share/doc/sable/copyright)
execute_process(COMMAND gzip -9nr ${usr}/share/man COMMAND_ERROR_IS_FATAL ANY)
execute_process(COMMAND chmod -R u=rwX,go=rX ${usr} COMMAND_ERROR_IS_FATAL ANY)
