#include "formula/parse.hpp"

#include <algorithm>
#include <cctype>
#include <charconv>
#include <cmath>
#include <numbers>

#include "support/check.hpp"
#include "support/suggest.hpp"

namespace sinter::formula {
namespace {

bool is_space(unsigned char c) { return std::isspace(c) != 0; }
bool is_digit(unsigned char c) { return std::isdigit(c) != 0; }
bool is_name_part(unsigned char c) { return std::isalnum(c) != 0 || c == '_' || c >= 0x80; }
bool starts_character(unsigned char c) { return (c & 0xC0) != 0x80; }

const Operation* find_function(std::string_view name) {
  const std::string wanted = lower_case(name) == "ln" ? "log" : lower_case(name);
  const auto found = std::ranges::find(operations(), wanted, &Operation::name);
  return found == operations().end() ? nullptr : &*found;
}

/// Recursive descent, with a function for each level of precedence, from the loosest.
class Parser {
 public:
  Parser(std::string_view text, const std::vector<std::string>& variables) : text_(text), variables_(variables) {
    advance(0);
  }

  std::vector<Node> nodes() {
    const int root = either();
    if (at_ < text_.size()) unexpected("an operator");
    return builder_.extract(root);
  }

 private:
  int either() {
    int left = both();
    while (accept("||")) {
      const int right = truth(both());
      left = builder_.apply(Op::select, left, builder_.number(1), right);
    }
    return left;
  }

  int both() {
    int left = comparison();
    while (accept("&&")) {
      const int right = truth(comparison());
      left = builder_.apply(Op::select, left, right, builder_.number(0));
    }
    return left;
  }

  int truth(int node) {
    if (operation(builder_[node].op).kind == Operation::Kind::comparison) return node;
    return builder_.apply(Op::not_equal, node, builder_.number(0));
  }

  int comparison() {
    static constexpr std::array<std::pair<std::string_view, Op>, 6> symbols = {{{"<=", Op::less_equal},
                                                                                {">=", Op::less_equal},
                                                                                {"<", Op::less},
                                                                                {">", Op::less},
                                                                                {"==", Op::equal},
                                                                                {"!=", Op::not_equal}}};
    const auto comes = [&](const auto& symbol) { return rest().starts_with(symbol.first); };
    const int left = sum();
    const auto* symbol = std::ranges::find_if(symbols, comes);
    if (symbol == symbols.end()) return left;
    advance(symbol->first.size());
    const int right = sum();
    if (std::ranges::any_of(symbols, comes)) refuse(at_, "comparisons do not chain: write 'a < x && x < b'.");
    const bool reversed = symbol->first.starts_with('>');
    return builder_.apply(symbol->second, reversed ? right : left, reversed ? left : right);
  }

  int sum() {
    int left = product();
    for (std::size_t at = at_; accept("+") || accept("-"); at = at_) {
      left = apply(at, text_[at] == '+' ? Op::add : Op::subtract, {left, product()});
    }
    return left;
  }

  int product() {
    int left = signed_power();
    for (std::size_t at = at_; accept("*") || accept("/"); at = at_) {
      left = apply(at, text_[at] == '*' ? Op::multiply : Op::divide, {left, signed_power()});
    }
    return left;
  }

  /// All recursion passes through here.
  int signed_power() {
    if (depth_++ > max_nesting) refuse(at_, fmt::format("it nests more than {} deep.", max_nesting));
    int result = 0;
    if (accept("-")) {
      result = builder_.apply(Op::negate, signed_power());
    } else if (accept("+")) {
      result = signed_power();
    } else if (accept("!")) {
      result = signed_power();
      result = builder_.apply(Op::equal, result, builder_.number(0));
    } else {
      result = primary();
      if (const std::size_t at = at_; accept("^") || accept("**"))
        result = apply(at, Op::pow, {result, signed_power()});
    }
    depth_--;
    return result;
  }

  int primary() {
    const std::size_t at = at_;
    if (accept("(")) {
      const int inner = either();
      close(at);
      return inner;
    }
    if (is_digit(next()) || next() == '.') return number();
    if (!is_name_part(next())) unexpected("a number, a name or '('");
    const std::string_view name = token();
    advance(name.size());
    return next() == '(' ? call(at, name) : named(at, name);
  }

  int number() {
    double value = 0;
    const char* start = &text_[at_];
    const auto [end, error] = std::from_chars(start, start + rest().size(), value);
    if (error == std::errc::result_out_of_range) refuse(at_, "this number is out of the range of a double.");
    if (error != std::errc()) unexpected("a number");
    advance(end - start);
    return builder_.number(value);
  }

