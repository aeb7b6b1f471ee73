// A cylinder of radius 10 and height 10, in curved tetrahedra.
//   gmsh -3 mount.geo
SetFactory("OpenCASCADE");
Cylinder(1) = {0, 0, 0, 0, 0, 10, 10};
Mesh.MeshSizeMin = 3.5;
Mesh.MeshSizeMax = 3.5;
Mesh.ElementOrder = 2;

Physical Volume("rubber") = {1};
Physical Surface("top") = {2};
Physical Surface("bottom") = {3};
