// A disc in a square. Mesh it with: gmsh -2 soft_inclusion.geo
SetFactory("OpenCASCADE");
Rectangle(1) = {-1, -1, 0, 2, 2};
Disk(2) = {0, 0, 0, 0.2};
BooleanFragments{Surface{1, 2}; Delete;}{}
Physical Surface("disc") = {2};
Physical Surface("around") = {3};
Mesh.MeshSizeMax = 0.3;
Mesh.MeshSizeFromCurvature = 10;
Mesh.ElementOrder = 2;
