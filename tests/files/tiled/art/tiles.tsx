<?xml version="1.0" encoding="UTF-8"?>
<tileset name="Tiles" tilewidth="8" tileheight="8" tilecount="8" columns="4">
 <image source="sheet.png" width="32" height="16"/>
 <tile id="0" type="Lava" probability="0.5">
  <properties>
   <property name="heat" type="int" value="3"/>
   <property name="glow" type="color" value="#80ff0000"/>
  </properties>
  <objectgroup><object id="1" x="0" y="2" width="8" height="6"/></objectgroup>
  <animation><frame tileid="0" duration="100"/><frame tileid="1" duration="5000"/></animation>
 </tile>
 <tile id="7" type="Chest">
  <properties><property name="locked" type="bool" value="true"/></properties>
 </tile>
 <wangsets>
  <wangset name="Paths" type="edge" tile="-1">
   <wangcolor name="Road" color="#ff0000" tile="-1" probability="1"/>
   <wangtile tileid="4" wangid="0,0,1,0,0,0,0,0"/>
   <wangtile tileid="5" wangid="0,0,1,0,0,0,1,0"/>
   <wangtile tileid="6" wangid="0,0,0,0,0,0,1,0"/>
  </wangset>
 </wangsets>
</tileset>
