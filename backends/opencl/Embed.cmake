# Writes the text of FILES to OUTPUT, as the table that sources.h declares.

set(code "#include \"opencl/sources.h\"\n\nconst sbl_opencl_source sbl_opencl_sources[] = {\n")
foreach(path IN LISTS FILES)
  get_filename_component(name ${path} NAME)
  file(READ ${path} text)
  string(HEX "#line 1 \"${name}\"\n${text}" digits)
  string(REGEX REPLACE "(..)" "'\\\\x\\1'," characters ${digits})
  string(APPEND code "  {\"${name}\", (const char[]){${characters} 0}},\n")
endforeach()
file(WRITE ${OUTPUT} "${code}  {0, 0}};\n")
