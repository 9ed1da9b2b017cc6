"""Draws how RAPs decompose into methods, steps and further RAPs."""

import re
from collections.abc import Iterator, Sequence

from raps.language.calls import signature
from raps.printer import show
from raps.program import Net, Program, Rap


def mermaid(program: Program, names: Sequence[str]) -> Iterator[str]:
    """The named RAPs and all that they call, each once; every RAP if there are no names."""
    yield "flowchart TD"
    ids = {rap: f"r{number}" for number, rap in enumerate(program.raps.values())}
    pending = [program.raps[name] for name in dict.fromkeys(names or program.raps)]
    seen = set(pending)
    for rap in pending:  # grows as callees are met
        yield f"  {ids[rap]}([{_label(signature(rap))}])"
        for number, method in enumerate(rap.methods):
            node = f"{ids[rap]}m{number}"
            context = f"|{_label(method.context.written)}|" if method.context else ""
            yield f"  {ids[rap]} -->{context} {node}{{{{{_label(method.name)}}}}}"
            nets = [(method.net, f"{node} -->"), *((net, f'{node} -.->|"on-exit"|') for net in method.exits)]
            for net_number, (net, entry) in enumerate(nets):  # grows as loops are met
                prefix = f"{node}n{net_number}s"
                yield from _net(net, prefix, entry)
                for index, step in enumerate(net):
                    if step.call.loop:
                        nets.append((step.call.loop.net, f"{prefix}{index} ==>"))
                    if isinstance(callee := step.call.callee, Rap):
                        yield f"  {prefix}{index} ==> {ids[callee]}"
                        if callee not in seen:
                            seen.add(callee)
                            pending.append(callee)


def _net(net: Net, prefix: str, entry: str) -> Iterator[str]:
    for index, step in enumerate(net):
        node = f"{prefix}{index}"
        yield f"  {node}[{_label(show(step.call.form))}]"
        if not step.predecessor_count and not step.is_branch:
            yield f"  {entry} {node}"
        yield from (f"  {node} --> {prefix}{other}" for other in step.successors)
        links = [
            *((each.target, f"on {each.reason}") for each in step.wait_fors),
            *((each.target, f"fails: {each.reason or 'any reason'}") for each in step.on_fails),
            *((other, "start stops") for other in step.stops_at_start),
            *((other, "end stops") for other in step.stops_at_end),
        ]
        yield from (f"  {node} -.->|{_label(text)}| {prefix}{other}" for other, text in links if other >= 0)


def _label(text: str) -> str:
    """Quoted, with all that Mermaid or HTML would act on written as entity codes."""
    return '"' + re.sub(r'["#&<>`|%]', lambda match: f"#{ord(match.group())};", text) + '"'
