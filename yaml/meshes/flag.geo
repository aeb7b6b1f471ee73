// Turek and Hron's beam, from a circle of radius 0.05 about (0.2, 0.2) to x = 0.6, in 20 by 2 cells that are
// shortest at the root.
//   gmsh -2 flag.geo
root = 0.2 + Sqrt(0.05^2 - 0.01^2);
Point(1) = {0.2, 0.2, 0};
Point(2) = {root, 0.19, 0};
Point(3) = {0.6, 0.19, 0};
Point(4) = {0.6, 0.21, 0};
Point(5) = {root, 0.21, 0};
Line(1) = {2, 3};
Line(2) = {3, 4};
Line(3) = {4, 5};
Circle(4) = {5, 1, 2};
Curve Loop(1) = {1:4};
Plane Surface(1) = {1};
Transfinite Curve{1, -3} = 21 Using Progression 1.2;
Transfinite Curve{2, 4} = 3;
Transfinite Surface{1};
Recombine Surface{1};
Mesh.ElementOrder = 2;

Physical Surface("beam") = {1};
Physical Curve("root") = {4};
