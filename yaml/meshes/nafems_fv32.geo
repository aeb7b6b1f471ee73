// The tapered membrane of NAFEMS FV32, in 16 by 8 quadrilaterals.
//   gmsh -2 nafems_fv32.geo
Point(1) = {0, -2.5, 0};
Point(2) = {10, -0.5, 0};
Point(3) = {10, 0.5, 0};
Point(4) = {0, 2.5, 0};
For i In {1:4}
  Line(i) = {i, i % 4 + 1};
EndFor
Curve Loop(1) = {1:4};
Plane Surface(1) = {1};
Transfinite Curve{1, 3} = 17;
Transfinite Curve{2, 4} = 9;
Transfinite Surface{1};
Recombine Surface{1};

Physical Surface("membrane") = {1};
Physical Curve("root") = {4};
