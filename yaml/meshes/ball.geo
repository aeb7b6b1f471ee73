// An octant of a ball of radius 1, in curved tetrahedra.
//   gmsh -3 ball.geo
SetFactory("OpenCASCADE");
Sphere(1) = {0, 0, 0, 1, 0, Pi / 2, Pi / 2};
Mesh.MeshSizeMin = 0.2;
Mesh.MeshSizeMax = 0.2;
Mesh.ElementOrder = 2;

Physical Volume("ball") = {1};
Physical Surface("skin") = {1};
