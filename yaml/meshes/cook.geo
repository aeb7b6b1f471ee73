// Cook's membrane as one cell: -dm_refine N cuts it into 2^N by 2^N.
//   gmsh -2 cook.geo
Point(1) = {0, 0, 0};
Point(2) = {48, 44, 0};
Point(3) = {48, 60, 0};
Point(4) = {0, 44, 0};
For i In {1:4}
  Line(i) = {i, i % 4 + 1};
EndFor
Curve Loop(1) = {1:4};
Plane Surface(1) = {1};
Transfinite Curve{1:4} = 2;
Transfinite Surface{1};
Recombine Surface{1};

Physical Surface("membrane") = {1};
Physical Curve("root") = {4};
Physical Curve("tip") = {2};
