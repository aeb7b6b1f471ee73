// A ball of radius 1, in curved tetrahedra.
//   gmsh -3 sphere.geo
SetFactory("OpenCASCADE");
Sphere(1) = {0, 0, 0, 1};
Mesh.MeshSizeMin = 0.38;
Mesh.MeshSizeMax = 0.38;
Mesh.ElementOrder = 2;

Physical Volume("ball") = {1};
