"""The annotations of the public API as its source spells them, so that aliases keep their names."""

import ast
import functools
import inspect
import sys
from pathlib import Path


@functools.cache
def module_body(name):
    """Return a module's statements. Those of a compiled one come from its stub."""
    path = Path(sys.modules[name].__file__)
    path = path if path.suffix == ".py" else path.with_name(path.name.partition(".")[0] + ".pyi")
    return ast.parse(path.read_text("utf-8")).body


def declarations(body, name):
    """Return the statements that define a name: several for a function that has overloads."""
    found = []
    for each in body:
        if isinstance(each, ast.If):
            found += declarations(each.body, name)
        elif name in (getattr(each, "name", None), getattr(getattr(each, "target", None), "id", None)):
            found.append(each)
    return found


def member_declarations(kind, name):
    for base in kind.__mro__:
        if base.__module__.startswith("mainframe_ecs"):
            for own in declarations(module_body(base.__module__), base.__name__):
                if found := declarations(getattr(own, "body", []), name):
                    return found
    return []


def text_of(annotation):
    is_quoted = isinstance(annotation, ast.Constant) and isinstance(annotation.value, str)
    text = annotation.value if is_quoted else ast.unparse(annotation).replace("'", "") if annotation else "Any"
    return text.replace("_Kind", "Kind").replace("os.PathLike[str]", "Path")


def of_function(found):
    """Return the types of a function's parameters by name, with its result's as "return". Overloads are joined."""
    functions = [each for each in found if isinstance(each, ast.FunctionDef)]
    overloads = [each for each in functions if "overload" in map(ast.unparse, each.decorator_list)]
    options = {}
    for function in overloads or functions[:1]:
        for each in ast.walk(function.args):
            if isinstance(each, ast.arg):
                options.setdefault(each.arg, []).append(text_of(each.annotation))
        options.setdefault("return", []).append(text_of(function.returns))
    known = {name: [each for each in dict.fromkeys(own) if each != "Any"] for name, own in options.items()}
    return {"return": "Any"} | {name: " | ".join(own) for name, own in known.items() if own}


def of_callable(thing):
    """As `of_function`, for a function or a constructor."""
    if not inspect.isclass(thing):
        return of_function(declarations(module_body(thing.__module__), thing.__name__))
    if found := member_declarations(thing, "__init__"):
        return of_function(found) | {"return": None}
    return {name: of_attribute(thing, name) for name in inspect.signature(thing).parameters}


def of_attribute(kind, name):
    """Return the type of a field, a property or a setting, or None if the source does not say."""
    found = member_declarations(kind, name)
    if found and isinstance(found[0], ast.FunctionDef):
        return of_function(found)["return"]
    if found:
        text = text_of(found[0].annotation)
        return None if text == "Any" else text[8:-1] if text.startswith("Setting[") else text
    return of_function(member_declarations(kind, "__init__")).get(name)
