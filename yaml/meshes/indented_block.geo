// A unit square under y = 0, whose cells are 0.0125 wide near the origin, and grow by 1.4 from 0.075 on.
//   gmsh -2 indented_block.geo
at[] = {0, 0.075, 1};
For i In {0:2}
  For j In {0:2}
    Point(1 + i + 3 * j) = {at[i], -at[j], 0};
  EndFor
EndFor
For i In {0:1}
  For j In {0:2}
    Line(10 + i + 2 * j) = {1 + i + 3 * j, 2 + i + 3 * j};
    Line(20 + i + 2 * j) = {1 + j + 3 * i, 4 + j + 3 * i};
  EndFor
EndFor
For i In {0:1}
  For j In {0:1}
    Curve Loop(1 + i + 2 * j) = {20 + j + 2 * i, 12 + i + 2 * j, -(22 + j + 2 * i), -(10 + i + 2 * j)};
    Plane Surface(1 + i + 2 * j) = {1 + i + 2 * j};
  EndFor
EndFor
Transfinite Curve{10, 12, 14, 20, 22, 24} = 7;
Transfinite Curve{11, 13, 15, 21, 23, 25} = 11 Using Progression 1.4;
Transfinite Surface{:};
Recombine Surface{:};

Physical Surface("block") = {1:4};
Physical Curve("top") = {10, 11};
Physical Curve("base") = {14, 15};
Physical Curve("middle") = {20, 21};
