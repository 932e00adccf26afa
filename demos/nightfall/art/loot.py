"""What can be picked up. The frames after the first are a glint or a beat."""

from mainframe_ecs.demos.nightfall.art.brushes import grids

DEW = grids("""
    .C.  .D.
    CDC  DDD
    CCC  CDC
    cCc  CCC
    .c.  .c.
""")
BIG_DEW = grids("""
    ...C...  ...D...
    ...C...  ...D...
    ..CDC..  ..DDD..
    .CDDCC.  .DDDDC.
    CDDCCCC  CDDDDDC
    CDCCCCc  CDDDDCC
    CCCCCcc  CCDDCCc
    cCCCccc  cCCCCCc
    .ccccc.  .cCCcc.
""")
HEART = grids("""
    .hhh.hhh.  .........
    hQQhhhhhh  ..hh.hh..
    hQhhhhhhr  .hQhhhhh.
    hhhhhhhhr  .hhhhhhr.
    .hhhhhhr.  .hhhhhhr.
    ..hhhhr..  ..hhhhr..
    ...hhr...  ...hhr...
    ....r....  ....r....
""")
MAGNET = grids("""
    WWW...WWW  DDD.C.DDD
    555...555  CCC...CCC
    hhr...hhr  hhr...hhr
    hhr...hhr  hhr...hhr
    hhr...hhr  hhr...hhr
    hQhr.hhhr  hQhr.hhhr
    hhQhhhhhr  hhQhhhhhr
    .hhhhhhr.  .hhhhhhr.
    ..rrrrr..  ..rrrrr..
""")
CHEST = grids("""
    ..yyttttttyy..  ..YYttttttYY..
    .tyoBBBBBByoB.  .tYyBBBBBBYyB.
    tByotttttByoBb  tBYytttttBYyBb
    BByoBBBBBByoBb  BBYyBBBBBBYyBb
    yyyyyyYYyyyyyo  YYYYYYYYYYYYYy
    bbobbyCCybbobb  CCyCCYDDYCCyCC
    BByoByCcyByoBb  BBYyBYDCYBYyBb
    tByotBooBtyoBb  tBYytByyBtYyBb
    BByoBBBBBByoBb  BBYyBBBBBBYyBb
    oooooooooooooR  yyyyyyyyyyyyyo
""")
