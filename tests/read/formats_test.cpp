// What is special to Gmsh's and Abaqus's files.
#include <fmt/format.h>

#include <span>

#include "basis/nodes.hpp"
#include "mesh/read/element_types.hpp"
#include "sample.hpp"

namespace test {
namespace {

using namespace sinter::read;  // NOLINT(google-build-using-namespace)
using Members = std::vector<std::vector<Point>>;

std::string replaced(std::string text, std::string_view from, std::string_view to) {
  return text.replace(text.find(from), from.size(), to);
}

const std::string square = gmsh_text("0 0 0;1 0 0;1 1 0;0 1 0", "3 1 1 2 3 4");

TEST(Gmsh, EveryTypeFillsItsLatticeOnce) {
  int types = 0;
  for (int number = 0; number < 150; number++) {
    const std::optional<ElementType> type = gmsh_type(number);
    if (!type) continue;
    types++;
    const Outline& outline = Outline::of(type->shape);
    const std::set<int> slots(type->slots.begin(), type->slots.end());
    EXPECT_EQ(slots.size(), type->slots.size()) << number;
    EXPECT_GE(*slots.begin(), 0) << number;
    EXPECT_EQ(std::ssize(slots), type->serendipity ? outline.corners + std::ssize(outline.edges) * (type->degree - 1)
                                                   : outline.nodes[type->degree])
        << number;
  }
  EXPECT_EQ(types, 117);
}

TEST(Gmsh, InnerNodesAreInTheManualsOrder) {
  const auto last = [](int number, std::size_t count) {
    const ElementType type = *gmsh_type(number);
    std::vector<sinter::Lattice> points;
    for (const int slot : std::span(type.slots).last(count))
      points.push_back(sinter::lattice(type.shape, type.degree)[slot]);
    return points;
  };
  EXPECT_EQ(last(23, 3), (std::vector<sinter::Lattice>{{1, 1, 0}, {2, 1, 0}, {1, 2, 0}}));
  EXPECT_EQ(last(36, 4), (std::vector<sinter::Lattice>{{1, 1, 0}, {2, 1, 0}, {2, 2, 0}, {1, 2, 0}}));
}

TEST(Gmsh, FaultsNameTheirCauseAndLine) {
  const std::vector<std::array<std::string, 3>> cases{
      {"1 2 3 4\n", "1 2 3 9\n", "a.msh: element 1 has the node 9, which the file lacks (line 13)"},
      {"1 2 3 4\n", "1 2 3\n2\n", "element 1 does not have the 4 nodes of its type (line 13)"},
      {"2 1 0 0", "2 1,5 0 0", "expected a finite number, but found '1,5' (line 7)"},
      {"2 1 0 0", "2 nan 0 0", "expected a finite number"},
      {"4 0 1 0", "3 0 1 0", "two nodes in different places have the number 3"},
      {"$Nodes\n4", "$Nodes\n2000000000", "announces 2000000000 entries"},
      {"1 3 1", "1 34 1", "elements of type 34"},
      {"2.2 0", "3 0", "format 3"},
      {"$MeshFormat", "\xFF\xFE$", "UTF-16"},
      {"$MeshFormat", "(0 \"Fluent\")", "not from Gmsh"}};
  for (const auto& [from, to, message] : cases)
    EXPECT_HAS(error_of(write("a.msh", replaced(square, from, to))), message);
  for (std::size_t bytes = 1; bytes + 1 < square.size(); bytes++)
    EXPECT_HAS(error_of(write("a.msh", square.substr(0, bytes))), "a.msh: cannot read this mesh") << bytes;
}

TEST(Gmsh, NumbersAsProgramsPrintThem) {
  const std::string text = gmsh_text("-0. 1e-400 0;+1E0 0 0;.1D+01 1.d0 0;0\t1 0", "3 1 1 2 3 4");
  EXPECT_NEAR(volume_of(read_mesh(write("a.MSH", text))), 1, 1e-14);
}

TEST(Gmsh, TheCutBetweenPartitionsIsInNoGroup) {
  const Description mesh = read_mesh(write("a.msh", R"($MeshFormat 4.1 0 8 $EndMeshFormat
$Entities 0 0 1 0  1 0 0 0 1 1 0 1 5 0 $EndEntities
$PartitionedEntities 2 0  0 1 2 0
9 2 1 2 1 2 0 0 0 1 1 0 1 5 0
2 2 1 1 1 0 0 0 1 1 0 1 5 0
3 2 1 1 2 0 0 0 1 1 0 1 5 0
$EndPartitionedEntities
$Nodes 1 4 1 4  2 2 0 4  1 2 3 4  0 0 0  1 0 0  1 1 0  0 1 0 $EndNodes
$Elements 3 3 1 3  1 9 1 1  1 1 3  2 2 2 1  2 1 2 3  2 3 2 1  3 1 3 4 $EndElements)"));
  ASSERT_EQ(mesh.groups.size(), 1U);
  EXPECT_EQ(group_of(mesh, "5", 2).cells.size(), 2U);
}

TEST(Gmsh, TheSurfaceOfASolidIsSolvedOnOnlyIfThatIsAskedFor) {
  const std::string whole = R"($MeshFormat 4 0 8 $EndMeshFormat
$Entities 0 0 1 1  1 0 0 0 1 1 0 1 5 0  1 0 0 0 1 1 1 0 0 $EndEntities
$Nodes 1 3  1 2 0 3  1 0 0 0  2 1 0 0  3 1 1 0 $EndNodes
$Elements 1 1  1 2 2 1  1 1 2 3 $EndElements)";
  EXPECT_HAS(read_mesh(write("a.msh", whole)).notices.at(0), "only surfaces are in physical groups");
  EXPECT_HAS(error_of(write("a.msh", gmsh_text("0 0 0;1 0 0;1 1 0;0 1 0", "1 1 1 4;1 2 2 3"))),
             "no surfaces of the model");
  const auto path = write("a.msh", replaced(whole, "$Entities 0 0 1 1", "$Entities 0 0 2 1  2 0 0 0 1 1 0 0 0"));
  EXPECT_HAS(error_of(path), "no volumes of the model are both meshed and in a physical group");
  EXPECT_NEAR(volume_of(read_mesh(path, {.dim = 2})), 0.5, 1e-14);
}

void expect_map(const Description& mesh, const Periodicity& map, std::size_t vertices) {
  EXPECT_EQ(map.vertices.size(), vertices);
  for (const auto& [image, source] : map.vertices) {
    Point gap = point_of(mesh, image) - map.translation;
    for (int i = 0; i < 9; i++) gap[i / 3] -= map.rotation[i] * point_of(mesh, source)[i % 3];
    EXPECT_LT(norm(gap), 1e-12);
  }
}

TEST(Gmsh, PeriodicLinksOfOldFilesAreCompleted) {
  // Each corner has just one source, and the links of the curves have no nodes at all.
  const auto path =
      write("a.msh",
            square + "$Periodic\n5\n0 2 1\n1\n2 1\n0 3 2\n1\n3 2\n0 4 1\n1\n4 1\n1 2 4\n0\n1 3 1\n0\n$EndPeriodic\n");
  const Description mesh = read_mesh(path);
  ASSERT_EQ(mesh.periodicities.size(), 2U);
  for (const Periodicity& map : mesh.periodicities) expect_map(mesh, map, 2);
  EXPECT_TRUE(read_mesh(path, {.periodic = false}).periodicities.empty());
}

TEST(Gmsh, ARotationIsFoundWithOrWithoutItsMap) {
  const std::string sector = gmsh_text("0 0 0;1 0 0;2 0 0;0 1 0;0 2 0", "2 1 1 2 4;3 1 2 3 5 4");
  for (const char* map :
       {"", "Affine 0 -1 0 0 1 0 0 0 0 0 1 0 0 0 0 1\n", "Affine 0 1 0 0 -1 0 0 0 0 0 1 0 0 0 0 1\n"}) {
    const Description mesh =
        read_mesh(write("a.msh", fmt::format("{}$Periodic\n1\n1 2 1\n{}2\n4 2\n5 3\n$EndPeriodic\n", sector, map)));
    ASSERT_EQ(mesh.periodicities.size(), 1U);
    EXPECT_NEAR(mesh.periodicities[0].rotation[3], 1, 1e-14);
    expect_map(mesh, mesh.periodicities[0], 3);
  }
  EXPECT_HAS(error_of(write("a.msh", sector + "$Periodic\n1\n1 2 1\n2\n4 2\n5 4\n$EndPeriodic\n")),
             "no shift or rotation");
}

/// Two unit squares side by side, whose nodes are 1 2 3 below and 4 5 6 above.
const std::string strip =
    "*Node\n1,0,0\n2,1,0\n3,2,0\n4,0,1\n5,1,1\n6,2,1\n*Element,type=CPS4,elset=Both\n1,1,2,5,4\n2,2,3,6,5\n";

Description deck(const std::string& text) { return read_mesh(write("a.inp", text)); }

TEST(Abaqus, SetsOfSetsAndRanges) {
  const Description mesh = deck(
      strip +
      "*Nset,nset=Low,generate\n1,3\n*Nset,nset=Ends,generate\n4,999999999999,2\n*Nset,nset=All\nlow,ENDS\n"
      "*Elset,elset=Second\n2\n*Nset,nset=Around,elset=second\n*Surface,name=Free\nSecond,\n"
      "*Surface,name=Top\nBoth,S3\n*Surface,name=Union,combine=UNION\nFree,Top\n*Surface,name=Pins,type=NODE\nEnds,1.\n"
      "*Nset,nset=Lost\n1,7\n*Surface,name=Odd\n1,S5\n");
  EXPECT_EQ(members_of(mesh, group_of(mesh, "Low", 1)), (Members{{{0, 0, 0}, {1, 0, 0}}, {{1, 0, 0}, {2, 0, 0}}}));
  EXPECT_EQ(members_of(mesh, group_of(mesh, "Pins", 0)), (Members{{{0, 1, 0}}, {{2, 1, 0}}}));
  EXPECT_EQ(group_of(mesh, "All", 1).cells.size(), 4U);
  // These nodes are all on the boundary, so the edge between the squares is not meant.
  EXPECT_EQ(members_of(mesh, group_of(mesh, "Around", 1)), members_of(mesh, group_of(mesh, "Free", 1)));
  EXPECT_EQ(group_of(mesh, "Free", 1).cells.size(), 3U);
  EXPECT_EQ(group_of(mesh, "Union", 1).cells.size(), 4U);
  EXPECT_HAS(group_of(mesh, "Lost", 0).refusal, "has the node 7, which the file lacks");
  EXPECT_HAS(group_of(mesh, "Odd", 1).refusal, "side s5 of element 1");
}

TEST(Abaqus, SetsThatListEachOtherStaySmall) {
  std::string text = strip + "*Elset,elset=A\n1\n*Elset,elset=B\n1\n";
  for (int i = 0; i < 100; i++) text += "*Elset,elset=A\nB,B,A\n*Elset,elset=B\nA,A\n";
  const Description mesh = deck(text);
  EXPECT_EQ(group_of(mesh, "B", 2).cells.size(), 1U);
}

TEST(Abaqus, ANodeSetOfAQuadraticMeshMustHaveWholeEdges) {
  const Description mesh = deck(
      "*Node\n1,0,0\n2,1,0\n3,0,1\n4,.5,0\n5,.5,.5\n6,0,.5\n*Element,type=CPS6\n1,1,2,3,4,5,6\n"
      "*Nset,nset=Corners\n1,2\n*Nset,nset=Edge\n1,2,4\n*Nset,nset=Half\n1,4\n");
  EXPECT_THROW(group_of(mesh, "Corners", 1), std::runtime_error);
  EXPECT_EQ(group_of(mesh, "Edge", 1).cells.size(), 1U);
  EXPECT_HAS(group_of(mesh, "Half", 0).refusal, "the node 4 between the corners of element 1");
}

TEST(Abaqus, InstancesHaveTheirOwnNumbersAndNames) {
  const Description mesh =
      deck("*Part,name=P\n" + strip +
           "*End Part\n*Assembly\n*Instance,name=A,part=P\n*End Instance\n"
           "*Instance,name=\"B 2\",part=P\n0,5\n*End Instance\n*Elset,elset=Mixed\nA.1,\"B 2\".Both\n*End Assembly\n");
  EXPECT_NEAR(volume_of(mesh), 4, 1e-14);
  EXPECT_EQ(members_of(mesh, group_of(mesh, "B 2.Both", 2))[0][0], (Point{0, 5, 0}));
  EXPECT_EQ(group_of(mesh, "Both", 2).cells.size(), 4U);
  EXPECT_EQ(group_of(mesh, "Mixed", 2).cells.size(), 3U);
}

TEST(Abaqus, NodesInOtherAxes) {
  const Description mesh = deck(
      "*System\n1,1,0, "
      "1,2,0\n*Node\n1,0,0\n2,2,0\n*System\n*Node,system=C\n3,2,180\n*Element,type=CPS3\n1,1,2,3\n*Elset,elset=E\n1\n");
  const std::vector<Point> corners = members_of(mesh, group_of(mesh, "E", 2))[0],
                           expected{{-2, 0, 0}, {1, 1, 0}, {1, 3, 0}};
  for (int c = 0; c < 3; c++) EXPECT_LT(norm(corners[c] - expected[c]), 1e-14);
}

TEST(Abaqus, ShellsBeamsAndSprings) {
  const Description mesh =
      deck(replaced(strip, "CPS4", "S4R") +
           "*Node\n7,0.5,0\n*Element,type=B32,elset=Beam\n3,1,7,2\n*Element,type=SPRINGA,elset=Both\n4,1,6\n"
           "*Surface,name=Abaqus\n1,E1\n*Surface,name=CalculiX\n1,S3\n*Surface,name=Face\n2,SPOS\n");
  for (const char* name : {"Abaqus", "CalculiX", "Beam"})
    EXPECT_EQ(members_of(mesh, group_of(mesh, name, 1)), (Members{{{0, 0, 0}, {1, 0, 0}}})) << name;
  EXPECT_EQ(group_of(mesh, "Face", 2).cells, std::vector<Index>{1});
  EXPECT_HAS(mesh.notices.at(0), "SPRINGA are left out");
  EXPECT_HAS(deck(strip + "3,5,4,1,2\n").notices.at(0), "element 3 has the same corners as element 1 (line 11)");
}

TEST(Abaqus, FaultsNameTheirFileAndLine) {
  write("more.inp", "** More\n3,2,3,6,9\n");
  const std::vector<std::array<std::string, 2>> cases{
      {"*Include,input=more.inp\n", "more.inp: element 3 has the node 9, which the file lacks (line 2)"},
      {"*Include,input=gone.inp\n", "it includes 'gone.inp', but there is no such file (line 11)"},
      {"*Include,input=a.inp\n", "includes itself"},
      {"3,1,2\n4,1,2,5,4\n", "element 3 does not have the 4 nodes of its type (line 11)"},
      {"2,1,2,5,4\n", "element 2 has a number that a later one has too (line 10)"},
      {"*Node\n7,1;5,0\n", "expected a finite number, but found '1;5' (line 12)"},
      {"*Element,type=COH2D4\n", "'COH2D4'"},
      {"*Elgen\n", "*elgen"},
      {"*Instance,name=A,part=Q\n", "no part 'Q'"},
      {"*Part,name=P\n", "cut short"}};
  for (const auto& [more, message] : cases) EXPECT_HAS(error_of(write("a.inp", strip + more)), message);
  EXPECT_HAS(error_of(write("a.inp", "4 1 0 0 0\n")), "it has no *ELEMENT");
}

}  // namespace
}  // namespace test
