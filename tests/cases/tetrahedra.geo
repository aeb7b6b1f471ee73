// A unit cube of tetrahedra, whose sides have the numbers of PETSc's box.
//   gmsh -3 tetrahedra.geo
SetFactory("OpenCASCADE");
Box(1) = {0, 0, 0, 1, 1, 1};
MeshSize{:} = 2;
Physical Volume(1) = {1};
sides[] = {6, 5, 3, 4, 1, 2};
For i In {0:5}
  Physical Surface(sides[i]) = {i + 1};
EndFor
