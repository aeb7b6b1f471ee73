// A flat link with two eyes, in millimetres: quadrilaterals, extruded into curved hexahedra.
//   gmsh -3 link.geo
SetFactory("OpenCASCADE");
Rectangle(1) = {-12, -12, 0, 84, 24, 9};
Disk(2) = {0, 0, 0, 5};
Disk(3) = {60, 0, 0, 5};
Disk(4) = {30, 26, 0, 20};
Disk(5) = {30, -26, 0, 20};
BooleanDifference(6) = {Surface{1}; Delete;}{Surface{2:5}; Delete;};
Extrude {0, 0, 6} {Surface{6}; Layers{2}; Recombine;}

Physical Volume("link") = {1};
Physical Surface("left_eye") = Surface In BoundingBox{-6, -6, -1, 6, 6, 7};
Physical Surface("right_eye") = Surface In BoundingBox{54, -6, -1, 66, 6, 7};

Mesh.MeshSizeMax = 4.5;
Mesh.Algorithm = 6;
Mesh.RecombineAll = 1;
Mesh.RecombinationAlgorithm = 3;
Mesh.ElementOrder = 2;
