// NAFEMS LE1: a quarter of an elliptic membrane. The cells shrink towards D = (2000, 0), where the stress is read.
//   gmsh -2 nafems_le1.geo
Point(1) = {0, 1000, 0};
Point(2) = {0, 2750, 0};
Point(3) = {3250, 0, 0};
Point(4) = {2000, 0, 0};
Point(5) = {0, 0, 0};
Line(1) = {1, 2};
Ellipse(2) = {3, 5, 3, 2};
Line(3) = {4, 3};
Ellipse(4) = {4, 5, 4, 1};
Curve Loop(1) = {3, 2, -1, -4};
Plane Surface(1) = {1};
Transfinite Curve{1, 3} = 5 Using Progression 1.8;
Transfinite Curve{2, 4} = 9 Using Progression 1.4;
Transfinite Surface{1};
Recombine Surface{1};
Mesh.ElementOrder = 2;

Physical Surface("membrane") = {1};
Physical Curve("AB") = {1};
Physical Curve("BC") = {2};
Physical Curve("CD") = {3};
