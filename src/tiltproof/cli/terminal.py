"""Results for a person on standard output, and all else on standard error. No text is read as markup."""

from collections.abc import Callable, Iterator
from contextlib import contextmanager

from rich.console import Console

EXIT_ERROR = 2

stdout = Console(markup=False, highlight=False, emoji=False)
stderr = Console(markup=False, highlight=False, emoji=False, stderr=True)


def printable(text: str) -> str:
    """A file's name may hold control characters, or bytes that are no text at all."""
    return "".join(character if character.isprintable() else "?" for character in text)


def say(*lines: str) -> None:
    stdout.print(*map(printable, lines), sep="\n", soft_wrap=True)


def tell(message: str) -> None:
    stderr.print(printable(message), soft_wrap=True)


def complain(message: str) -> None:
    tell(f"Error: {message}")


@contextmanager
def progress_bar(description: str) -> Iterator[Callable[[int, int], None]]:
    """Yields a function to call with the steps done and the total."""
    from rich.progress import MofNCompleteColumn, Progress

    columns = (*Progress.get_default_columns(), MofNCompleteColumn())
    with Progress(
        *columns, console=stderr, transient=True, redirect_stdout=False, disable=not stderr.is_terminal
    ) as bar:
        task = bar.add_task(description, total=None)
        yield lambda done, total: bar.update(task, completed=done, total=total)
