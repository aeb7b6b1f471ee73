// Reading a QFunction's source for what it takes from the program.
#include "codegen/c_source.hpp"

#include <gtest/gtest.h>

#include <array>
#include <random>

#include "codegen/c_tokens.hpp"

namespace sinter::codegen {
namespace {

SourceFacts facts(const std::string& before, const std::string& body = "return 0;") {
  return inspect(before + "\nCEED_QFUNCTION(f)(void* ctx, const CeedInt Q, In in, Out out) {\n" + body + "\n}\n", "f");
}

TEST(CSource, TellsWhetherAPointerCouldBeReadFromTheContext) {
  for (const char* text :
       {"struct C { int n; double* p; };", "typedef double* P; typedef struct { P p; } C;",
        "using P = double*; union C { struct { int n; } a; P p; };", "#define P (*(double* const*)ctx)",
        "typedef double* P; P g(void* c) { return ((P*)c)[0]; }", "struct C { int (*f)(int); };"}) {
    EXPECT_TRUE(facts(text).may_follow_pointers) << text;
  }
  for (const char* text :
       {"typedef struct C_* C; struct C_ { bool b; double a[2 * 3]; };",
        "typedef struct { int n; } C; double g(const C* c, const double* const* in) { return c->n * in[0][0]; }"}) {
    EXPECT_FALSE(facts(text).may_follow_pointers) << text;
  }
}

TEST(CSource, FindsMacrosThatTheBuildMayDefine) {
  for (const char* text :
       {"#ifdef N\n#endif", "#if defined(__CUDACC__) || N > 2\n#endif", "#ifndef N\n#define N 3\n#endif\nint a[N];",
        "#ifndef N\n#define N 0\n#endif\n#if N\n#endif", "#if 0\n#elif N\n#endif", " # if \\\r\n N\r\n#endif",
        "#ifndef CEED_RUNNING_JIT_PASS\n#define N\n#endif\n#ifdef N\n#endif"}) {
    EXPECT_EQ(facts(text).outside_macro, "N") << text;
  }
  for (const char* text :
       {"#ifndef F_H\n#define F_H\n#endif", "#if !defined(F_H)\n#define F_H 1\n#endif",
        "#define N 2\n#if N > 1\n#endif",
        "#ifndef M_PI\n#define M_PI 3.14159265358979323846\n#endif\nconst double pi = M_PI;", "/*\n#ifdef N\n*/",
        "#ifndef CEED_RUNNING_JIT_PASS\n#ifdef N\n#endif\n#endif", "#if __has_attribute(pure)\n#endif",
        "#line 1 \"ceed/types.h\"\n#ifdef N\n#endif\n#line 2 \"/a.h\""}) {
    EXPECT_EQ(facts(text).outside_macro, "") << text;
  }
}

TEST(CSource, ReadsAFunctionThatAMacroMakes) {
  const std::string source =
      "static double g;\nint safe(int n) { return 0; }\nint risky(int n) { return g < n; }\n"
      "#define MAKE(name, helper, n) CEED_QFUNCTION(name)() { return helper(n); }\n"
      "MAKE(a, safe, (1, 2))\nMAKE(b, risky, 3)\n";
  const SourceFacts a = inspect(source, "a"), b = inspect(source, "b");
  EXPECT_TRUE(a.found && !a.may_fail && a.variable.empty());
  EXPECT_TRUE(b.found && b.may_fail && b.variable == "g");
}

TEST(CSource, DoubtsAFunctionWhoseNameAMacroPastes) {
  const SourceFacts made =
      inspect("static char help[] = \"\";\n#define MAKE(n) CEED_QFUNCTION(f##n)() { return 0; }\nMAKE(1)\n", "f1");
  EXPECT_FALSE(made.found);
  EXPECT_EQ(made.variable, "help");
  EXPECT_TRUE(facts("").found);
}

TEST(CSource, FindsVariablesThatTheFunctionReaches) {
  for (const char* text :
       {"static double g = 1;", "double a = h(1, 2), g[3] = {1, 2};", "extern double g;", "static const double* g;",
        "static double (*g)(double);", "struct S { int n; } g;", "static struct S g = {1};",
        "namespace n { inline double g{2}; }", "extern \"C\" {\nstatic int g;\n}", "const double *const a = 0, *g;"}) {
    EXPECT_EQ(facts(text, "use(g); return 0;").variable, "g") << text;
    EXPECT_EQ(facts(text, "use(ctx->g, s.g, \"g\"); return 0;").variable, "") << text;
  }
  for (const char* text : {"static const double g = 1;", "double const a = 1, g[] = {1};", "constexpr double* g = 0;",
                           "static const char* const g[] = {\"a\"};", "typedef struct { int n; } g;", "struct g;",
                           "struct g { double n; };", "enum { g = 2 };", "double g(double x);", "using g = double;"}) {
    EXPECT_EQ(facts(text, "use(g); return 0;").variable, "") << text;
  }
  EXPECT_EQ(facts("double g;\n#define G (g)\nstatic inline double h(void) { return G; }", "h();").variable, "g");
  EXPECT_EQ(facts("", "static int calls = 0;").variable, "calls");
  EXPECT_EQ(facts("", "static const int a[] = {1}; const static int b = 2;").variable, "");
  EXPECT_EQ(inspect("double g;\n#define MAKE(name) int name() { return g; }\nMAKE(f)", "f").variable, "g");
}

TEST(CSource, FindsWhetherTheFunctionMayFail) {
  EXPECT_FALSE(facts("double h() { return 2; }", "h(); return CEED_ERROR_SUCCESS;").may_fail);
  EXPECT_FALSE(facts("int h(int n) { return 0; }", "return h(1);").may_fail);
  EXPECT_TRUE(facts("int h(int n) { return n; }", "return h(1);").may_fail);
  EXPECT_TRUE(facts("int h(int n) { return 0; }", "return h(1) + 1;").may_fail);
  EXPECT_TRUE(facts("", "if (bad) return 7; return 0;").may_fail);
  EXPECT_TRUE(facts("#define CHECK(x) if (!(x)) return 1", "CHECK(Q); return 0;").may_fail);
}

TEST(CSource, TokensSurviveAnyLayoutAndAnyTextIsRead) {
  const std::array words{"#",       "if",
                         "ifndef",  "define",
                         "endif",   "line",
                         "f",       "g",
                         "(",       ")",
                         "{",       "}",
                         "[",       "]",
                         ";",       "*",
                         "=",       ",",
                         "1.5f",    "0",
                         "<",       "!",
                         "static",  "const",
                         "struct",  "return",
                         "defined", "\"a /* \\\" \"",
                         "'\"'",    "CEED_QFUNCTION"};
  const std::array gaps{" ", "\t", " /* \n // */ ", " \\\n", " \\\r\n"};
  const std::array ends{"\n", "\r\n", " // \" /*\n", "\n\n"};
  std::mt19937 random(13);
  for (int round = 0; round < 3000; round++) {
    std::vector<Tokens> lines(1 + random() % 6);
    std::string text;
    for (Tokens& line : lines) {
      for (auto n = 1 + random() % 8; n > 0; n--) {
        text += line.emplace_back(words[random() % (line.empty() ? 8 : words.size())]);
        text += gaps[random() % gaps.size()];
      }
      text += ends[random() % ends.size()];
    }
    ASSERT_EQ(token_lines(text), lines) << text;
    // A text that is cut anywhere still gives only names that it has.
    text.resize(random() % text.size());
    const SourceFacts found = inspect(text, "f");
    ASSERT_TRUE(text.find(found.variable) != std::string::npos && text.find(found.outside_macro) != std::string::npos);
  }
}

}  // namespace
}  // namespace sinter::codegen
