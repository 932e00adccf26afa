"""The upgrades' icons, each 14 pixels square before it is outlined."""

from mainframe_ecs.demos.nightfall.art.brushes import grids

DARTS, FIREFLIES, BELL, OIL = grids("""
    ..........yYYY  ....B....B....  ......tt......  .....tttt.....
    ........yyYYYY  .....B..B.....  .....t..t.....  .....tBBB.....
    .......oyYYYYY  .WW...RR...WW.  .....yyyo.....  ....555544....
    ......ooyYYYYy  WWW5.RRRr.5WWW  ....yYyyoo....  .....5..4.....
    ...R.RoyyYYYy.  W5555BBBb5555W  ...yYYyyyoo...  .....5..4.....
    .....RoyyyyYy.  .W555BBBb555W.  ...yYyyyyoo...  ....5W..44....
    ....RRoyyooo..  ..55.BBBb.55..  ...yYyyyyoo...  ...5W..y..4...
    ....Rooooo....  ....oyyyyo....  ...yYyyyyoo...  ..5W..yy...4..
    ...RRoRRR..o..  .y..yYYYYy..y.  ..yyYyyyyooo..  ..5ooyyYyoR4..
    ...RRRR.......  ....yYYYYy....  ..yYyyyyyyoo..  ..5ooyYYyoR4..
    ..rRr....R....  ....yYYYYy....  .ooooooooRRRR.  ..5RoyYYyoR4..
    ..r...R.......  ..y.oyYYyo.y..  yYYyyyyyyyoooo  ..4RRoyyoRR3..
    .r............  .....oyyo.....  .....BtB......  ...4RRRRRr3...
    ..............  ..............  ......t.......  ....444333....
""")
SICKLE, SPARKLER, MIGHT, HASTE = grids("""
    .....YYYY.....  ........y.....  .......o......  ............tB
    ...YYyyyyYY...  ....o...Y...o.  ..y...oyo.....  .........SStB.
    ..Yyoo..ooyY..  .....y..Y..y..  ......oyyo..y.  .......SSttB..
    .Yyo......oyY.  ......yoYoy...  .....oyYyo....  .....SSttBBr..
    .Yo........oY.  ......oYYYo...  .y..oyYYYyo...  ....SttBBRRRr.
    .Y.........oY.  ...oyYYYYYYYyo  ....oyYYYyo.y.  C..SttBRRrrr..
    ...........oY.  ......oYYYo...  .....oyByo....  .yytBRRrrRRRr.
    ..........oyY.  ......yoYoy...  ....WW.B.55...  .oobBRRrrRRRr.
    .......oooyY..  .....5..Y..y..  ....WWWWW54...  C..BttBRRrrr..
    .....44yyYY...  ....54..Y...o.  ....W5WW554...  ....BtttBRRRr.
    ....tB4.......  ...54...y.....  ....W5W5554.t.  .....BBtttBr..
    ...tB.........  ..tB..........  ....555555Bt.t  .......BBttB..
    ..tB..........  .tB...........  .SSttttttttBt.  .........BBtB.
    ..B...........  .B............  ..tBBBBBBBB...  ............tB
""")
REACH, BOOTS, LODESTONE, VIGOUR = grids("""
    ...yyyyt......  .......SSSSSt.  ..C........C..  .....hhhr.....
    ..yccCCct.....  W......tttttB.  ....C....C....  ....hQhhhr....
    .ycDDCCCct....  WWW5....ttBB..  .WWWW....WWWW.  ...hQhxxhhr...
    ycDDCCCCCct...  .WWWW5..ttyB..  .5554....5554.  ...hhxxxxhr...
    ycDCCCCCCct...  WW5WWW5.ttBB..  .hhhr....hhhr.  ...hhxxxxrr...
    yCCCCCCCCct...  .WWW55W5ttyB..  .hQhr....hhhr.  ...WWWyyW55...
    yCCCCCCDCct...  ...5W555ttBB..  .hQhr....hhhr.  ..hhhhyorhrr..
    tcCCCCDCccB...  .......tttBB..  .hQhr....hhhr.  ..hQhhxxhhhr..
    .tccCCcccB....  .....SttttBB..  .hQhhr..hhhhr.  .hhQhrxxhrhrr.
    ..tcccccyt....  ...SSttttBBB..  .hhQhhhhhhhhr.  .hQhhrxxhrhhr.
    ...ttBBBttB...  ..SttttttBBB..  ..hhhhhhhhhr..  .hQhrxxxxhrhr.
    .........BtB..  ..ttttttBBBB..  ...rhhhhhrr...  hhhhrxxxxhrhrr
    ..........BtB.  ..BBBBB..BBB..  .....rrrr.....  hhhhrxxxxhrhrr
    ...........BB.  ..............  ..............  WWWW5....W5555
""")
(SUPPER,) = grids("""
    ....5...5.....
    ...5...5....t.
    ....5...5..tB.
    ...5...5..tB..
    .........tB...
    ..SSSSSStBSS..
    .SoyoHoyBooRS.
    SooRoyooHoyooS
    tSSSSSSSSSSStB
    ttttttttttBBBB
    .ttSttttttBBB.
    ..ttttttBBBB..
    ....BBBBBb....
    ...ttttBBBB...
""")
