// Typed energies at and near rest, where their terms cancel and their roots have no derivatives.
#include <cmath>

#include "models.hpp"

namespace sinter::testing {
namespace {

using enum Shape;
using enum Action;

const std::string z1 = "(J^(-2/3)*I1 - 3)", z2 = "(I2/J^(4/3) - 3)";

/// With a bulk modulus of 4 + 2/3.
std::string rubber(const std::string& isochoric) { return isochoric + " + 7/3*(J - 1)^2"; }

std::string van_der_waals(const std::string& z) {
  return "(3 - b^2)*(log(1 - sqrt(" + z + "/(b^2 - 3))) + sqrt(" + z + "/(b^2 - 3))) - 2/3*a*(" + z + "/2)^1.5";
}

struct Energy {
  std::string formula;
  double a = 0, b = 0;
  [[nodiscard]] Model model() const { return typed(formula, a, b); }
};

/// Each has lambda = 4 and mu = 1 at rest, as `linear` has.
std::vector<Energy> energies() {
  const std::string chain = "(I1/cbrt(J^2))", power = "a*" + z1 + "^b";
  return {{neo_hookean_formula, 1, 4},
          {"b/8*(I1 - 3)^2 + a/4*(I1^2 - 2*I1 - 2*I2 + 3)", 1, 4},  // St Venant and Kirchhoff
          {rubber(z1 + "/2 - a + " + power), 0.3, 0},
          {rubber(z1 + "/5 + " + power), 0.3, 1},
          {rubber(z1 + "/2 + " + power), 0.3, 1.5},
          {rubber(z1 + "/2 + " + power), 0.3, 2},
          {z1 + "/2 + 7/3*(J - 1)^b", 0, 2},
          {rubber(z1 + "/2 + a*" + z1 + "^2 + b*" + z1 + "^3"), -0.1, 0.02},  // Yeoh
          {rubber("((" + chain + " - 3)/2 + (" + chain + "^2 - 9)/(20*b) + 11*(" + chain +
                  "^3 - 27)/(1050*b^2))/(1 + 3/(5*b) + 99/(175*b^2))"),
           0, 8},                                                             // Arruda and Boyce
          {rubber("-b/2*log(1 - " + z1 + "/b)"), 0, 60},                      // Gent
          {"-b/2*log(1 - (I1 - 3)/b) - log(J) + (2 - 1/b)*log(J)^2", 0, 60},  // and with no split
          {rubber("0.9*1.5/(1 + a)*((I1*J^(-2/3)/3)^(1 + a) - 1) + 0.1*1.5/(1 + b)*((I2*J^(-4/3)/3)^(1 + b) - 1)"),
           -0.4, 0.3},                                                                 // Swanson
          {"3^(1 - a)/(2*a)*(I1^a - 3^a) - log(J) + (2 - (a - 1)/3)*(J - 1)^2", 0.6},  // Lopez-Pamies
          {rubber(van_der_waals(z1)), 0.5, 5},
          {rubber(van_der_waals("(0.7*" + z1 + " + 0.3*" + z2 + ")")), 0.5, 5},
          {rubber(van_der_waals("max(0, " + z1 + ")")), 0.5, 5},
          {rubber(van_der_waals("abs(" + z1 + ")")), 0.5, 5},
          {rubber("if(" + z1 + " > 0, " + van_der_waals(z1) + ", 0)"), 0.5, 5},
          {van_der_waals("(I1 - 3 - 2*log(J))") + " + 2*log(J)^2", 0.5, 5},
          {rubber("cosh(sqrt" + z1 + ") - 1 + if(I1 > 3.5, sqrt(I1 - 3.5)^5, 0)")},
          {"sinh(" + z1 + ")/2 + 7/3*atan(J - 1)*tan(J - 1)"}};
}

Values scaled(double factor, Values values) {
  for (double& value : values) value *= factor;
  return values;
}

/// The energy, the stress and its slope along `direction`, at a displacement gradient in three dimensions.
struct Response {
  Response(const Model& model, const Values& gradient, const Values& direction) {
    energy = at_point(model.energy, 3, gradient, direction)[1];
    const auto flux = at_point(model.stress, 3, gradient, direction);
    for (int i = 3; i < 12; i++) {
      stress.push_back(flux[i].value);
      slope.push_back(flux[i].slope);
    }
  }

