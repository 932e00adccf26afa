"""Starts the `mainframe-ecs` command, which cannot even be imported while a checkout's kernels are stale."""

import sys

from mainframe_ecs.commands import checkout


def main() -> int:
    if not (barrier := checkout.barrier()):
        from mainframe_ecs.commands import cli

        return cli.main()
    if sys.argv[1:] == ["doctor"]:
        from mainframe_ecs.commands.doctor import report

        print("\n".join(report()))
        return 0
    print(f"mainframe-ecs: {barrier.message}", file=sys.stderr)
    return 1


if __name__ == "__main__":
    sys.exit(main())