  int call(std::size_t at, std::string_view name) {
    const Operation* function = find_function(name);
    if (function == nullptr) {
      std::vector<std::string> names = {"ln"};
      for (const Operation& other : operations()) {
        if (other.kind == Operation::Kind::function) names.emplace_back(other.name);
      }
      const bool is_value = name == "pi" || std::ranges::count(variables_, name) > 0;
      refuse(at,
             fmt::format("unknown function '{}'.{}", name, is_value ? " Is a '*' missing?" : suggestion(name, names)));
    }
    const std::size_t opening = at_;
    advance(1);
    std::vector<int> arguments = {either()};
    while (accept(",")) arguments.push_back(either());
    close(opening);
    if (std::ssize(arguments) != function->arity) {
      refuse(at, fmt::format("'{}' takes {} argument{}, not {}.", name, function->arity,
                             function->arity == 1 ? "" : "s", arguments.size()));
    }
    arguments.resize(3);
    return apply(at, function->op, {arguments[0], arguments[1], arguments[2]});
  }

  int named(std::size_t at, std::string_view name) {
    const std::string lower = lower_case(name);
    auto found = std::ranges::find(variables_, name);
    if (found == variables_.end()) {
      if (std::ranges::count(variables_, lower, lower_case) > 1) {
        refuse(at, fmt::format("'{}' could be several variables, which differ only by letter case.", name));
      }
      found = std::ranges::find(variables_, lower, lower_case);
    }
    if (found != variables_.end()) return builder_.variable(static_cast<int>(found - variables_.begin()));
    if (lower == "pi") return builder_.number(std::numbers::pi);
    if (find_function(name) != nullptr) refuse(at, fmt::format("'{0}' is a function: write '{0}(...)'.", name));
    std::vector<std::string> names = variables_;
    names.emplace_back("pi");
    std::string known;
    for (const std::string& other : names) known += " " + other;
    refuse(at, fmt::format("unknown name '{}' (known:{}).{}", name, known, suggestion(name, names)));
  }

  void close(std::size_t opening) {
    if (at_ == text_.size()) refuse(opening, "this '(' is never closed.");
    if (!accept(")")) unexpected("an operator or ')'");
  }

  /// The braces of `arguments` fix the order in which they are parsed.
  int apply(std::size_t at, Op op, std::array<int, 3> arguments) {
    const int node = builder_.apply(op, arguments[0], arguments[1], arguments[2]);
    if (!std::isfinite(builder_[node].number)) refuse(at, "the value here is not finite.");
    return node;
  }

  [[nodiscard]] std::string_view rest() const { return text_.substr(at_); }
  [[nodiscard]] char next() const { return at_ < text_.size() ? text_[at_] : '\0'; }
  [[nodiscard]] std::string_view token() const {
    const std::string_view tail = rest();
    return tail.substr(0, std::max<std::ptrdiff_t>(1, std::ranges::find_if_not(tail, is_name_part) - tail.begin()));
  }

  void advance(std::size_t count) {
    at_ += count;
    while (is_space(next())) at_++;
  }

  bool accept(std::string_view symbol) {
    if (!rest().starts_with(symbol)) return false;
    advance(symbol.size());
    return true;
  }

  [[noreturn]] void unexpected(std::string_view wanted) const {
    if (at_ == text_.size()) refuse(at_, fmt::format("expected {}, but it ends.", wanted));
    const char* hint = "";
    if (is_name_part(next()) || next() == '(') hint = " Is a '*' missing?";
    if (static_cast<unsigned char>(next()) >= 0x80) hint = " Operators are ASCII.";
    if (next() == '=') hint = " Equality is '=='.";
    if (next() == ',') hint = " The decimal mark is '.'.";
    refuse(at_, fmt::format("expected {}, not '{}'.{}", wanted, token(), hint));
  }

  /// Shows the text around `at`, with a caret under it.
  [[noreturn]] void refuse(std::size_t at, std::string_view reason) const {
    constexpr std::size_t reach = 50;
    const auto width = [&](std::size_t from) {
      return std::ranges::count_if(text_.substr(from, at - from), starts_character);
    };
    const std::size_t first = at - std::min(at, reach);
    std::string shown(text_.substr(first, 2 * reach));
    std::ranges::replace_if(shown, [](unsigned char c) { return c < ' '; }, ' ');
    fail("Bad formula at column {}: {}\n    {}\n    {:>{}}", width(0) + 1, reason, shown, '^', width(first) + 1);
  }

  std::string_view text_;
  const std::vector<std::string>& variables_;
  Builder builder_;
  std::size_t at_ = 0;
  int depth_ = 0;
};

}  // namespace

Tree parse(std::string_view text, const std::vector<std::string>& variables) {
  check(text.size() <= max_length, "A formula may be {} characters long, and this one has {}.", max_length,
        text.size());
  return {.nodes = Parser(text, variables).nodes(),
          .text = std::string(text),
          .variables = static_cast<int>(variables.size())};
}

}  // namespace sinter::formula