  Dual<double> energy;
  Values stress, slope;
};

TEST(TypedEnergy, IsHookesLawAtRestAndAtTinyStrain) {
  const Values h = random_values(9, 7), direction = random_values(9, 8);
  for (const Energy& energy : energies()) {
    const Model model = energy.model();
    for (const double strain : {0.0, 1e-30, 1e-14, 1e-8}) {
      SCOPED_TRACE(energy.formula + " at " + ::testing::PrintToString(strain));
      const Response typed(model, scaled(strain, h), direction), hooke(linear(), scaled(strain, h), direction);
      // The two laws differ by terms of the next order in the strain.
      const double tolerance = 1e-13 + 20 * strain;
      EXPECT_NEAR(typed.energy.value, hooke.energy.value, tolerance * hooke.energy.value);
      EXPECT_LE(relative_error(typed.stress, hooke.stress), tolerance);
      EXPECT_LE(relative_error(typed.slope, hooke.slope), tolerance);
    }
  }
}

TEST(TypedEnergy, IsItsFormulaAtFiniteStrain) {
  const Values h = random_values(9, 7), stretch{2, 0.1, 0, 0, -0.4, 0, 0, 0, -0.45};
  for (const Energy& energy : energies()) {
    const Model model = energy.model();
    const Formula formula(energy.formula, {"I1", "I2", "J", "a", "b"});
    for (const Values& gradient : {scaled(0.003, h), scaled(0.03, h), scaled(0.4, h), stretch}) {
      SCOPED_TRACE(energy.formula + " at " + ::testing::PrintToString(gradient));
      const auto f = identity<double, 3>() +
                     generate<3>([&](int i) { return generate<3>([&](int j) { return gradient[3 * i + j]; }); });
      const Response typed(model, gradient, h);
      // As it is typed, the formula is good to some roundings of its largest term.
      const double plain = formula(std::array{dot(f, f), dot(cofactor(f), cofactor(f)), det(f), energy.a, energy.b});
      EXPECT_NEAR(typed.energy.value, plain, 1e-13 * (1 + plain));
      EXPECT_NEAR(dot(typed.stress, h) / typed.energy.slope, 1, 1e-11);
    }
  }
}

/// Displacement gradients at which no shape changes: a rigid rotation, dilatations, and both.
std::vector<Values> similarities() {
  std::vector<Values> gradients;
  for (const double angle : {0.0, 0.7, 2.9}) {
    for (const double size : {1.0, 1 + 1e-9, 1.3, 0.6}) {
      const double c = size * std::cos(angle), s = size * std::sin(angle);
      gradients.push_back({c - 1, -s, 0, s, c - 1, 0, 0, 0, size - 1});
    }
  }
  return gradients;
}

// There, a rubber has the stress and the tangent of the first term of its series.
TEST(TypedEnergy, RootsVanishInRotationsAndDilatations) {
  const Model smooth = typed(rubber(z1 + "/2"));
  const Values direction = random_values(9, 8);
  for (const std::string& z : {z1, z2, "max(0, " + z1 + ")", "abs(" + z1 + ")"}) {
    for (const Model& model :
         {typed(rubber(van_der_waals(z)), 0.5, 5), typed(rubber(z + "/2 + " + z + "^b"), 0, 1.5)}) {
      for (const Values& gradient : similarities()) {
        SCOPED_TRACE(model.name + " at " + ::testing::PrintToString(gradient));
        const Response actual(model, gradient, direction), expected(smooth, gradient, direction);
        EXPECT_NEAR(actual.energy.value, expected.energy.value, 1e-13);
        for (int i = 0; i < 9; i++) EXPECT_NEAR(actual.stress[i], expected.stress[i], 1e-13);
        EXPECT_LT(relative_error(actual.slope, expected.slope), 1e-11);
      }
    }
  }
}

/// A solid on hexahedra of degree 1, whose displacement has one gradient everywhere.
Problem homogeneous(const Model& model, const Values& gradient) {
  Problem problem = deformed(model.stress, hexahedron, 1);
  const Values& x = problem.passive[0];
  Values& u = problem.passive[state_array];
  for (std::size_t i = 0; i < u.size(); i++) {
    const std::size_t node = i - i % 3, row = 3 * (i % 3);
    u[i] = gradient[row] * x[node] + gradient[row + 1] * x[node + 1] + gradient[row + 2] * x[node + 2];
  }
  return problem;
}

TEST(TypedEnergy, KernelsHaveTheTangentWhereRootsVanish) {
  const Model model = typed(rubber(van_der_waals(z1)), 0.5, 5), smooth = typed(rubber(z1 + "/2"));
  for (const Context& context : backends()) {
    SCOPED_TRACE(context.backend());
    for (const Values& gradient : similarities()) {
      EXPECT_LT(relative_error(result(*homogeneous(model, gradient).make(context), apply),
                               result(*homogeneous(smooth, gradient).make(reference_backend()), apply)),
                1e-11)
          << ::testing::PrintToString(gradient);
    }
    // Two layers of nodes stay at rest, and the cells between them with them.
    Problem partly = deformed(model.stress, hexahedron, 1);
    Values& u = partly.passive[state_array];
    std::fill_n(u.begin(), u.size() * 2 / 3, 0.0);
    expect_reference(partly, context, {apply});
  }
}

TEST(TypedEnergy, ExponentsShareOneKernel) {
  const Context context = backends()[0];
  const Values zero(9);
  const auto stiffness = [&](double exponent) {
    return result(*homogeneous(typed(rubber(z1 + "/4 + a*" + z1 + "^b"), 0.25, exponent), zero).make(context), apply);
  };
  EXPECT_LT(relative_error(stiffness(1), result(*homogeneous(isochoric(), zero).make(reference_backend()), apply)),
            1e-13);
  const Values softer = result(*homogeneous(typed(rubber(z1 + "/4")), zero).make(reference_backend()), apply);
  const std::int64_t compilations = context.compilations();
  for (const double exponent : {0.0, 1.5, 2.0, 3.0}) EXPECT_LT(relative_error(stiffness(exponent), softer), 1e-13);
  EXPECT_EQ(context.compilations(), compilations);
}

}  // namespace
}  // namespace sinter::testing
