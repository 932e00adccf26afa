from typing import final

from typing_extensions import disjoint_base

from mainframe_ecs.systems.physics.geometry import Visitor

@disjoint_base
class PairVisitor(Visitor): ...

@final
class Cast(PairVisitor): ...

@final
class Survey(PairVisitor): ...

@final
class Finder(Visitor): ...

@final
class Sweeper: ...
