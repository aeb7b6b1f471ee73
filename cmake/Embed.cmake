# Writes OUTPUT, a source file that holds the headers that run-time compilation reads. Run with cmake -P.
file(GLOB_RECURSE headers RELATIVE ${ROOT} ${ROOT}/jit/* ${ROOT}/include/ceed.h ${ROOT}/include/ceed/*)
set(entries "")
foreach(header IN LISTS headers)
  file(READ ${ROOT}/${header} text)
  string(REGEX REPLACE "^(jit|include)/(.*)" "\\2" name ${header})
  string(APPEND entries "    {\"${name}\", R\"embedded(${text})embedded\"},\n")
endforeach()
file(WRITE ${OUTPUT} "#include \"runtime/source.hpp\"

const std::map<std::string_view, std::string_view>& sinter::runtime::embedded_headers() {
  static const std::map<std::string_view, std::string_view> headers{
${entries}  };
  return headers;
}
")
