#include "petsc/app/options.hpp"

#include <array>
#include <sinter/error.hpp>

#include "folder.hpp"

namespace {

using Names = std::vector<std::string>;
using Table = std::map<std::string, std::string>;

class Options : public InFolder {
 protected:
  void parse(Names arguments) {
    std::vector<char*> pointers;
    for (std::string& argument : arguments) pointers.push_back(argument.data());
    state = {.settings = sinter::app::read_settings(pointers)};
  }
  Table load(const std::string& text, const std::string& file = "case.yaml") {
    write(file, text);
    parse({"-options_file", file});
    Table table;
    for (const auto& [key, setting] : state.settings.values) table[key] = setting.value;
    return table;
  }
  static std::string refusal(const std::function<void()>& action) {
    try {
      action();
    } catch (const sinter::Error& error) {
      return error.what();
    }
    return "";
  }

  sinter::app::OptionsState state;
  sinter::Options options{state};
};

TEST_F(Options, EverySpellingOfACaseIsTheSame) {
  const Table expected = {{"bc_dirichlet", "wall,größe"}, {"ksp_monitor", ""}, {"source", "max(x, y) - 1"}};
  for (const char* text :
       {"bc:\n  dirichlet: [wall, größe]\nksp_monitor:\nsource: max(x, y) - 1 # f\n",
        "\xEF\xBB\xBF---\r\nBC:\r\n  Dirichlet:\r\n  - wall\r\n  - größe\r\n\t\r\nKSP: {monitor: }\r\n"
        "source:\t'max(x, y) - 1'",
        "bc:\n\u00A0\u00A0dirichlet:\u00A0[wall,\u00A0größe]\nksp_monitor:\nsource: max(x, y) - 1\n",
        "# old line ends\rbc:\r  dirichlet: [wall, größe]\rksp_monitor:\rsource: max(x, y) - 1\r",
        "bc_dirichlet: wall,größe\nksp_monitor: ~\nmaterial: []\nsource: >\n  max(x, y)\n  - 1\n",
        "\xEF\xBB\xBF# plain\r\n-bc_dirichlet wall,größe\r\n\t-prefix_push ksp_\n-monitor # flag\n"
        "-prefix_pop\n-source\tmax(x, y) - 1\r\n",
        "-bc_dirichlet wall,größe\n-ksp_monitor\n-source \"max(x, y) - 1\""}) {
    EXPECT_EQ(load(text, "case.txt"), expected) << text;
  }
}

TEST_F(Options, MergesYieldToAMapsOwnKeys) {
  const Table expected = {{"material", "a,b,c"},
                          {"material_a_e", "1"},
                          {"material_a_nu", "2"},
                          {"material_b_e", "3"},
                          {"material_b_nu", "2"}};
  EXPECT_EQ(load("$$: &steel {E: 1, nu: 2}\nmaterial:\n- a: *steel\n- b: {e: 3, <<: *steel}\n- c\n"), expected);
}

TEST_F(Options, TheKeysOfAMapAreAList) {
  load("bc_dirichlet:\n  Wall: 1\n  7: x\nparameters: {mu: 1, Lambda: 4}\n");
  EXPECT_EQ(options.list("bc_dirichlet", ""), (Names{"Wall", "7"}));
  EXPECT_EQ(options.number("bc_dirichlet_WALL", ""), 1);
  EXPECT_EQ(options.names_after("parameters_"), (Names{"Lambda", "mu"}));
}

TEST_F(Options, FaultsInAFileAreNamedWithTheirLine) {
  const std::vector<std::pair<const char*, const char*>> cases = {
      {"ksp:\n\ttype: cg\n", "case.txt:2: YAML is indented with spaces"},
      {"a: 1\nb: 2\n  c: 3\n", "case.txt:3: bad YAML"},
      {"a: 1\nb: 2\nA: 3\n", "case.txt:3: the key 'A' is on line 1 too"},
      {"ksp_type: cg\nksp:\n  type: gmres\n", "case.txt:3: -ksp_type: it is set on line 1 too"},
      {"{a: 1}\n,\n", "case.txt:2: bad YAML"},
      {"# nothing\n", "'case.txt' holds no options"},
      {"degree 2\n", "case.txt:1: expected 'key: value'"},
      {"a: [[1]]\n", "case.txt:1: -a: a list cannot hold a list"},
      {"a: !(x) y\n", "case.txt:1: -a: put a value that begins with '!' in quotes"},
      {"a: &a {b: *a}\n", "may nest 32 deep"},
      {"a: &a {<<: *a}\n", "may nest 32 deep"},
      {"options_file: case.txt\n", "does one name itself?"},
      {"a: 1\noptions_file: gone.yaml\n", "case.txt:2: -options_file: cannot read 'gone.yaml'"},
      {"-a 1\ndegree 2\n", "case.txt:2: expected an option"},
      {"-a 1\n-ksp_monitor -ksp_view\n", "case.txt:2: -ksp_monitor: a line holds one option"}};
  for (const auto& fault : cases) EXPECT_TRUE(has(refusal([&] { load(fault.first, "case.txt"); }), fault.second));
  EXPECT_TRUE(has(refusal([&] { parse({"case.yaml"}); }), "-options_file"));
  EXPECT_TRUE(has(refusal([&] { parse({"-source", "2", "*", "x"}); }), "quotes"));
}

TEST_F(Options, TheCommandLineOverridesTheFileWhereverItStands) {
  write("case.yaml", "degree: 2\nq_extra: 1\n");
  parse({"-ORDER", "5", "-Q_extra", "-1", "-options_file", "case.yaml"});
  options.alias("order", "degree");
  EXPECT_EQ(options.integer("degree", "", 1, 1, 12), 5);
  EXPECT_EQ(options.integer("q_extra", "", 0, -1, 4), -1);
}

TEST_F(Options, PathsAreRelativeToTheirFile) {
  write("my cases/a part.msh", "");
  load("mesh: a part.msh\noutput: u.vtu\nlost: none/u.vtu\nclash: ./a part.msh\n", "my cases/case.yaml");
  EXPECT_EQ(options.input_path("mesh", ""), "my cases/a part.msh");
  EXPECT_EQ(options.output_path("output", ""), "my cases/u.vtu");
  EXPECT_TRUE(has(refusal([&] { (void)options.input_path("output", ""); }), ":2: -output: cannot read"));
  EXPECT_TRUE(has(refusal([&] { (void)options.output_path("lost", ""); }), ":3: -lost: cannot write"));
  EXPECT_TRUE(has(refusal([&] { (void)options.output_path("clash", ""); }), ":4: -clash: this would replace"));
}

TEST_F(Options, ValuesAreTyped) {
  load("a: Yes\nb: OFF\nc:\nsmall: 1E-3\nmany: 1e3\nv: [1, 'max(2, 3)', -pi/pi]\nmodel: Neo-Hookean\nf: -x^2\n");
  EXPECT_TRUE(options.flag("a", "") && !options.flag("b", "", true) && options.flag("c", "") && !options.flag("d", ""));
  EXPECT_EQ(options.number("small", ""), 1e-3);
  EXPECT_EQ(options.integer("many", "", {}, 0, 1000), 1000);
  EXPECT_EQ(options.vector("v", "", 3), (std::vector<double>{1, 3, -1}));
  EXPECT_EQ(options.choice("model", "", {"linear", "neo-hookean"}), "neo-hookean");
  EXPECT_EQ(options.formula("f", "")(std::array{3.0, 0.0, 0.0, 0.0}), -9);

  EXPECT_TRUE(has(refusal([&] { (void)options.vector("c", ""); }), "case.yaml:3: -c: needs a value"));
  EXPECT_TRUE(has(refusal([&] { (void)options.vector("v", "", 2); }), ":6: -v: expected 2 numbers, not 3"));
  EXPECT_TRUE(has(refusal([&] { (void)options.integer("small", "", {}, 0, 9); }), "whole number from 0 to 9"));
  EXPECT_TRUE(has(refusal([&] { (void)options.number("f", ""); }), ":8: -f: Bad formula at column 2"));
  EXPECT_TRUE(has(refusal([&] { (void)options.flag("model", ""); }), "expected yes or no"));
  EXPECT_TRUE(has(refusal([&] { (void)options.choice("model", "", {"neohookean"}); }), "Did you mean 'neohookean'"));
  load("a: 1\nconductivty: 2\n");
  EXPECT_TRUE(has(refusal([&] { (void)options.number("conductivity", ""); }), "Is case.yaml:2: -conductivty a"));
}

}  // namespace
