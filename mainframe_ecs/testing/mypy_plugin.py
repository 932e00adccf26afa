"""A mypy plugin that checks the names of a game's fields where annotations alone cannot.

A field that is annotated `int` is an array in a query, and may be given one. So its name can be checked, but not its
type, and Python's annotations have no way to say that.
"""

from collections.abc import Callable, Iterable
from typing import cast

from mypy.checker import TypeChecker
from mypy.errorcodes import ATTR_DEFINED, CALL_ARG
from mypy.nodes import GDEF, MDEF, RefExpr, StrExpr, SymbolTableNode, TypeInfo, Var
from mypy.plugin import AttributeContext, FunctionContext, MethodContext, Plugin
from mypy.types import AnyType, Instance, TupleType, Type, TypeOfAny, get_proper_type

_RECORD = "mainframe_ecs.components.schema.record.Record"
_ROWS = "mainframe_ecs.components.storage.views.Rows"
_RECORDS = "mainframe_ecs.components.storage.events.Records"
_QUERY = "mainframe_ecs.components.storage.views.Query"
_WORLD = "mainframe_ecs.world.world.World"
_ANY = AnyType(TypeOfAny.special_form)


class FieldsPlugin(Plugin):
    def get_function_hook(self, fullname: str) -> Callable[[FunctionContext], Type] | None:
        kind = self._class(fullname)
        return _check_constructor if kind and kind.has_base(_RECORD) else None

    def get_attribute_hook(self, fullname: str) -> Callable[[AttributeContext], Type] | None:
        owner, _, name = fullname.rpartition(".")
        return (lambda call: _check_attribute(call, name)) if owner in (_ROWS, _RECORDS) else None

    def get_method_hook(self, fullname: str) -> Callable[[MethodContext], Type] | None:
        owner, _, name = fullname.rpartition(".")
        hooks = {"get": self._get, "query": self._query, "tween": _check_tween}
        hooks |= dict.fromkeys(("set", "accumulate"), _check_set)
        kind = self._class(owner) if name in hooks else None
        return hooks[name] if kind and kind.has_base(_WORLD) else None

    def _class(self, fullname: str) -> TypeInfo | None:
        symbol = self.lookup_fully_qualified(fullname) if "." in fullname else None
        return symbol.node if symbol and isinstance(symbol.node, TypeInfo) else None

    def _rows_of(self, call: MethodContext, kind: TypeInfo | None) -> Type:
        """Return a subclass of `Rows` that has the component's names and no others, so that writes are checked too."""
        rows = self._class(_ROWS)
        if rows is None or kind is None or not isinstance(call.api, TypeChecker):
            return _ANY
        module = call.api.tree
        name = f"<rows of {kind.fullname.replace('.', ':')}>"
        if name not in module.names:
            bases = [Instance(rows, [Instance(kind, [])]), Instance(kind, [])]
            _, made = call.api.make_fake_typeinfo(module.fullname, name, f"Rows[{kind.name}]", bases)
            made.fallback_to_any = False
            own = {each for owner in kind.mro for each in owner.names if not each.startswith("_")}
            for each in (*(each for each in own if rows.get(each) is None), "__getattr__", "__setattr__"):
                variable = Var(each, _ANY)
                variable.info = made
                made.names[each] = SymbolTableNode(MDEF, variable)
            module.names[name] = SymbolTableNode(GDEF, made)
        return Instance(cast(TypeInfo, module.names[name].node), [])

    def _get(self, call: MethodContext) -> Type:
        is_many = isinstance(get_proper_type(call.default_return_type), AnyType)
        return self._rows_of(call, _record_in(call, "kind")) if is_many else call.default_return_type

    def _query(self, call: MethodContext) -> Type:
        """A query with `optional` has more views than its classes tell, so it stays untyped."""
        query = self._class(_QUERY)
        given = dict(zip(call.callee_arg_names, call.arg_kinds, strict=True))
        if query is None or given["optional"] or any(each.is_star() for each in given["kinds"]):
            return call.default_return_type
        views = [self._rows_of(call, _as_record(each)) for each in call.args[call.callee_arg_names.index("kinds")]]
        return Instance(query, [TupleType(views, call.api.named_generic_type("builtins.tuple", [_ANY]))])


def _as_record(expression: object) -> TypeInfo | None:
    kind = expression.node if isinstance(expression, RefExpr) else None
    return kind if isinstance(kind, TypeInfo) and kind.has_base(_RECORD) else None


def _record_in(call: MethodContext, parameter: str | None) -> TypeInfo | None:
    """Return the class that is a call's argument, if it is one that is named outright."""
    given = call.args[call.callee_arg_names.index(parameter) if parameter else 1]
    return _as_record(given[0]) if len(given) == 1 else None


def _check_fields(call: FunctionContext | MethodContext, kind: TypeInfo | None, names: Iterable[str | None]) -> None:
    for name in filter(None, names) if kind else ():
        symbol = kind.get(name) if kind else None
        if kind and not (symbol and isinstance(symbol.node, Var) and not symbol.node.is_classvar):
            call.api.fail(f'"{kind.name}" has no field "{name}"', call.context, code=CALL_ARG)


def _check_constructor(call: FunctionContext) -> Type:
    made = get_proper_type(call.default_return_type)
    if isinstance(made, Instance) and call.callee_arg_names[-1:] == ["kwargs"]:
        constructor = made.type.get_containing_type_info("__init__")
        if constructor and not constructor.has_base(_RECORD):  # one of a game's own may take anything
            _check_fields(call, made.type, call.arg_names[-1])
    return call.default_return_type


def _check_set(call: MethodContext) -> Type:
    _check_fields(call, _record_in(call, None), call.arg_names[-1])
    return call.default_return_type


def _check_tween(call: MethodContext) -> Type:
    given = call.args[call.callee_arg_names.index("field")]
    paths = [each.value for each in given if isinstance(each, StrExpr)]
    _check_fields(call, _record_in(call, "kind"), [path.partition(".")[0] for path in paths])
    return call.default_return_type


def _check_attribute(call: AttributeContext, name: str) -> Type:
    rows = get_proper_type(call.type)
    kind = get_proper_type(rows.args[0]) if isinstance(rows, Instance) and rows.args else None
    is_own = isinstance(rows, Instance) and rows.type.get(name) is not None
    if isinstance(kind, Instance) and not is_own and not name.startswith("__") and kind.type.get(name) is None:
        call.api.fail(f'"{kind.type.name}" has no field "{name}"', call.context, code=ATTR_DEFINED)
    return call.default_attr_type


def plugin(version: str) -> type[Plugin]:
    return FieldsPlugin
