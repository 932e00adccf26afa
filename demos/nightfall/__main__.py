import mainframe_ecs as mf
from mainframe_ecs.demos.nightfall import build

mf.run(build())
